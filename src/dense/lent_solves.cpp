#include "dense/lent_solves.hpp"

#include <algorithm>
#include <cmath>

#include "dense/kernels.hpp"

namespace yoke::lu {
namespace {

Index batch_columns(const Extent& extent) {
  return std::min(4 * extent.widest_panel, extent.columns);
}

}  // namespace

LentSolves::LentSolves(const Job& job, device::Device& home, device::Device& helper, double share)
    : job_(job),
      home_(home),
      helper_(helper),
      share_(share),
      steps_(helper, job.context.ledger()),
      lower_(helper, job.extent.widest_panel, job.extent.widest_panel, Layout::column_major),
      batch_(helper, job.extent.widest_panel, batch_columns(job.extent), Layout::row_major) {}

double LentSolves::bytes(const Extent& extent) {
  const Index width = extent.widest_panel;
  return device::MatrixBuffer::bytes(width, width, Layout::column_major) +
         device::MatrixBuffer::bytes(width, batch_columns(extent), Layout::row_major);
}

Matrix LentSolves::solve_share(device::Queue& queue, ConstMatrix lower, Matrix b) {
  const Index kept = b.cols - std::llround(share_ * static_cast<double>(b.cols));
  if (kept == b.cols) return b;
  job_.finish(home_, queue);

  const Range rows{0, b.rows};
  const Matrix lower_there = lower_.view().block(rows, rows);
  carry(lower, lower_there);
  device::Queue& solver = helper_.queue(device::Priority::high);
  for (Index first = kept; first < b.cols; first += batch_.view().cols) {
    const Matrix here = b.col_block({first, std::min(first + batch_.view().cols, b.cols)});
    const Matrix there = batch_.view().block(rows, {0, here.cols});
    carry(here, there);
    steps_.run(solver,
               {.name = "triangular solve", .flops = real_product(b.rows, b.rows, here.cols)}, [&] {
                 kernels_for(helper_).solve_triangular(solver, Triangle::unit_lower, lower_there,
                                                       there);
               });
    job_.finish(helper_, solver);
    carry(there, here);
  }
  steps_.collect();
  return b.col_block({0, kept});
}

void LentSolves::carry(ConstMatrix from, Matrix to) const {
  device::Device& gpu = home_.info().is_host() ? helper_ : home_;
  device::Queue& queue = gpu.queue(device::Priority::high);
  queue.copy(device::Copy::matrix(from, to));
  job_.finish(gpu, queue);
}

}  // namespace yoke::lu

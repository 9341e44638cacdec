#include "dense/back_substitution.hpp"

#include <algorithm>

#include "dense/kernels.hpp"

namespace yoke::lu {

/// Every process of a row keeps that row's part of y, and x replaces it from the bottom up.
Matrix queue_back_substitution(const Job& job, device::Device& device, device::StepLog& steps,
                               const LocalMatrix& a, const comm::MessageBuffer<double>& for_y,
                               const comm::MessageBuffer<double>& for_block) {
  const Index n = job.problem.n;
  Kernels& kernels = kernels_for(device);
  device::Queue& queue = device.queue(device::Priority::high);
  const auto vector_in = [](const comm::MessageBuffer<double>& buffer, Index count) {
    return Matrix{buffer.on_device(), count, 1, std::max<Index>(count, 1), Layout::column_major};
  };
  const Matrix y = vector_in(for_y, a.rows());
  constexpr const char* name = "back substitution";
  const double flops = real_product(n, n) / job.grid.all.size();
  steps.run(queue, {.name = name, .flops = flops}, [&] {
    if (job.columns.owns(n)) kernels.copy(queue, a.columns(job.columns.local(Range{n, n + 1})), y);
    job.broadcast(device, job.grid.own_row, name, for_y, {0, a.rows()}, job.columns.owner(n));

    for (Index end = n; end > 0; end = round_down(end - 1, job.problem.block)) {
      const Range block{round_down(end - 1, job.problem.block), end};
      const Range own{job.rows.local(block)};
      if (job.columns.owns(block.begin)) {
        // x2 = inverse(U22) y2, and y1 -= U12 x2
        const Matrix u = a.columns(job.columns.local(block));
        Matrix solved = y.row_block(own);
        if (!own.empty())
          kernels.solve_triangular(queue, Triangle::upper, u.row_block(own), solved);
        if (job.extent.exchanges_rows) {
          solved = vector_in(for_block, block.size());
          if (!own.empty()) kernels.copy(queue, y.row_block(own), solved);
          job.broadcast(device, job.grid.own_column, name, for_block, {0, block.size()},
                        job.rows.owner(block.begin));
        }
        kernels.subtract_product(queue, u.row_block({0, own.begin}), solved,
                                 y.row_block({0, own.begin}));
      }
      job.broadcast(device, job.grid.own_row, name, for_y, {0, own.end},
                    job.columns.owner(block.begin));
    }
  });
  return y;
}

}  // namespace yoke::lu

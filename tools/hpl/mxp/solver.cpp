#include "hpl/mxp/solver.hpp"

#include <functional>

#include "hpl/assemble.hpp"
#include "hpl/generator.hpp"
#include "hpl/mxp/matrix.hpp"
#include "hpl/mxp/methods.hpp"
#include "hpl/result.hpp"
#include "hpl/sequence.hpp"
#include "hpl/verify.hpp"

namespace yoke::hpl {

MxpSolver::MxpSolver(ContextState& context, device::Device& device, const comm::Grid& grid,
                     const lu::Problem& problem, const lu::Tuning& tuning)
    : context_(context),
      device_(device),
      grid_(grid),
      rows_{problem.block, grid.row()},
      kernels_(mxp_kernels_for(device)),
      extent_(problem, tuning, grid.row(), grid.column()),
      storage_(context, device, extent_),
      lu_(context, device, grid, problem, tuning, mxp_methods(device, extent_)),
      b_(problem.n),
      product_(device, 2 * problem.n) {
  const Index n = problem.n;
  const MatrixView<float> a = storage_.view().resident;
  run({.name = "generate", .bytes = a.bytes()}, [&](device::Queue& queue) {
    generate(device, queue, {.n = n, .shift = diagonal_shift(n)}, rows_,
             {problem.block, grid.column()}, a);
  });
  for (Index i = 0; i < n; ++i) b_[i] = value_of(state_at(n, i, n));
}

double MxpSolver::bytes(const device::DeviceInfo& device, const lu::Problem& problem,
                        const lu::Tuning& tuning, comm::GridShape grid) {
  const lu::Extent part = lu::Extent::largest(problem, tuning, grid);
  return lu::MatrixStorage<float>::bytes(part.rows, part.columns, Layout::row_major) +
         lu::Factorization<float>::workspace_bytes(problem, tuning, grid) +
         mxp_method_bytes(device, part) + real_product(2, problem.n, sizeof(double)) +
         (device.is_host() ? refinement_bytes(problem.n) : 0);
}

/// ||A|| ||x|| is at least ||b|| - ||r||, so this tolerance gives half the threshold or less, and
/// needs no pass over A for its norm.
Refined MxpSolver::solve(double threshold) {
  const double tolerance = real_product(threshold, unit_roundoff, b_.size(), infinity_norm(b_));
  return refine(std::bind_front(&MxpSolver::multiply, this),
                std::bind_front(&MxpSolver::precondition, this), b_, tolerance);
}

/// A is generated again, so each process can take an even share of whole rows.
std::vector<double> MxpSolver::multiply(std::span<const double> x) {
  const Index n = std::ssize(x);
  const Range own = even_part(n, grid_.all.size(), grid_.all.rank());
  std::vector<double> part(own.size());
  run({.name = "FP64 product", .flops = real_product(2, own.size(), x.size())},
      [&](device::Queue& queue) {
        queue.copy(device::Copy::array(x.data(), product_.data(), n));
        kernels_.multiply(queue, n, own, product_.data(), product_.data() + n);
        queue.copy(device::Copy::array(product_.data() + n, part.data(), own.size()));
      });
  std::vector<double> y;
  y.reserve(x.size());
  for (const auto& rows : grid_.all.all_gather(std::move(part))) {
    y.insert(y.end(), rows.begin(), rows.end());
  }
  return y;
}

/// `v` is b or has length 1, so it is within the range of a float.
std::vector<double> MxpSolver::precondition(std::span<const double> v) {
  const lu::LocalMatrix<float> a = storage_.view();
  std::vector<float> own_rows(a.rows());
  for (Index i = 0; i < a.rows(); ++i) own_rows[i] = static_cast<float>(v[rows_.global(i)]);
  lu_.solve(a, own_rows);
  return assemble(std::move(own_rows), std::ssize(v), rows_.block, grid_);
}

void MxpSolver::run(const device::Cost& cost, const std::function<void(device::Queue&)>& enqueue) {
  device::Queue& queue = device_.queue(device::Priority::high);
  device::StepLog steps(device_, context_.ledger());
  steps.run(queue, cost, [&] { enqueue(queue); });
  context_.finish(device_, queue, {cost.name, 0});
  steps.collect();
}

}  // namespace yoke::hpl

#include "dense/dense.hpp"

#include <fmt/format.h>

#include <cmath>
#include <memory>
#include <utility>

#include "dense/factors.hpp"
#include "dense/operand.hpp"
#include "dense/precision.hpp"
#include "yoke/error.hpp"

namespace yoke::lu {
namespace {

/// A GPU keeps the workspace for the latest small order, since allocating and freeing it would take
/// a quarter of the time at 1024.
template <class T>
class KeptFactorizer {
 public:
  static constexpr Index largest_order = 4096;

  static KeptFactorizer& on(device::Device& device) {
    return device.cache<KeptFactorizer>([] { return std::make_unique<KeptFactorizer>(); });
  }

  /// Null unless it is for that order. Any other is freed.
  std::unique_ptr<Factorizer<T>> take(Index n) {
    if (std::exchange(n_, n) != n) factorizer_.reset();
    return std::move(factorizer_);
  }

  void put_back(std::unique_ptr<Factorizer<T>> finished) { factorizer_ = std::move(finished); }

 private:
  Index n_ = 0;
  std::unique_ptr<Factorizer<T>> factorizer_;
};

}  // namespace

template <class T>
std::vector<Index> factor(ContextState& context, MatrixView<T> a, const LuOptions& options) {
  require_valid(options);
  Operand<T> operand(a, "the matrix");
  operand.require_square();
  const Index n = a.rows;
  device::Device& device = Operand<T>::place(context, {&operand}, factor_workload<T>(n));
  if (n == 0) return {};

  kernels_for<T>(device);  // their own memory is not in the budget
  const bool is_kept = !device.info().is_host() && n <= KeptFactorizer<T>::largest_order &&
                       options.emulation_moduli == 0 && std::isinf(context.memory_limit());
  auto factorizer = KeptFactorizer<T>::on(device).take(is_kept ? n : 0);
  const double others = operand.staging_bytes(device) + Verification<T>::workspace_bytes(n);
  const Tuning tuning = Factorizer<T>::tuning_for(context, device, n, options, others);
  context.require_memory(device,
                         others + (factorizer ? 0 : Factorizer<T>::workspace_bytes(n, tuning)),
                         fmt::format("LU of order {}", n));
  if (!factorizer) factorizer = std::make_unique<Factorizer<T>>(context, device, n, tuning);
  device::StepLog steps(device, context.ledger());
  const MatrixView<T> matrix = operand.bring_to(device, steps);
  Verification<T> verification(context, device, matrix);
  factorizer->factor(matrix, steps);
  operand.send_back(device, steps);
  std::vector<Index> pivots = factorizer->pivots();
  steps.collect();
  verification.check(origins_of(pivots, n));
  if (is_kept) KeptFactorizer<T>::on(device).put_back(std::move(factorizer));
  return pivots;
}

template <class T>
void solve(ContextState& context, ConstView<T> factors, std::span<const Index> pivots,
           MatrixView<T> b, Operator op) {
  Operand<T> lu(factors, "the matrix of factors");
  Operand<T> rhs(b, "the right-hand side");
  lu.require_square();
  const Index n = factors.rows;
  rhs.require_rows(n);
  const bool is_plain = op == Operator::plain;
  const std::vector<double> origins =
      is_plain ? origins_of(pivots, n) : inverse_of(origins_of(pivots, n));
  const Index copies = is_plain ? 1 : 2;  // of B
  device::Device& device =
      Operand<T>::place(context, {&lu, &rhs},
                        {.flops = real_product(2 * flops_factor<T>, n, n, b.cols),
                         .transfer_bytes = lu.bytes() + 2 * rhs.bytes(),
                         .device_bytes = lu.bytes() + real_product(copies + 1, rhs.bytes())});
  if (n == 0 || b.cols == 0) return;

  BasicKernels<T>& kernels = kernels_for<T>(device);
  context.require_memory(device,
                         lu.staging_bytes(device) + rhs.staging_bytes(device) +
                             WorkMatrix<T>::bytes(n, copies * b.cols) +
                             real_product(n, sizeof(double)) +
                             Measurer<T>::workspace_bytes(n, std::max(n, b.cols)),
                         fmt::format("solving for {} x {} unknowns", n, b.cols));
  const WorkMatrix<T> workspace(device, n, copies * b.cols);
  const MatrixView<T> x = workspace.view().col_block({0, b.cols});
  const device::Buffer<double> device_origins(device, n);
  Measurer<T> measurer(context, device, n, std::max(n, b.cols), {"solve", 0});

  device::StepLog steps(device, context.ledger());
  device::Queue& queue = device.queue(device::Priority::high);
  const MatrixView<T> triangles = lu.bring_to(device, steps);
  const MatrixView<T> given = rhs.bring_to(device, steps);
  nonzero_diagonal(context, device, triangles, {"solve", 0});
  queue.copy(device::Copy::array(origins.data(), device_origins.data(), n));
  const MatrixView<T> source = is_plain ? given : workspace.view().col_block({b.cols, 2 * b.cols});
  if (!is_plain) kernels.copy(queue, given, source);
  Factors<T>{triangles, device_origins.data()}.solve(device, steps, op, source, x);
  if (!measurer.is_finite(x)) {
    measurer.require_finite(given, "the right-hand side");
    measurer.require_finite(triangles, "the matrix of factors");
    throw NumericalError("the solution overflows; scale the right-hand side down");
  }
  kernels.copy(queue, x, given);
  rhs.send_back(device, steps);
  context.finish(device, queue, {"solve", 0});
  steps.collect();
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                           \
  template std::vector<Index> factor(ContextState&, MatrixView<T>, const LuOptions&); \
  template void solve(ContextState&, ConstView<T>, std::span<const Index>, MatrixView<T>, Operator);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu

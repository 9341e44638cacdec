#include "dense/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/norms.hpp"
#include "dense/factors.hpp"
#include "dense/precision.hpp"
#include "device/on_calling_thread.hpp"

namespace yoke::lu {
namespace {

/// Whether work on `cols` columns with a matrix of order n is quicker without the CPU's team.
constexpr bool is_tiny(Index n, Index cols) {
  return real_product(n, n, cols) <= 1 << 21;
}

/// Powers of two that bring each row's maximum near 1. As in xGESVX there are none if the maxima
/// are alike, and far from underflow and overflow.
template <class T>
std::vector<double> row_weights(std::vector<double> maxima) {
  constexpr double range = is_single<T> ? 0x1p40 : 0x1p400;
  const auto [least, greatest] = std::ranges::minmax(maxima);
  if (greatest <= 16 * least && least > 1 / range && greatest < range) return {};
  for (double& maximum : maxima) {
    maximum = maximum > 0 ? std::ldexp(1.0, std::min(-std::ilogb(maximum), 1023)) : 1;
  }
  return maxima;
}

/// Backward errors of solutions for one B, from the norms of columns alone. A row's error is
/// |r| / (|row| |x| + |b|), and leaving out |b| <= |row| |x| + |r| overstates it at most twofold.
template <class T>
class ErrorMeasure {
 public:
  /// `rows` are those of the system's matrix. Throws `InputError` unless `b` is finite.
  ErrorMeasure(ContextState& context, device::Device& device, const LineSizes& rows, ConstView<T> b)
      : measurer_(context, device, b.rows, b.cols, {"solve", 0}),
        matrix_norm_(infinity_norm(rows.sums)),
        unit_rows_{rows.sums, std::vector<double>(b.cols, 1)} {
    for (double& weight : unit_rows_.rows) weight = std::min(1 / weight, 0x1p1023);
    const MatrixSizes sizes = measurer_.measure(b);
    sizes.require_finite("the right-hand side");
    b_ = sizes.cols.maxima;
    scaled_b_ = measurer_.measure(b, unit_rows_).cols.maxima;
  }

  /// Throws `NumericalError` unless the solution and its residual are finite.
  Accuracy accuracy(ConstView<T> solution, ConstView<T> residual) {
    const std::vector<double> x = finite_norms(solution);
    const std::vector<double> r = finite_norms(residual);
    const std::vector<double> scaled_r = measurer_.measure(residual, unit_rows_).cols.maxima;
    Accuracy found;
    for (std::size_t j = 0; j < x.size(); ++j) {
      raise_to(found.backward_error, relative_error(r[j], matrix_norm_ * x[j] + b_[j]));
      raise_to(found.row_backward_error, relative_error(scaled_r[j], x[j]));
      raise_to(found.relative_residual, relative_error(r[j], b_[j]));
      raise_to(found.relative_residual, relative_error(scaled_r[j], scaled_b_[j]));
    }
    return found;
  }

 private:
  std::vector<double> finite_norms(ConstView<T> columns) {
    LineSizes sizes = measurer_.measure(columns).cols;
    if (sizes.first_not_finite() == columns.cols) return std::move(sizes.maxima);
    throw NumericalError("the solution overflows; scale the right-hand side down");
  }

  Measurer<T> measurer_;
  double matrix_norm_;
  Scaling unit_rows_;  ///< gives the system's rows a norm of 1
  std::vector<double> b_;
  std::vector<double> scaled_b_;
};

/// Whether refinement ends here. Throws `NumericalError` if it has failed.
template <class T>
bool is_refined(const Accuracy& accuracy, Index n) {
  constexpr int max_steps = 10;
  const double error = accuracy.row_backward_error;
  if (error <= (is_single<T> ? 5e-6 : 1e-14)) return true;
  // No step can remove the rounding of the residual's own sums.
  if (accuracy.refinements > 0 && error <= std::sqrt(n) * epsilon<T>) return true;
  if (accuracy.refinements < max_steps) return false;
  throw NumericalError(fmt::format(
      "refinement leaves a backward error of {:.0e}: the solution underflows, or the matrix is too "
      "ill conditioned for its factors",
      error));
}

}  // namespace

template <class T>
Solver<T>::Solver(ContextState& context, ConstView<T> a, const LuOptions& options)
    : context_(context.shared_from_this()), n_(a.rows), options_(options) {
  require_valid(options);
  Operand<T> operand(a, "the matrix");
  operand.require_square();
  device::Workload work = factor_workload<T>(n_);
  work.transfer_bytes = operand.bytes();
  work.device_bytes += operand.bytes();
  device_ = &Operand<T>::place(context, {&operand}, work);
  reason_ = context.last_device().reason;
  factor(operand, a.layout);
}

template <class T>
device::Device& Solver<T>::enter() {
  return context_->use(device_->info(), reason_);
}

template <class T>
void Solver<T>::require_factors() const {
  if (!has_factors_) throw InputError("there are no factors, since the last factorization failed");
}

template <class T>
void Solver<T>::refactor(ConstView<T> a) {
  Operand<T> operand(a, "the matrix");
  if (a.rows != n_ || a.cols != n_) {
    throw InputError(
        fmt::format("the matrix is {} x {}, but the solver's is of order {}", a.rows, a.cols, n_));
  }
  operand.locate(*context_, device_);
  enter();
  factor(operand, a.layout);
}

template <class T>
void Solver<T>::factor(const Operand<T>& a, Layout layout) {
  has_factors_ = n_ == 0;
  if (n_ == 0) return;
  const device::OnCallingThread alone(is_tiny(n_, n_));
  device::Device& device = *device_;
  BasicKernels<T>& kernels = kernels_for<T>(device);
  verification_.reset();
  const double stored = 2 * WorkMatrix<T>::bytes(n_, n_) + real_product(3, n_, sizeof(double));
  const double others = (storage_ ? 0 : stored) + Verification<T>::workspace_bytes(n_);
  const Tuning tuning = Factorizer<T>::tuning_for(*context_, device, n_, options_, others);
  context_->require_memory(device, others + Factorizer<T>::workspace_bytes(n_, tuning),
                           fmt::format("a matrix of order {} and its factors", n_));
  if (!storage_) {
    storage_.emplace(
        Storage{{device, n_, n_}, {device, n_, n_, Factorizer<T>::layout}, {device, 3 * n_}});
  }
  const MatrixView<T> triangles = storage_->triangles.view();
  double* const vectors = storage_->vectors.data();
  matrix_ = storage_->matrix.view();
  matrix_.layout = layout;

  Factorizer<T> factorizer(*context_, device, n_, tuning);
  device::StepLog steps(device, context_->ledger());
  device::Queue& queue = device.queue(device::Priority::high);
  a.copy_to(device, steps, matrix_);
  sizes_ = Measurer<T>(*context_, device, n_, n_, {"factor", 0}).measure(matrix_);
  sizes_.require_finite("the matrix");
  weights_ = row_weights<T>(sizes_.rows.maxima);
  kernels.copy(queue, matrix_, triangles);
  if (!weights_.empty()) {
    queue.copy(device::Copy::array(weights_.data(), vectors + 2 * n_, n_));
    kernels.scale_rows(queue, triangles, vectors + 2 * n_, false);
  }
  verification_.emplace(*context_, device, triangles);
  factorizer.factor(triangles, steps);
  pivots_ = factorizer.pivots();
  steps.collect();

  const std::vector<double> origins = origins_of(pivots_, n_);
  const std::vector<double> inverse = inverse_of(origins);
  verification_->check(origins);
  queue.copy(device::Copy::array(origins.data(), vectors, n_));
  queue.copy(device::Copy::array(inverse.data(), vectors + n_, n_));
  context_->finish(device, queue, {"factor", 1});
  has_factors_ = true;
}

template <class T>
Accuracy Solver<T>::solve(MatrixView<T> b, Operator op) {
  require_factors();
  Operand<T> rhs(b, "the right-hand side");
  rhs.require_rows(n_);
  rhs.locate(*context_, device_);
  device::Device& device = enter();
  if (b.empty()) return {};
  const device::OnCallingThread alone(is_tiny(n_, 32 + b.cols));

  context_->require_memory(device,
                           rhs.staging_bytes(device) + WorkMatrix<T>::bytes(n_, 3 * b.cols) +
                               Measurer<T>::workspace_bytes(n_, b.cols),
                           fmt::format("solving for {} x {} unknowns", n_, b.cols));
  const WorkMatrix<T> workspace(device, n_, 3 * b.cols);
  const MatrixView<T> x = workspace.view().col_block({0, b.cols});
  device::StepLog steps(device, context_->ledger());
  device::Queue& queue = device.queue(device::Priority::high);
  const MatrixView<T> given = rhs.bring_to(device, steps);
  const Accuracy accuracy =
      refine(op, given, x, workspace.view().col_block({b.cols, 3 * b.cols}), steps);
  kernels_for<T>(device).copy(queue, x, given);
  rhs.send_back(device, steps);
  context_->finish(device, queue, {"solve", 1});
  steps.collect();
  return accuracy;
}

/// Solves, and refines all columns together. The adjoint system is the transposed one with B and X
/// conjugated.
template <class T>
Accuracy Solver<T>::refine(Operator op, MatrixView<T> b, MatrixView<T> x, MatrixView<T> scratch,
                           device::StepLog& steps) {
  const bool is_plain = op == Operator::plain;
  const bool conjugates = is_complex_v<T> && op == Operator::adjoint;
  const Operator system = is_plain ? op : Operator::transpose;
  const double* const vectors = storage_.value().vectors.data();
  const Factors<T> factors{storage_.value().triangles.view(), is_plain ? vectors : vectors + n_,
                           weights_.empty() ? nullptr : vectors + 2 * n_};
  ErrorMeasure<T> measure(*context_, *device_, is_plain ? sizes_.rows : sizes_.cols, b);
  BasicKernels<T>& kernels = kernels_for<T>(*device_);
  device::Queue& queue = device_->queue(device::Priority::high);
  const MatrixView<T> r = scratch.col_block({0, b.cols});
  const MatrixView<T> correction = scratch.col_block({b.cols, 2 * b.cols});
  const auto load_b = [&] {
    kernels.copy(queue, b, r);
    if (conjugates) kernels.scale_rows(queue, r, nullptr, true);
  };

  load_b();
  factors.solve(*device_, steps, system, r, x);
  Accuracy accuracy;
  for (int step = 0;; ++step) {
    load_b();
    steps.run(
        queue, {.name = "residual", .flops = real_product(2 * flops_factor<T>, n_, n_, b.cols)},
        [&] { kernels.subtract_product(queue, is_plain ? matrix_ : matrix_.transposed(), x, r); });
    accuracy = measure.accuracy(x, r);
    accuracy.refinements = step;
    if (is_refined<T>(accuracy, n_)) break;
    factors.solve(*device_, steps, system, r, correction);
    kernels.add(queue, correction, x);
  }
  if (conjugates) kernels.scale_rows(queue, x, nullptr, true);
  return accuracy;
}

template <class T>
LogDeterminant<T> Solver<T>::log_determinant() {
  require_factors();
  device::Device& device = enter();
  if (n_ == 0) return {};
  const std::vector<T> diagonal =
      nonzero_diagonal(*context_, device, storage_.value().triangles.view(), {"solve", 0});
  // det A = det P' det U / det R. The exponents are summed apart, so the logarithm is rounded once.
  Wide<T> sign = 1;
  double fraction = 1;
  Index exponent = 0;
  for (Index k = 0; k < n_; ++k) {
    const double size = modulus(diagonal[k]);
    sign *= Wide<T>{diagonal[k]} / (pivots_[k] == k ? size : -size);
    int shift = 0;
    fraction = std::frexp(fraction * size, &shift);
    exponent += shift - (weights_.empty() ? 0 : std::ilogb(weights_[k]));
  }
  const double logarithm = std::log(fraction) + static_cast<double>(exponent) * std::numbers::ln2;
  // To first order the error is the trace of I - inverse(P' L U) R A.
  const double trace =
      real_product(n_, verification_.value().inverse_error(origins_of(pivots_, n_)));
  return {static_cast<T>(sign / std::abs(sign)), logarithm,
          trace + epsilon<double> * std::abs(logarithm)};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template class Solver<T>;
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu

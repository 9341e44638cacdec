#include "sparse/numeric/system/system_solver.hpp"

#include <fmt/format.h>

#include "device/operand.hpp"
#include "sparse/numeric/breakdown.hpp"
#include "sparse/numeric/system/inspection.hpp"

namespace yoke::sparse {
namespace {

template <class T>
constexpr double target_error = std::is_same_v<T, float> ? 5e-6 : 1e-14;

/// Calls `work` with `b` in `memory`: itself, or a copy that then replaces it. `gpu` has the memory
/// of whichever is not on the host.
template <class T, class Work>
void with_copy_in(Memory memory, MatrixView<T> b, ContextState& context, device::Device* gpu,
                  Work work) {
  if (b.memory == memory) return work(b);
  VectorWork<T> room(context, memory == Memory::host ? context.host() : *gpu);
  const MatrixView<T> copy{
      room.vectors(b.rows, b.cols).data, b.rows, b.cols, b.line_length(), b.layout, memory};
  const auto transfer = [&](MatrixView<T> from, MatrixView<T> to) {
    device::Queue& queue = gpu->queue(device::Priority::high);
    queue.copy(device::Copy::matrix(from, to));
    context.finish(*gpu, queue, {"copy", 0});
  };
  transfer(b, copy);
  work(copy);
  transfer(copy, b);
}

}  // namespace

template <class T>
SystemSolver<T>::SystemSolver(ContextState& context, const SparseView<T>& a,
                              const SparseSolverOptions& options)
    : context_(context),
      options_(options),
      matrix_(context, a, options),
      work_{matrix_.work_in(Memory::host), matrix_.work_in(matrix_.memory())} {
  if (options.method == SparseMethod::lu && !matrix_.is_whole()) {
    throw InputError("LU needs the whole matrix, not one triangle");
  }
  if (!std::is_same_v<T, double> && options.precision == SparsePrecision::mixed) {
    throw InputError("mixed precision needs a real matrix of doubles");
  }
  precision_reason_ =
      options.precision == SparsePrecision::automatic ? "the matrix's own" : "asked for by name";
  if (matrix_.n() == 0) precision_reason_ = "the matrix is empty";
  if (!std::is_same_v<T, double> || matrix_.n() == 0) options_.precision = SparsePrecision::full;
}

template <class T>
void SystemSolver<T>::refactor(const SparseView<T>& a) {
  matrix_.check_pattern(a);
  has_factor_ = is_analyzed_ = is_first_matrix_ = false;
  matrix_.assign_values(a);
  factor();
}

/// LU suits any values, so once it has a plan it keeps it.
template <class T>
void SystemSolver<T>::analyze() {
  if (!factorization_) require_finite(matrix_.on_host());
  const Elimination symmetry =
      factorization_ && symmetry_ == Elimination::lu ? symmetry_ : find_symmetry();
  if (!factorization_ || symmetry != symmetry_) choose_method(symmetry);
  factorization_->analyze();
  is_analyzed_ = true;
}

template <class T>
void SystemSolver<T>::factor() {
  if (!is_analyzed_) analyze();
  change_factor([&] { factorization_->factor(); });
}

template <class T>
Elimination SystemSolver<T>::find_symmetry() {
  if (options_.method == SparseMethod::lu) return Elimination::lu;
  if (!matrix_.is_whole()) {
    if (is_complex_v<T> && options_.complex_symmetric) return Elimination::complex_symmetric;
    const Vertex col = matrix_.first_complex_diagonal();
    if (col == matrix_.n()) return Elimination::hermitian;
    throw InputError(
        fmt::format("the diagonal entry of column {} (counted from 0) is not real, so the matrix "
                    "is not Hermitian. "
                    "If it is complex symmetric, set that option",
                    col));
  }
  const bool may_be_complex_symmetric =
      is_complex_v<T> && options_.method != SparseMethod::cholesky;
  if (matrix_.is_mirrored(true)) return Elimination::hermitian;
  if (may_be_complex_symmetric && matrix_.is_mirrored(false)) return Elimination::complex_symmetric;
  const SystemMatrix<T> matrix = matrix_.on_host();
  const std::optional<Vertex> row = first_unsymmetric_row(matrix, true);
  if (!row) return Elimination::hermitian;
  if (may_be_complex_symmetric && !first_unsymmetric_row(matrix, false))
    return Elimination::complex_symmetric;
  if (options_.method == SparseMethod::automatic) return Elimination::lu;
  require_finite(matrix);
  throw InputError(fmt::format(
      "the method needs a {} matrix, but row {} (counted from 0) differs from its column",
      is_complex_v<T> && !may_be_complex_symmetric ? "Hermitian" : "symmetric", *row));
}

template <class T>
void SystemSolver<T>::choose_method(Elimination symmetry) {
  const SystemMatrix<T> matrix = matrix_.on_host();
  if (ignores_all_coupling(matrix)) {
    throw InputError(
        "all the matrix's entries off the diagonal are in the triangle that is ignored");
  }
  if (symmetry != symmetry_) factorization_.reset();
  symmetry_ = symmetry;
  const char* const kind = is_complex_v<T> ? "Hermitian" : "symmetric";
  if (options_.method != SparseMethod::automatic) {
    method_ = options_.method;
    reason_ = "asked for by name";
  } else if (symmetry != Elimination::hermitian) {
    method_ = symmetry == Elimination::lu ? SparseMethod::lu : SparseMethod::ldl;
    reason_ = symmetry == Elimination::lu ? "the matrix is not symmetric"
                                          : "the matrix is complex symmetric";
  } else if (has_positive_diagonal(matrix)) {
    method_ = SparseMethod::cholesky;
    reason_ = fmt::format("the matrix is {} and positive definite", kind);
  } else {
    method_ = SparseMethod::ldl;
    reason_ = fmt::format("the matrix is {}, with a diagonal entry that is not positive", kind);
  }
  if (method_ == SparseMethod::cholesky && symmetry != Elimination::hermitian) {
    throw InputError("Cholesky needs a Hermitian matrix, not a complex symmetric one");
  }
  replace_factorization();
}

/// LU's order belongs to its matching, which other values would change.
template <class T>
void SystemSolver<T>::replace_factorization() {
  Precedent precedent{.is_first_matrix = is_first_matrix_};
  if (symbolic() != nullptr && symmetry_ != Elimination::lu) {
    precedent.order.assign(symbolic()->order.begin(), symbolic()->order.end());
    precedent.analysis = analysis();
  }
  factorization_.reset();  // so that its memory counts as free
  is_analyzed_ = false;
  factorization_ = method_ == SparseMethod::cholesky || matrix_.n() == 0
                       ? make_cholesky(context_, matrix_, options_, precedent)
                       : make_pivoted(context_, matrix_, options_, symmetry_, precedent);
  is_analyzed_ = true;
  if (options_.precision == SparsePrecision::automatic) {
    precision_reason_ = is_mixed() ? "the GPU is weak in FP64" : "the matrix's own";
  }
}

template <class T>
bool SystemSolver<T>::change_factor(const std::function<void()>& work) {
  has_factor_ = false;
  try {
    work();
    has_factor_ = true;
    return true;
  } catch (const NeedsFullPrecision& cause) {
    require_finite(matrix_.on_host());
    options_.precision = SparsePrecision::full;
    precision_reason_ = cause.what();
    choose_method(symmetry_);
  } catch (const Breakdown&) {
    require_finite(matrix_.on_host());
    if (options_.method == SparseMethod::cholesky) throw;
    method_ = SparseMethod::ldl;
    reason_ = fmt::format("the matrix is {}, but not positive definite",
                          is_complex_v<T> ? "Hermitian" : "symmetric");
    replace_factorization();
  }
  factor();
  return false;
}

template <class T>
const CholeskyAnalysis& SystemSolver<T>::analysis() const {
  static const CholeskyAnalysis nothing;
  return factorization_ ? factorization_->analysis() : nothing;
}

template <class T>
Factorization<T>& SystemSolver<T>::require_factor() const {
  if (!has_factor_) throw InputError("there is no factor: the last factorization has failed");
  return *factorization_;
}

template <class T>
Factorization<T>& SystemSolver<T>::verified() {
  if (!require_factor().is_verified()) change_factor([&] { factorization_->verify(); });
  return *factorization_;
}

template <class T>
std::optional<Inertia> SystemSolver<T>::inertia() {
  verified();
  std::optional<Inertia> found;
  return change_factor([&] { found = factorization_->inertia(); }) ? found : inertia();
}

template <class T>
LogDeterminant<T> SystemSolver<T>::log_determinant() {
  verified();
  LogDeterminant<T> found;
  return change_factor([&] { found = factorization_->log_determinant(); }) ? found
                                                                           : log_determinant();
}

template <class T>
Accuracy SystemSolver<T>::solve(MatrixView<T> b, Operator op) {
  require_factor();
  const MatrixView<T> given = device::checked_matrix(b, "the right-hand side");
  if (b.rows != matrix_.n()) {
    throw InputError(
        fmt::format("the right-hand side has {} rows, but the matrix has {}", b.rows, matrix_.n()));
  }
  if (given.empty()) return {};
  Refined all;
  while (true) {
    all.merge(solve_leading(given.col_block({all.columns, given.cols}), op));
    if (all.columns == given.cols) return all.accuracy;
    if (!factorization_->is_verified()) {
      verified();
      continue;
    }
    bool is_safer = std::isfinite(all.error) || is_mixed();
    if (is_safer) change_factor([&] { is_safer = factorization_->stabilize(); });
    if (!is_safer) reject_solve(all.error);
  }
}

/// A factor that was only screened must be verified before it gives an X of such a size that the
/// matrix may be singular. The null space is on the host, so a singular system is solved there.
template <class T>
Refined SystemSolver<T>::solve_leading(MatrixView<T> b, Operator op) {
  Factorization<T>& factor = *factorization_;
  device::Device* const gpu =
      b.memory == Memory::device ? &matrix_.holder_of(b.data) : matrix_.gpu();
  factor.note_device();
  const bool is_singular = factor.is_verified() && factor.null_space().cols > 0;
  const Memory memory = is_singular ? Memory::host : matrix_.memory();
  MatrixRows<T> rows = matrix_.rows(memory);
  if (op != Operator::plain)
    rows = op == Operator::adjoint ? rows.adjoint() : rows.adjoint().conjugated();
  RefinementTask<T> task{rows, factor.scaling(memory, op),
                         [&](MatrixView<T> x) { factor.solve(x, op); }, target_error<T>,
                         is_mixed() ? target_error<T> : spoiled_error<T>};
  if (!factor.is_verified())
    task.max_condition = is_mixed() ? 1 / epsilon<float> : 1e-3 / epsilon<T>;
  // A huge X along the null space has a small backward error for any right-hand side.
  if (is_singular) task.max_residual = 0.01;
  Refined found;
  with_copy_in(memory, b, context_, gpu, [&](MatrixView<T> x) {
    found = solve_and_refine(work_[static_cast<int>(memory)], task, x);
  });
  return found;
}

template <class T>
void SystemSolver<T>::reject_solve(double error) {
  if (!std::isfinite(error)) throw NumericalError("X overflows; scale the right-hand side down");
  if (factorization_->null_space().cols > 0) {
    throw NumericalError("the matrix is singular, and the right-hand side is not in its range");
  }
  throw NumericalError(
      fmt::format("the backward error of a row stays at {:.1e} despite refinement", error));
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template class SystemSolver<T>;
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse

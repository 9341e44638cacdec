#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "yoke/context.hpp"
#include "yoke/export.hpp"
#include "yoke/matrix_view.hpp"
#include "yoke/ordering.hpp"
#include "yoke/solution.hpp"
#include "yoke/sparse_view.hpp"

namespace yoke {

/// Which symmetric or Hermitian matrix M a `SparseView` A stands for.
enum class MatrixForm : std::uint8_t {
  lower,   ///< A's lower triangle; entries above the diagonal are ignored
  upper,   ///< likewise its upper triangle
  normal,  ///< A A', for an A of any shape
};

struct CholeskyOptions {
  MatrixForm form = MatrixForm::lower;
  Ordering ordering = Ordering::automatic;
  /// The caller's own ordering, on the host: unknown `permutation[k]` is eliminated kth. If it is
  /// not empty it replaces `ordering`.
  std::span<const std::int64_t> permutation;
  /// P M P' = L D L' with a unit L and pivots of either sign, for quasi-definite matrices; there is
  /// no pivoting. Otherwise P M P' = L L', and D is the identity.
  bool ldl = false;
  /// See `OrderingOptions::effort`. More than 1 pays off when a pattern is factored many times, and
  /// `automatic` then assumes that it will be.
  int effort = 1;
  /// If false, a given or natural ordering is not rearranged: P, L and D are exactly its own.
  bool postorder = true;
  /// Accepts a definite matrix however ill conditioned it is, as an optimizer's last steps or a
  /// preconditioner may need. Solves are then backward stable, but may have no correct digit.
  bool accept_singular = false;
};

/// The results of the symbolic analysis.
struct CholeskyAnalysis {
  std::int64_t n = 0;
  Ordering ordering = Ordering::natural;  ///< the one that was used
  std::int64_t factor_entries = 0;        ///< of L with its diagonal, before amalgamation
  double factor_flops = 0;                ///< the sum of its squared column counts
  std::int64_t supernodes = 0;
  double host_bytes = 0;    ///< that factoring and solving will allocate on the host
  double device_bytes = 0;  ///< and on the GPU; 0 if they run on the CPU
  bool spills = false;      ///< the factor does not fit on the GPU, and is kept on the host
  std::string ordering_reason;
};

/// What `Cholesky::solve` applies to B. A prime is the conjugate transpose.
enum class CholeskySystem : std::uint8_t {
  full,         ///< inverse(M)
  l,            ///< inverse(L)
  l_transpose,  ///< inverse(L')
  d,            ///< inverse(D)
  p,            ///< P: row k of the result is row `permutation()[k]` of B
  p_transpose,  ///< P'
};

/// Estimates of the condition number in the 1-norm: lower bounds, usually within a factor of 3.
struct Condition {
  double unscaled = 0;
  /// Of the equilibrated M, which determines the accuracy. A definite M is scaled to a unit
  /// diagonal, and any other to a largest entry of 1 in each row.
  double scaled = 0;
};

/// L on the host, compressed by columns, each sorted, with its diagonal first. It may include the
/// zeros that amalgamation stores.
template <class T>
struct CholeskyFactor {
  std::vector<std::int64_t> column_starts;
  std::vector<std::int64_t> row_indices;
  std::vector<T> values;
};

/// The pattern of L by supernodes: runs of consecutive columns with the same pattern below their
/// diagonal block.
struct CholeskySupernodes {
  std::vector<std::int64_t> first_columns{0};  ///< of each supernode, and then n
  std::vector<std::int64_t> row_starts{0};     ///< likewise, in `rows`
  std::vector<std::int32_t> rows;              ///< of each supernode's first column, sorted
};

/// How `Cholesky::export_values` stores the columns of L, one after another.
enum class FactorLayout : std::uint8_t {
  columns,  ///< each from its diagonal down
  panels,   ///< each with all the rows of its supernode, and so with zeros above the diagonal
};

namespace sparse {
template <class T>
class Solver;
}

/// Sparse Cholesky or LDL' factorization: analyze once, then factor and solve many times.
/// T is `double`, `float` or `std::complex<double>`.
///
/// It uses the context that it was constructed with, and keeps that context's devices open. Every
/// call has finished when it returns, and the same input on the same device gives the same bits.
/// Arrays may be on the host or, if the solver is on a GPU, on that GPU.
template <class T>
class YOKE_API Cholesky {
 public:
  /// Analyzes the pattern of `a`, whose values may be null, and chooses the device. Throws
  /// `InputError` for a malformed matrix, and `MemoryError` as soon as the factor's size is known.
  Cholesky(Context& context, const SparseView<T>& a, const CholeskyOptions& options = {});
  ~Cholesky();
  Cholesky(Cholesky&&) noexcept;
  Cholesky& operator=(Cholesky&&) noexcept;
  Cholesky(const Cholesky&) = delete;
  Cholesky& operator=(const Cholesky&) = delete;

  [[nodiscard]] const CholeskyAnalysis& analysis() const;

  /// Unknown `permutation()[k]` is eliminated kth. By default a given or natural ordering is
  /// rearranged into a postorder of its elimination tree, which changes neither the fill nor any
  /// pivot.
  [[nodiscard]] std::vector<std::int64_t> permutation() const;

  /// Factors M + shift I.
  ///
  /// Throws `InputError`, and keeps any earlier factor, if the pattern of `a` is not the one that
  /// was analyzed, if its diagonal is not real, or if all its entries off the diagonal are in the
  /// triangle that is ignored.
  ///
  /// Throws `PivotError` if the matrix is numerically singular or not positive definite or, for
  /// LDL', has a zero pivot or growth that cannot be repaired. There is then no factor until a
  /// later call succeeds.
  void factor(const SparseView<T>& a, double shift = 0);

  /// Changes `CholeskyOptions::ldl`, for the present factor and for later ones. Throws
  /// `PivotError`, and changes nothing, if a factor with a negative pivot is to become L L'.
  void set_ldl(bool ldl);

  /// An independent solver with the same context and analysis. If there is a factor, the clone gets
  /// a copy of it on the host, as after `update`.
  [[nodiscard]] Cholesky clone();

  // All that follows throws `InputError` while there is no factor.

  /// Turns the factor into that of M + W W', for any W of n rows, in the numbering of M. The factor
  /// may gain entries. Until the next `factor` it is then on the host, where updates and solves run
  /// on one thread, and the `a` that other calls take is the changed matrix, with any pattern.
  ///
  /// Throws `PivotError` as `factor` does, and if cancellation or growth would spoil the factor.
  /// After any exception the factor is as it was.
  void update(const SparseView<T>& w);

  /// Likewise, of M - W W'.
  void downdate(const SparseView<T>& w);

  /// Overwrites `b`, which has a column for each right-hand side. If LDL' had growth, the full
  /// system is refined, on the host, and `NumericalError` is thrown if that fails.
  void solve(MatrixView<T> b, CholeskySystem system = CholeskySystem::full);

  /// Solves as `solve` does, and refines iteratively while that reduces the backward error. `a` is
  /// the matrix that was factored. The residuals are computed on the host.
  Accuracy solve_refined(const SparseView<T>& a, MatrixView<T> b);

  /// Costs five solves with two right-hand sides, and a few more if M is indefinite. `a` is the
  /// matrix that was factored.
  [[nodiscard]] Condition estimate_condition(const SparseView<T>& a);

  /// In the order of elimination: D for LDL', and otherwise the squares of L's diagonal. By
  /// Sylvester's law their signs are the inertia.
  [[nodiscard]] std::vector<double> pivots();

  /// The logarithm of the determinant's magnitude. Throws `NumericalError` if growth has spoiled it
  /// and the factor is too large to repair, or if M turns out to be numerically singular.
  [[nodiscard]] double log_determinant();

  [[nodiscard]] CholeskyFactor<T> export_factor();

  /// The same L in two parts, for a caller with arrays of its own. The pattern is shared: for as
  /// long as the pointer stays the same, only the values change. `values` is on the host, and
  /// `InputError` is thrown unless it has exactly the size of L in that layout.
  [[nodiscard]] std::shared_ptr<const CholeskySupernodes> supernodes();
  void export_values(std::span<T> values, FactorLayout layout);

 private:
  Cholesky(std::shared_ptr<ContextState> context, std::unique_ptr<sparse::Solver<T>> solver);

  std::shared_ptr<ContextState> context_;
  std::unique_ptr<sparse::Solver<T>> solver_;
};

extern template class Cholesky<double>;
extern template class Cholesky<float>;
extern template class Cholesky<std::complex<double>>;

}  // namespace yoke

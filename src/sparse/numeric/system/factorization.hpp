#pragma once

#include <memory>
#include <optional>

#include "sparse/numeric/elimination.hpp"
#include "sparse/numeric/system/stored_matrix.hpp"

namespace yoke::sparse {

/// A method's factor of a `StoredMatrix`, with its analysis and its checks.
template <class T>
class Factorization {
 public:
  virtual ~Factorization() = default;

  /// Makes a plan for the matrix's present values, unless there is one. Throws `Singularity` for a
  /// structural fault.
  virtual void analyze() = 0;

  /// Factors the matrix's present values. The first factor is verified against the matrix, and a
  /// later one only if its pivots are suspect. Throws `Breakdown` or `Singularity`.
  virtual void factor() = 0;

  [[nodiscard]] virtual bool is_verified() const = 0;

  /// Throws as `factor` does.
  virtual void verify() = 0;

  /// Factors again with safer pivots, if there can be any.
  virtual bool stabilize() = 0;

  /// Null until there is an analysis.
  [[nodiscard]] virtual const Symbolic* symbolic() const = 0;
  [[nodiscard]] virtual const CholeskyAnalysis& analysis() const = 0;

  /// Tells the context of the factor's device.
  virtual void note_device() = 0;

  /// Without refinement. `b` is by columns, on the host or where the matrix is.
  virtual void solve(MatrixView<T> b, Operator op) = 0;

  /// The scaling of that system's unknowns, or null if its solves do not depend on one.
  virtual const double* scaling(Memory memory, Operator op) = 0;

  // These need a verified factor.
  virtual std::optional<Inertia> inertia() = 0;
  virtual LogDeterminant<T> log_determinant() = 0;
  virtual Condition estimate_condition() = 0;
  virtual MatrixView<const T> null_space() = 0;
};

template <class T>
std::unique_ptr<Factorization<T>> make_cholesky(ContextState& context, StoredMatrix<T>& matrix,
                                                const SparseSolverOptions& options);

/// `earlier`, if not null, has analyzed the same triangle, and its ordering may be used again.
template <class T>
std::unique_ptr<Factorization<T>> make_pivoted(ContextState& context, StoredMatrix<T>& matrix,
                                               const SparseSolverOptions& options,
                                               Elimination elimination,
                                               const Factorization<T>* earlier = nullptr);

}  // namespace yoke::sparse

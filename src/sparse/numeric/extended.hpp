#pragma once

#include "sparse/numeric/double_double.hpp"
#include "sparse/numeric/simplicial.hpp"

namespace yoke::sparse {

/// L D L' in double-double arithmetic, on one thread of the host. It repairs a factorization that
/// growth has spoiled: the order and the diagonal D stay, and a growth of 1e16 still leaves the
/// accuracy of a double.
template <class T>
class ExtendedFactor {
 public:
  /// Repeats the factorization `first`, of at most `entries` entries. A pivot that turns out to be
  /// zero keeps its first value, which is a rounding error. It stops at one that is still not
  /// valid.
  ExtendedFactor(const SystemMatrix<T>& matrix, Factor<T>& first, Index entries);

  /// The first column whose pivot fails, or n.
  [[nodiscard]] Vertex failed() const { return static_cast<Vertex>(pivots_.size()); }

  /// The full solve, in the same arithmetic.
  [[nodiscard]] Solve<T> inverse() const;

  /// For callers that need L and D in type T.
  [[nodiscard]] std::shared_ptr<SimplicialFactor<T>> rounded_factor() const;

 private:
  /// Returns whether the row's pivot is valid. `row` has the entries of P M P' up to the diagonal
  /// and `pattern` the columns in which L's row has entries, in order. `row` is left as zeros.
  bool eliminate_row(std::vector<Extended<T>>& row, std::span<const Vertex> pattern,
                     double first_pivot);

  void solve(std::vector<Extended<T>>& y) const;

  ContextState& context_;
  std::span<const Vertex> order_;
  std::vector<SparseColumn<Extended<T>>> columns_;  ///< of L, below the diagonal
  std::vector<DoubleDouble> pivots_;
};

}  // namespace yoke::sparse

#pragma once

#include "device/context_state.hpp"
#include "sparse/numeric/condition.hpp"

namespace yoke::sparse {

/// A singular value of the scaled matrix counts as zero up to this.
template <class T>
inline constexpr double null_tolerance = 1024 * epsilon<T>;

/// Orthonormal bases of the vectors that M and its adjoint take to zero, on the host.
template <class T>
class NullSpace {
 public:
  /// By inverse iteration on a subspace, with a stable factor of a nearby matrix. It stops at
  /// `max_nullity` vectors.
  NullSpace(ContextState& context, const SystemMatrix<T>& matrix, const Solves<T>& solves,
            const Scalings& scalings, Index max_nullity);

  [[nodiscard]] Index nullity() const { return nullity_; }

  /// The row that has the greatest part in the strongest dependence among the scaled rows.
  [[nodiscard]] Vertex dependent_row() const { return dependent_row_; }

  /// Of M, or of its adjoint.
  [[nodiscard]] MatrixView<T> basis(bool of_adjoint) {
    return {(of_adjoint ? left_ : right_).data(), n_, nullity_, n_};
  }

  /// Removes that part from each column of `x`.
  void project_out(bool of_adjoint, MatrixView<T> x);

 private:
  Index n_;
  int threads_;
  Index nullity_ = 0;
  Vertex dependent_row_ = 0;
  Array<T> right_;
  Array<T> left_;
};

}  // namespace yoke::sparse

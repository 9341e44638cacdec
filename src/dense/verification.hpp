#pragma once

#include <span>
#include <vector>

#include "dense/scaling.hpp"

namespace yoke::lu {

/// Checks a factorization that overwrites its matrix. Beforehand it forms b = A x for a random x,
/// and afterwards it solves for x again. The error is about epsilon times the condition number
/// times the growth, so only if it is large are those two estimated.
template <class T>
class Verification {
 public:
  /// `a` is square and in the device's memory. Throws `InputError` if it holds NaN or infinity.
  Verification(ContextState& context, device::Device& device, MatrixView<T> a);

  static double workspace_bytes(Index n);

  /// When the factors have replaced `a`, and row i of P A is row origins[i] of A. Throws
  /// `SingularMatrixError`, or `NumericalError` for growth.
  void check(std::span<const double> origins);

  /// After `check`: an estimate of |I - inverse(P' L U) A|, in the scaling where that is least.
  double inverse_error(std::span<const double> origins);

 private:
  /// The greatest error in the random x, for that scaling's b.
  double forward_error(Index scaling, std::span<const double> origins);

  /// Of the scaled matrix, in about the 2-norm.
  double estimate_condition(const Scaling& scaling, std::span<const double> origins);

  /// inverse(A) B, for columns of n entries on the host.
  std::vector<T> solve(std::span<const T> b, std::span<const double> origins);

  ContextState& context_;
  device::Device& device_;
  MatrixView<T> a_;
  device::Buffer<T> workspace_;
  Measurer<T> measurer_;
  std::vector<Scaling> scalings_;
  std::vector<T> products_;  ///< b for each scaling
};

/// U's diagonal. Throws `SingularMatrixError` if it holds a zero.
template <class T>
std::vector<T> nonzero_diagonal(ContextState& context, device::Device& device,
                                MatrixView<T> factors, const Progress& progress);

}  // namespace yoke::lu

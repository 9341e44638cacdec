#pragma once

// What the dense and the sparse solvers share.

#include <cstdint>

namespace yoke {

/// Which system a solve is for: that of A, of its transpose, or of its conjugate transpose.
enum class Operator : std::uint8_t { plain, transpose, adjoint };

/// How well X solves M X = B: the worst over the columns, in infinity norms, with R = B - M X.
struct Accuracy {
  double backward_error = 0;  ///< |R| / (|M| |X| + |B|)
  /// The largest row-wise backward error, each row measured by its own norm. Huge entries in other
  /// rows, such as penalty terms, cannot hide an error from this measure.
  double row_backward_error = 0;
  /// |R| / |B|, or the same with all rows scaled to equal norm, whichever is greater.
  double relative_residual = 0;
  int refinements = 0;
};

/// det A = sign exp(logarithm). The sign has magnitude 1, or is 0 if A is singular.
template <class T>
struct LogDeterminant {
  T sign{1};
  double logarithm = 0;
  double error = 0;  ///< a bound on that of the logarithm, and of a complex sign's argument
};

}  // namespace yoke

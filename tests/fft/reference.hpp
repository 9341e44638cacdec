#pragma once

// The answers, in long double, from code that shares nothing with the library's.

#include <complex>
#include <vector>

#include "core/arithmetic.hpp"
#include "yoke/fft.hpp"

namespace yoke::test {

using Exact = std::complex<long double>;
using Line = std::vector<Exact>;

/// By the definition.
Line summed_dft(const Line& x, int sign);

/// The same in O(n log n), as a convolution by radix-2 transforms.
Line quick_dft(const Line& x, int sign);

/// Row-major.
struct Tensor {
  std::vector<Index> shape;
  Line values;

  /// Uniform in [-1/2, 1/2), and exact as floats.
  static Tensor random(std::vector<Index> shape, bool is_complex, unsigned seed);
};

/// `axes` count from 0, and `shape` is the signal's.
Tensor transformed(Tensor x, FftKind kind, FftNorm norm, const std::vector<int>& axes,
                   const std::vector<Index>& shape);

/// By the definition. `filter` has a dimension for each of `axes`.
Tensor convolved(const Tensor& x, const Tensor& filter, ConvolutionMode mode,
                 const std::vector<int>& axes);

/// The coordinates of element k of a row-major array.
std::vector<Index> coordinates_of(Index k, const std::vector<Index>& shape);

}  // namespace yoke::test

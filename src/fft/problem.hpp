#pragma once

// A transform as an engine sees it: checked, not empty, and in one normal form.

#include <cstdint>
#include <vector>

#include "core/arithmetic.hpp"
#include "fft/trigonometric.hpp"

namespace yoke::fft {

enum class Precision : std::uint8_t { float32, float64 };

/// Forward has exp(-2 pi i j k / n), and backward its conjugate. Neither divides by n.
enum class Direction : std::uint8_t { forward, backward };

enum class Kind : std::uint8_t {
  complex,
  /// Forward takes n reals along the last axis to n / 2 + 1 complex numbers. Backward does that
  /// axis last, and there ignores the imaginary parts of bin 0 and, if n is even, of bin n / 2.
  real,
  /// A sine or cosine transform. Only type 3 is backward.
  trigonometric,
  /// backward(forward(input) * spectrum), by complex transforms or by real ones.
  complex_convolution,
  real_convolution,
};

/// Strides count each array's own elements, real or complex, and are positive.
struct Dimension {
  Index length = 1;  ///< n, also where one of the arrays has only n / 2 + 1
  Index input_stride = 1;
  Index output_stride = 1;

  friend bool operator==(const Dimension& a, const Dimension& b) {
    return a.length == b.length && a.input_stride == b.input_stride &&
           a.output_stride == b.output_stride;
  }
};

using Dimensions = std::vector<Dimension>;

inline Index volume(const Dimensions& dimensions) {
  Index product = 1;
  for (const Dimension& dimension : dimensions) product *= dimension.length;
  return product;
}

struct Problem {
  Kind kind = Kind::complex;
  Precision precision = Precision::float64;
  Direction direction = Direction::forward;  ///< forward for a convolution

  /// At least one, by falling output stride, but the one that a real transform halves is the last.
  /// A length may be 1, and then so are its strides.
  Dimensions axes;
  /// Any number, by falling output stride. None has length 1, and no two could be merged.
  Dimensions batch;

  double scale = 1;  ///< multiplies the output
  Trigonometric trigonometric = {};
  /// The output is the input, with the same strides. For `Kind::real`, both are 1 along the last
  /// axis, and elsewhere the real array's are twice the complex one's.
  bool in_place = false;
  /// Whether both arrays are sure to be aligned as complex numbers, if they are on a GPU.
  bool is_aligned = true;

  [[nodiscard]] bool is_convolution() const {
    return kind == Kind::complex_convolution || kind == Kind::real_convolution;
  }
  [[nodiscard]] bool has_complex_input() const {
    return kind == Kind::real ? direction == Direction::backward : is_all_complex();
  }
  [[nodiscard]] bool has_complex_output() const {
    return kind == Kind::real ? direction == Direction::forward : is_all_complex();
  }
  /// Of the Fourier transform along an axis.
  [[nodiscard]] Index inner_length(Index n) const {
    return kind == Kind::trigonometric ? trigonometric.inner_length(n) : n;
  }
  [[nodiscard]] Index real_bytes() const { return precision == Precision::float32 ? 4 : 8; }
  [[nodiscard]] Index input_element_bytes() const {
    return real_bytes() * (has_complex_input() ? 2 : 1);
  }
  [[nodiscard]] Index output_element_bytes() const {
    return real_bytes() * (has_complex_output() ? 2 : 1);
  }

  friend bool operator==(const Problem& a, const Problem& b) {
    return a.kind == b.kind && a.precision == b.precision && a.direction == b.direction &&
           a.axes == b.axes && a.batch == b.batch && a.scale == b.scale &&
           a.trigonometric == b.trigonometric && a.in_place == b.in_place &&
           a.is_aligned == b.is_aligned;
  }

 private:
  [[nodiscard]] bool is_all_complex() const {
    return kind == Kind::complex || kind == Kind::complex_convolution;
  }
};

}  // namespace yoke::fft

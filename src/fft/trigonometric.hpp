#pragma once

// The sine and cosine transforms, as SciPy defines them, and how each is a Fourier transform.
//
// - Type 1 is that of the signal's even or odd extension.
// - Types 2 and 3 are Makhoul's (1980): with the even samples first and the odd ones after them in
//   reverse, the transform V of the same length gives X[k] = 2 Re(exp(-pi i k / 2 n) V[k]).
// - Type 4 takes the same order, with the odd samples negated and point m turned by
//   exp(-pi i m / n). Then X[k] = 2 Re(exp(-pi i (2 k + 1) / 4 n) V[k]).
// - From type 2 on, a sine transform is the cosine transform of the signal with alternating signs,
//   read backwards. Type 3 goes from that spectrum to the signal.

#include <cmath>

#include "core/arithmetic.hpp"

namespace yoke::fft {

struct Trigonometric {
  int type = 2;
  bool is_sine = false;
  /// Whether the points at the ends get the factors of sqrt(2) that make it orthogonal.
  bool orthogonal = false;

  /// Of the signal that n points stand for. Two transforms in turn multiply by this.
  [[nodiscard]] constexpr Index period(Index n) const {
    if (type != 1) return 2 * n;
    return 2 * (is_sine ? n + 1 : n - 1);
  }

  /// Of the Fourier transform.
  [[nodiscard]] constexpr Index inner_length(Index n) const { return type == 1 ? period(n) : n; }

  /// A sample of the signal, and its factor.
  struct Term {
    Index sample;
    double factor;
  };

  /// What stands at point m of the Fourier transform's signal, before any turn.
  [[nodiscard]] constexpr Term term(Index m, Index n) const {
    if (type != 1) {
      const bool is_even = 2 * m < n;
      const bool is_negated = !is_even && is_sine != (type == 4);
      return {is_even ? 2 * m : 2 * (n - m) - 1, is_negated ? -1.0 : 1.0};
    }
    const Index half = period(n) / 2;
    const bool is_on_axis = m == 0 || m == half;
    const Index folded = m <= half ? m : 2 * half - m;
    if (!is_sine) return {folded, is_on_axis ? end_factor() : 1};
    return is_on_axis ? Term{0, 0} : Term{folded - 1, m < half ? 1.0 : -1.0};
  }

  /// From type 2 on: where bin k of the cosine transform is in the spectrum.
  [[nodiscard]] constexpr Index place_of_bin(Index k, Index n) const {
    return is_sine ? n - 1 - k : k;
  }

  /// For type 1: the real or imaginary part of the Fourier transform that result k is, counted in
  /// reals, and its factor.
  [[nodiscard]] constexpr Term result(Index k, Index n) const {
    if (is_sine) return {2 * k + 3, -1};
    return {2 * k, k == 0 || k == n - 1 ? 1 / end_factor() : 1};
  }

  /// It multiplies an end of the input, and divides an end of the output.
  [[nodiscard]] constexpr double end_factor() const { return orthogonal ? M_SQRT2 : 1; }

  friend constexpr bool operator==(const Trigonometric& a, const Trigonometric& b) {
    return a.type == b.type && a.is_sine == b.is_sine && a.orthogonal == b.orthogonal;
  }
};

}  // namespace yoke::fft

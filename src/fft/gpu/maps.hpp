#pragma once

// Kernels in which each item is a thread's own work.

#include <array>
#include <cmath>
#include <cstdint>
#include <variant>

#include "core/arithmetic.hpp"
#include "fft/gpu/butterflies.hpp"
#include "fft/trigonometric.hpp"

namespace yoke::fft::gpu {

/// exp(-i pi x), in double whatever it is rounded to.
template <class Real>
YOKE_HOST_DEVICE Complex<Real> half_turns(double x) {
#ifdef __CUDA_ARCH__
  return {static_cast<Real>(cospi(x)), static_cast<Real>(-sinpi(x))};
#else
  const long double angle = std::acos(-1.0L) * x;
  return {static_cast<Real>(std::cos(angle)), static_cast<Real>(-std::sin(angle))};
#endif
}

/// The lines along one axis of an array. Strides count real numbers.
struct Lines {
  /// An array of more dimensions, each of length 2 or more, would not fit a GPU.
  static constexpr int max_dimensions = 40;

  Index length = 1;
  Index stride = 1;
  int dimensions = 0;  ///< besides the axis, from the fastest
  std::array<Index, max_dimensions> lengths{};
  std::array<Index, max_dimensions> strides{};

  [[nodiscard]] constexpr Index start(Index line) const {
    Index offset = 0;
    for (int k = 0; k + 1 < dimensions; line /= lengths[k++])
      offset += line % lengths[k] * strides[k];
    return dimensions == 0 ? 0 : offset + line * strides[dimensions - 1];
  }
};

/// What a line of the caller's is to the complex line that is transformed.
enum class Form : std::uint8_t {
  complex,
  real,
  half_spectrum,  ///< bins 0 to n / 2 of a real signal's
  trigonometric,  ///< real; the input or the output of a sine or cosine transform
};

/// An item is a point of the packed lines. The caller's array need only be aligned as `Real`.
template <class Real>
struct Pack {
  const Real* array;
  Lines lines;
  Form form;
  Trigonometric trigonometric;
  Index points;  ///< of a packed line
  Complex<Real>* packed;

  YOKE_HOST_DEVICE void operator()(Index item) const {
    packed[item] = point(array + lines.start(item / points), item % points);
  }

  YOKE_HOST_DEVICE Complex<Real> point(const Real* line, Index k) const {
    const Index n = lines.length;
    const auto at = [&](Index j) { return line + j * lines.stride; };
    switch (form) {
      case Form::complex:
        return {at(k)[0], at(k)[1]};
      case Form::real:
        return {*at(k), 0};
      case Form::half_spectrum:
        if (k == 0 || 2 * k == n) return {*at(k), 0};
        return 2 * k < n ? Complex<Real>{at(k)[0], at(k)[1]}
                         : Complex<Real>{at(n - k)[0], -at(n - k)[1]};
      default:
        return trigonometric_point(line, k);
    }
  }

  YOKE_HOST_DEVICE Complex<Real> trigonometric_point(const Real* line, Index k) const {
    const Index n = lines.length;
    const double angle = static_cast<double>(k) / static_cast<double>(n);
    if (trigonometric.type == 3) {
      const auto bin = [&](Index j) {
        return line[trigonometric.place_of_bin(j, n) * lines.stride];
      };
      if (k == 0) return {static_cast<Real>(trigonometric.end_factor()) * bin(0), 0};
      return conj(half_turns<Real>(angle / 2)) * Complex<Real>{bin(k), -bin(n - k)};
    }
    const Trigonometric::Term term = trigonometric.term(k, n);
    const Real value = static_cast<Real>(term.factor) * line[term.sample * lines.stride];
    return trigonometric.type == 4 ? value * half_turns<Real>(angle) : Complex<Real>{value, 0};
  }
};

/// An item is a point of the caller's lines, or of the signal's if they are half spectra.
template <class Real>
struct Unpack {
  const Complex<Real>* packed;
  Real scale;
  Form form;
  Trigonometric trigonometric;
  Index points;  ///< of a packed line
  Lines lines;
  Real* array;

  YOKE_HOST_DEVICE void operator()(Index item) const {
    const Index n = lines.length;
    const Index k = item % n;
    if (form == Form::half_spectrum && 2 * k > n) return;
    const Complex<Real>* const from = packed + item / n * points;
    Real* const line = array + lines.start(item / n);
    if (form == Form::trigonometric) return write_trigonometric(from, line, k);
    line[k * lines.stride] = scale * from[k].re;
    if (form != Form::real) line[k * lines.stride + 1] = scale * from[k].im;
  }

  YOKE_HOST_DEVICE void write_trigonometric(const Complex<Real>* from, Real* line, Index k) const {
    const Index n = lines.length;
    const auto write = [&](Index place, double factor, Real value) {
      line[place * lines.stride] = static_cast<Real>(factor) * scale * value;
    };
    if (trigonometric.type == 1) {
      const Trigonometric::Term term = trigonometric.result(k, n);
      const Complex<Real> bin = from[term.sample / 2];
      return write(k, term.factor, term.sample % 2 == 0 ? bin.re : bin.im);
    }
    if (trigonometric.type == 3) {
      const Trigonometric::Term term = trigonometric.term(k, n);
      return write(term.sample, term.factor, from[k].re);
    }
    const bool is_type_4 = trigonometric.type == 4;
    const double angle = static_cast<double>(2 * k + is_type_4) / static_cast<double>(4 * n);
    write(trigonometric.place_of_bin(k, n),
          k == 0 && !is_type_4 ? 2 / trigonometric.end_factor() : 2,
          (from[k] * half_turns<Real>(angle)).re);
  }
};

template <class Real>
struct Scale {
  Real* numbers;
  Real factor;

  YOKE_HOST_DEVICE void operator()(Index k) const { numbers[k] *= factor; }
};

/// Takes from half spectra what no real signal's has: the imaginary parts of bins 0 and n / 2. An
/// item is a line.
template <class Real>
struct MakeHermitian {
  Complex<Real>* spectra;
  Index n;

  YOKE_HOST_DEVICE void operator()(Index line) const {
    Complex<Real>* const bins = spectra + line * (n / 2 + 1);
    bins[0].im = 0;
    if (n % 2 == 0) bins[n / 2].im = 0;
  }
};

/// Multiplies spectra that lie one after another by that of a filter.
template <class Real>
struct Multiply {
  Complex<Real>* spectra;
  const Complex<Real>* filter;
  Index bins;
  Real scale;

  YOKE_HOST_DEVICE void operator()(Index k) const {
    spectra[k] = spectra[k] * (scale * filter[k % bins]);
  }
};

/// Puts bin r + rows c of a spectrum in row r, which is how a convolution in three passes reads it.
template <class Real, class From>
struct Arrange {
  const Complex<From>* spectrum;
  Index rows;
  Index columns;
  Complex<Real>* arranged;

  YOKE_HOST_DEVICE void operator()(Index k) const {
    const Complex<From> bin = spectrum[k / columns + rows * (k % columns)];
    arranged[k] = {static_cast<Real>(bin.re), static_cast<Real>(bin.im)};
  }
};

/// A real signal of 2 m is convolved as a complex one of m, in which Z[k] becomes
/// A[k] Z[k] + B[k] conj(Z[-k]). With the filter's bins H, P, Q = (H[k] +- H[k + m]) / 2 and
/// t = pi k / m, A = P - Q sin t and B = i Q cos t. An item is a pair of bins, as in `Pass`.
template <class Real>
struct ArrangePairs {
  const Complex<Real>* spectrum;
  Index m;
  Complex<Real>* factors;

  YOKE_HOST_DEVICE void operator()(Index pair) const {
    const Index count = m / 2 + 1;
    for (const Index side : {0, 1}) {
      const Index k = side == 0 ? pair : (m - pair) % m;
      const Complex<Real> p = Real{0.5} * (spectrum[k] + conj(spectrum[m - k]));
      const Complex<Real> q = Real{0.5} * (spectrum[k] - conj(spectrum[m - k]));
      const Complex<Real> w = half_turns<Real>(static_cast<double>(k) / static_cast<double>(m));
      factors[2 * side * count + pair] = p + w.im * q;
      factors[(2 * side + 1) * count + pair] = -w.re * times_minus_i(q);
    }
  }
};

/// Turns the transform Z of a real signal's h pairs of samples into its bins 0 to h, in place:
/// X[k] = E + w^k O and X[h - k] = conj(E - w^k O), with E, i O = (Z[k] +- conj(Z[h - k])) / 2 and
/// w = exp(-i pi / h). An item is such a pair.
template <class Real>
struct Unfold {
  Complex<Real>* spectra;
  Index distance;
  Index h;
  const Complex<Real>* roots;

  YOKE_HOST_DEVICE void operator()(Index item) const {
    Complex<Real>* const line = spectra + item / (h / 2 + 1) * distance;
    const Index k = item % (h / 2 + 1);
    const Complex<Real> a = Real{0.5} * line[k];
    const Complex<Real> b = Real{0.5} * conj(line[k == 0 ? 0 : h - k]);
    const Complex<Real> odd = times_minus_i(a - b) * roots[k];
    line[k] = a + b + odd;
    line[h - k] = conj(a + b - odd);
  }
};

using Map = std::variant<Pack<float>, Pack<double>, Unpack<float>, Unpack<double>, Scale<float>,
                         Scale<double>, MakeHermitian<float>, MakeHermitian<double>,
                         Multiply<float>, Multiply<double>, Arrange<float, float>,
                         Arrange<float, double>, Arrange<double, double>, ArrangePairs<float>,
                         ArrangePairs<double>, Unfold<float>, Unfold<double>>;

}  // namespace yoke::fft::gpu

#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "fft/problem.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {

/// A batch that cycles through a few random signals, and its direct DFT. Their number is prime, so
/// a wrong stride or index bit never selects an identical signal. Positions count reals: each
/// element's real part, and then its imaginary part.
class Signals {
 public:
  static constexpr Index length = 512;

  Signals(Index lines, int threads) : spectra_(std::min(lines, distinct) * length) {
    std::vector<std::complex<long double>> roots(length);
    for (Index k = 0; k < length; ++k) {
      roots[k] = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / length);
    }
    for_each_task(std::ssize(spectra_) / length, threads, [&](Index line, int) {
      for (Index bin = 0; bin < length; ++bin) {
        std::complex<long double> sum;
        for (Index j = 0; j < length; ++j) {
          const Index at = 2 * (line * length + j);
          sum += std::complex<long double>(sample(at), sample(at + 1)) * roots[j * bin % length];
        }
        spectra_[line * length + bin] = sum;
      }
    });
  }

  /// Uniform in [-1, 1), and exact as a float.
  static double sample(Index at) { return 2 * random_unit(21, at % (2 * distinct * length)) - 1; }

  /// The backward transform is the forward one read backwards, divided by the length. An FFT's
  /// error is within a few roundings of the output's root mean square for each of its log2(512)
  /// levels.
  template <class T>
  [[nodiscard]] Expected transformed(Index at, fft::Direction direction) const {
    const bool is_forward = direction == fft::Direction::forward;
    const Index bin = (is_forward ? at / 2 : length - at / 2 % length) % length;
    const std::complex<double> sum = spectra_[at / 2 / length % distinct * length + bin];
    const double scale = is_forward ? 1 : 1.0 / length;
    return Expected(scale * (at % 2 == 0 ? sum.real() : sum.imag()),
                    2 * 9 * epsilon<T> * scale * std::sqrt(length / 3.0));
  }

 private:
  static constexpr Index distinct = 31;

  std::vector<std::complex<double>> spectra_;
};

}  // namespace yoke::suite

#pragma once

#include <numeric>
#include <vector>

#include "fft/cpu/planner.hpp"
#include "fft/cpu/schedule.hpp"

namespace yoke::fft::cpu {

/// A step of decimation in frequency, on transforms of length `radix * span`: y[j + q span] is
/// w^(j q) times result q of the butterfly on the x[j + p span].
template <class T>
struct Stage {
  Index radix;
  Index span;
  Pass<T> pass;  ///< with its constants, but no offsets

  /// Whether a butterfly starts at that element, and if so where its twiddles do.
  [[nodiscard]] bool starts_at(Index element) const { return element / span % radix == 0; }
  [[nodiscard]] Index entry(Index element) const { return 2 * (element % span) * (radix - 1); }
};

/// As `prime_butterfly` reads them.
template <class T>
Table<T> prime_roots(Index prime) {
  const Roots roots(prime, 1);
  const Index half = prime / 2;
  const Table<T> table(2 * half * round_up(half, prime_sums));
  T* w = table.data();
  for (Index first = 1; first <= half; first += prime_sums) {
    for (Index j = 1; j <= half; ++j) {
      for (Index k = first; k < first + prime_sums; ++k, w += 2) roots.write(j * k % prime, w);
    }
  }
  return table;
}

/// `schedule` keeps their tables. The first one's twiddles include the scale.
template <class T>
std::vector<Stage<T>> make_stages(Schedule<T>& schedule, const Setting<T>& setting,
                                  const std::vector<int>& radices) {
  const Index n = std::reduce(radices.begin(), radices.end(), Index{1}, std::multiplies());
  const Roots roots(n, setting.sign);
  std::vector<Stage<T>> stages;
  Index span = n;
  for (const int radix : radices) {
    const Index unit = n / span;
    span /= radix;
    const double scale = stages.empty() ? setting.scale : 1;
    const Table<T> twiddles(2 * span * (radix - 1));
    T* w = twiddles.data();
    for (Index j = 0; j < span; ++j) {
      for (Index q = 1; q < radix; ++q, w += 2) roots.write(j * q * unit, w, scale);
    }
    Pass<T> pass = setting.with_scale(scale).pass();
    pass.twiddles = schedule.keep(twiddles);
    pass.radix = radix;
    if (!setting.kernels->simd.unrolls(radix))
      pass.prime_roots = schedule.keep(prime_roots<T>(radix));
    stages.push_back({radix, span, pass});
  }
  return stages;
}

/// The element that each result is after all the stages. Result q0 + r0 (q1 + r1 (...)) is on leg
/// q0 of the first, q1 of the second, and so on.
template <class T>
std::vector<Index> digit_reversal(const std::vector<Stage<T>>& stages) {
  std::vector<Index> elements{0};
  for (const Stage<T>& stage : stages) {
    const Index known = std::ssize(elements);
    for (Index k = known; k < known * stage.radix; ++k) {
      elements.push_back(elements[k - known] + stage.span);
    }
  }
  return elements;
}

}  // namespace yoke::fft::cpu

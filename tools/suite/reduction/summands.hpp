#pragma once

#include "suite/harness.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::reduction {

/// Summand k is height(k) - height(k - 1), for random heights from 0 to 127. So the sums up to each
/// k are known, and a sum over any run is small. A sum over scattered elements grows as the square
/// root of their number, and so stays exact too: these benchmarks are checked with no tolerance.
constexpr int height(Index k) {
  return k < 0 ? -128 : static_cast<int>(random_bits(1, k) >> 57);
}

constexpr int sum_up_to(Index k) {
  return height(k) - height(-1);
}

/// SHOC's 1, 8, 32 and 64 MiB.
template <class T>
Data<T> make_summands(Harness& harness) {
  const Index bytes = harness.settings().choose({.smoke = 10'007 * sizeof(T),
                                                 .shoc = {1 << 20, 8 << 20, 32 << 20, 64 << 20},
                                                 .own = harness.large_bytes()});
  return harness.input<T>(bytes / Index{sizeof(T)},
                          [](Index k) { return height(k) - height(k - 1); });
}

}  // namespace yoke::suite::reduction

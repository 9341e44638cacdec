#pragma once

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace yoke::suite {

template <class T>
inline constexpr double epsilon = std::numeric_limits<T>::epsilon();

struct Expected {
  template <class Number>
  explicit Expected(Number number, double within = 0)
      : value(static_cast<double>(number)), tolerance(within) {}

  double value;
  double tolerance;

  /// False if either value is NaN.
  [[nodiscard]] bool admits(double found) const { return std::abs(found - value) <= tolerance; }
};

/// Describes the first element that `expected(k)` does not admit; empty if there is none. That is
/// an `Expected`, or a number to match exactly. All threads call it.
template <class T, class Expect>
std::string compare(std::span<const T> found, int threads, Expect expected) {
  const Index count = std::ssize(found);
  const Index parts = count < 64 ? 1 : parts_for(threads);
  std::vector<std::string> failures(parts);
  for_each_task(parts, threads, [&](Index part, int) {
    const Range range = even_part(count, parts, part);
    for (Index k = range.begin; k < range.end; ++k) {
      const Expected wanted(expected(k));
      if (wanted.admits(static_cast<double>(found[k]))) continue;
      failures[part] = fmt::format("element {} is {}, not {}", k, found[k], wanted.value);
      if (wanted.tolerance > 0) failures[part] += fmt::format(" within {:.2g}", wanted.tolerance);
      return;
    }
  });
  for (std::string& failure : failures) {
    if (!failure.empty()) return std::move(failure);
  }
  return "";
}

/// Number k of a stream, for inputs that many threads make.
constexpr std::uint64_t random_bits(std::uint64_t stream, Index k) {
  return SplitMix(stream << 48 ^ static_cast<std::uint64_t>(k))();
}

/// In [0, 1), and exact as a float.
constexpr double random_unit(std::uint64_t stream, Index k) {
  return static_cast<double>(random_bits(stream, k) >> 40) * 0x1p-24;
}

}  // namespace yoke::suite

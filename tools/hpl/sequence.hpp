#pragma once

// netlib HPL's random numbers, bit for bit, on the host and in kernels.
//
//     s(0) = 100,   s(k + 1) = 6364136223846793005 s(k) + 1  (mod 2^64),   v(k) = 1/2 - s(k) / 2^64
//
// [A | b] of order N is filled column by column from v(1), so it depends on N alone.

#include <cstdint>

#include "core/arithmetic.hpp"

namespace yoke::hpl {

/// Some number of steps of the generator, as the one map s -> multiplier s + increment.
struct Jump {
  std::uint64_t multiplier = 1;
  std::uint64_t increment = 0;

  /// By repeated squaring, in at most 64 rounds.
  static constexpr Jump by(std::uint64_t steps) {
    Jump total;
    for (Jump power{6364136223846793005U, 1}; steps != 0; steps /= 2, power = power.after(power)) {
      if (steps % 2 == 1) total = power.after(total);
    }
    return total;
  }

  constexpr std::uint64_t operator()(std::uint64_t state) const {
    return multiplier * state + increment;
  }

  [[nodiscard]] constexpr Jump after(Jump first) const {
    return {multiplier * first.multiplier, (*this)(first.increment)};
  }
};

/// The state that gives entry (row, column) of [A | b].
constexpr std::uint64_t state_at(Index n, Index row, Index column) {
  return Jump::by(static_cast<std::uint64_t>(1 + row + column * n))(100);
}

constexpr double value_of(std::uint64_t state) {
  // The halves are exact, so their sum is the state rounded once. That is what converting all 64
  // bits gives, without the unpredictable branch that it compiles to on x86.
  const double rounded =
      static_cast<std::uint32_t>(state >> 32) * 0x1p32 + static_cast<std::uint32_t>(state);
  return 0.5 - rounded * 0x1p-64;
}

}  // namespace yoke::hpl

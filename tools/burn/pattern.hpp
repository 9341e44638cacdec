#pragma once

#include <cstdint>

#include "core/arithmetic.hpp"
#include "core/split_mix.hpp"

namespace yoke::burn {

using Word = std::uint64_t;

/// Bits that look random, for any position: SplitMix64's output function.
constexpr Word scramble(Word position) {
  return split_mix(0, position);
}

/// From -1 to 1, with all 53 bits random. Zeros and small integers would switch few transistors.
constexpr double dense_random(Word stream, Index position) {
  return static_cast<double>(static_cast<std::int64_t>(scramble((stream << 48) + position))) *
         0x1p-63;
}

/// What pass `pass` over the memory writes in word `address`. Each odd pass is the complement of
/// the one before, so every bit is read as 0 and as 1. kernels.cl has the same function.
constexpr Word pattern(Index pass, Index address) {
  const auto pair = static_cast<Word>(pass / 2);
  const auto at = static_cast<Word>(address);
  const Word complement = pass % 2 == 0 ? 0 : ~Word{0};
  switch (pair % 4) {
    case 0:
      return complement ^ scramble((pair << 44) + at);
    case 1:
      return complement ^ at;
    case 2:
      return complement ^ Word{0x5555'5555'5555'5555} << at % 2;
    default:
      return complement ^ Word{1} << (at + pair / 4) % 64;
  }
}

constexpr const char* pattern_name(Index pass) {
  constexpr const char* names[] = {"random", "own address", "checkerboard", "walking bit"};
  return names[pass / 2 % 4];
}

}  // namespace yoke::burn

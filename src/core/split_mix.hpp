#pragma once

#include <cstdint>

#include "core/host_and_device.hpp"

namespace yoke {

/// Number k, counted from 0, of Steele, Lea and Flood's SplitMix64 sequence from `seed`.
YOKE_HOST_DEVICE constexpr std::uint64_t split_mix(std::uint64_t seed, std::uint64_t k) {
  std::uint64_t bits = seed + (k + 1) * 0x9e37'79b9'7f4a'7c15;
  bits = (bits ^ bits >> 30) * 0xbf58'476d'1ce4'e5b9;
  bits = (bits ^ bits >> 27) * 0x94d0'49bb'1331'11eb;
  return bits ^ bits >> 31;
}

}  // namespace yoke

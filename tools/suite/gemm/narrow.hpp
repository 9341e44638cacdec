#pragma once

#include <bit>
#include <cstdint>

namespace yoke::suite::gemm {

// The bits of an integer that the format holds exactly.

constexpr std::uint16_t as_bf16(int value) {
  return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16);
}

/// Its exponent's bias is 112 less than a float's, and it has 13 bits less of fraction.
constexpr std::uint16_t as_fp16(int value) {
  if (value == 0) return 0;
  const auto magnitude =
      std::bit_cast<std::uint32_t>(static_cast<float>(value < 0 ? -value : value));
  return static_cast<std::uint16_t>((value < 0 ? 0x8000 : 0) | (magnitude - (112 << 23)) >> 13);
}

}  // namespace yoke::suite::gemm

#pragma once

// Messages that need no barrier and no fence, between the blocks of a kernel or with the host. Each
// 8-byte word, which memory delivers whole, holds 4 bytes of data and the number of its message, so
// a reader polls the data itself.

#include <cstdint>

namespace yoke::lu::cuda {

/// 64 bits of data in two such words.
struct alignas(16) StampedValue {
  std::uint64_t words[2];

  static constexpr StampedValue of(std::uint64_t data, std::uint32_t message) {
    const std::uint64_t stamp = std::uint64_t{message} << 32;
    return {{stamp | (data & 0xffffffff), stamp | data >> 32}};
  }

  [[nodiscard]] constexpr bool is(std::uint32_t message) const {
    return words[0] >> 32 == message && words[1] >> 32 == message;
  }
  [[nodiscard]] constexpr std::uint64_t data() const {
    return words[1] << 32 | (words[0] & 0xffffffff);
  }
};

/// A row of a strip, and its number.
struct StampedRow {
  static constexpr int width = 32;

  StampedValue entries[width];
  StampedValue row;
};

/// Pinned memory through which a shared strip's kernel has the host elect each pivot. Its messages
/// are numbered by their step. Rows count from the strip's diagonal.
struct ElectionMailbox {
  static constexpr int no_row = INT32_MAX;

  StampedRow nominee;              ///< from the kernel; after the last step, an empty one
  StampedValue gave_up;            ///< from the kernel, which has waited too long and ends
  alignas(128) StampedRow winner;  ///< from the host, with the row to interchange
};

}  // namespace yoke::lu::cuda

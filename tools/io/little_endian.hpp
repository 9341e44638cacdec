#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace yoke::io {

/// The number that up to 8 bytes hold, lowest first.
constexpr std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (; !bytes.empty(); bytes.remove_suffix(1)) {
    value = value << 8 | static_cast<unsigned char>(bytes.back());
  }
  return value;
}

/// Appends the lowest `width` bytes of `value`, lowest first.
inline void append_little_endian(std::string& out, int width, std::uint64_t value) {
  for (; width > 0; --width, value >>= 8) out += static_cast<char>(value & 0xff);
}

}  // namespace yoke::io

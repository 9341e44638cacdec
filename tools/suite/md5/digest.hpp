#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace yoke::suite::md5 {

/// Its 16 bytes, as little-endian words.
using Digest = std::array<std::uint32_t, 4>;

/// A direct implementation of RFC 1321, with no code or table in common with the searches.
Digest digest_of(std::string_view message);

}  // namespace yoke::suite::md5

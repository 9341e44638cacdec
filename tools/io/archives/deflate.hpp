#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "io/input.hpp"

namespace yoke::io {

inline constexpr std::string_view gzip_magic = "\x1f\x8b";

/// The contents of the gzip data in `packed`, which may have several members. Reading them throws
/// InputError if the data is damaged or cut short.
std::unique_ptr<Input> open_gzip(Input& packed, const Job& job);

/// Likewise for a bare deflate stream, as in a zip archive. It has no checksum.
std::unique_ptr<Input> open_deflated(Input& packed, const Job& job);

/// Appends `bytes` to `out` as a bare deflate stream. The result does not depend on the threads.
void append_deflated(std::string& out, std::string_view bytes, const Job& job);

std::string gzip(std::string_view bytes, const Job& job);

/// The CRC-32 of `bytes`, continued from that of the bytes before them.
std::uint32_t checksum(std::string_view bytes, std::uint32_t before = 0);

}  // namespace yoke::io

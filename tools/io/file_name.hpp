#pragma once

// What the name of an output file says of its contents.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace yoke::io {

enum class Compression : std::uint8_t { none, gzip, xz, zstd, bzip2 };

/// By the name's last extension: .gz, .xz, .zst or .bz2.
Compression compression_of(std::string_view file_name);

/// The extension before any of those, in lower case. One that has several spellings gets the
/// commonest, so that ".rsa" is ".rb".
std::string format_extension(std::string_view file_name);

/// Throws InputError if the name is that of a well-known format which is not among those `written`,
/// given as extensions. A name such as "x.out" promises no format.
void require_format(std::string_view file_name, std::span<const std::string_view> written);

}  // namespace yoke::io

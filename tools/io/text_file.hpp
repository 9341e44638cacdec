#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace yoke::io {

inline constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

constexpr bool has_utf16_mark(std::string_view text) {
  return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
}

/// Converts UTF-16 that starts with a byte-order mark. Throws InputError, naming `file`, if it is
/// damaged.
std::string utf16_to_utf8(std::string_view utf16, const std::filesystem::path& file);

/// The whole text of a file or pipe, plain or gzipped. A UTF-8 byte-order mark is dropped, and
/// UTF-16 that has one becomes UTF-8. Line ends and all other bytes are left as they are.
///
/// Throws InputError, naming the file and the cause, if it cannot be read, is damaged, or holds
/// more than `max_bytes` once decompressed.
std::string read_text(const std::filesystem::path& file, std::size_t max_bytes);

}  // namespace yoke::io

#include "io/control_codes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace yoke::io {
namespace {

/// The length of the UTF-8 character that starts `text`; 1 for a byte that starts none.
std::size_t character_length(std::string_view text) {
  const auto ones = [](unsigned char byte) -> std::size_t { return std::countl_one(byte); };
  const std::size_t length = ones(text.front());
  if (length < 2 || length > std::min<std::size_t>(text.size(), 4)) return 1;
  const auto continues = [&](char byte) { return ones(byte) == 1; };
  return std::ranges::all_of(text.substr(1, length - 1), continues) ? length : 1;
}

}  // namespace

std::string without_control_codes(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (true) {
    const auto is_plain = [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\t'; };
    const std::size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
    shown += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return shown;

    // The codes from 0x80 to 0x9f come as they are, or in UTF-8 after 0xc2.
    const std::string_view character = text.substr(0, character_length(text));
    const unsigned code = static_cast<unsigned char>(character.back());
    const bool is_control = code < 0xa0 && (character.size() == 1 || character.front() == '\xc2');
    if (is_control && !text.starts_with("\r\n")) {
      shown += fmt::format("\\u{:04x}", code);
    } else {
      shown += character;
    }
    text.remove_prefix(character.size());
  }
}

}  // namespace yoke::io

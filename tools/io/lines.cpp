#include "io/lines.hpp"

#include <algorithm>
#include <array>

namespace yoke::io {
namespace {

constexpr auto blanks = std::to_array<std::string_view>({
    " ",
    "\t",
    "\v",
    "\f",
    "\xc2\xa0",      // no-break space
    "\xe2\x80\x87",  // figure space
    "\xe2\x80\xaf",  // narrow no-break space
    "\xa0",          // no-break space in Latin-1
});

/// The length of the blank that starts `text`, or 0 if there is none.
std::size_t blank_length(std::string_view text) {
  for (const std::string_view blank : blanks) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

/// Steps over whole UTF-8 characters, whose later bytes could be mistaken for the Latin-1 blank.
std::size_t word_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  std::size_t length = 0;
  while (length < text.size() && blank_length(text.substr(length)) == 0) {
    const bool multibyte = byte(length++) >= 0xc0;
    while (multibyte && length < text.size() && (byte(length) & 0xc0) == 0x80) ++length;
  }
  return length;
}

}  // namespace

std::vector<std::string_view> split_words(std::string_view line) {
  std::vector<std::string_view> words;
  while (!line.empty()) {
    if (const std::size_t length = word_length(line); length > 0) {
      words.push_back(line.substr(0, length));
      line.remove_prefix(length);
    }
    line.remove_prefix(blank_length(line));
  }
  return words;
}

std::vector<Line> split_lines(std::string_view text) {
  std::vector<Line> lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(
        {.number = std::ssize(lines) + 1, .words = split_words(text.substr(0, length))});
    text.remove_prefix(length);
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  return lines;
}

}  // namespace yoke::io

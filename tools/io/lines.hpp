#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::io {

/// A line of a text, as views into that text.
struct Line {
  std::int64_t number = 0;  ///< counted from 1, as an editor shows it
  std::vector<std::string_view> words;

  [[nodiscard]] bool blank() const { return words.empty(); }
};

/// Splits a small text into lines at LF, CRLF or CR, and those into words at blanks. No-break
/// spaces, which text copied from a web page is full of, are blanks too.
std::vector<Line> split_lines(std::string_view text);

/// The words of one such line.
std::vector<std::string_view> split_words(std::string_view line);

}  // namespace yoke::io

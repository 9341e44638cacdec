#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/input.hpp"

namespace yoke::io {

/// Limits the memory used for a file without line ends.
inline constexpr std::size_t max_line_bytes = 1 << 19;

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

/// Removes the first line from `text`, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

/// A text, line by line or in blocks of whole lines. Throws InputError for a line that is too long.
class LineReader {
 public:
  LineReader(Input& input, const Job& job) : input_(input), job_(job) {}

  /// The next line that is not blank, or nothing at the end. The view lasts until the next call.
  std::optional<std::string_view> next();

  /// The number of the line that `next` read last, counted from 1.
  [[nodiscard]] Index number() const { return number_; }

  /// Replaces `block` with about `max_line_bytes` of whole lines, and returns whether there were
  /// any. A line that is too long comes as a block without a line end; the last line is given one.
  /// Lines are not counted, and `next` may not be used afterwards.
  bool next_block(std::string& block);

  [[nodiscard]] Input::Extent remaining() { return input_.remaining(); }

  [[noreturn]] void reject_long_line(Index line) const;

 private:
  Input& input_;
  const Job& job_;
  Index number_ = 0;
  std::string unfinished_;  ///< the start of the line at which the last block was cut
};

}  // namespace yoke::io

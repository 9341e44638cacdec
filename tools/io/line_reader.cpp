#include "io/line_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/units.hpp"

namespace yoke::io {

std::string_view take_line(std::string_view& text) {
  const std::string_view line(
      text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

std::optional<std::string_view> LineReader::next() {
  for (std::size_t wanted = 1;;) {
    const std::string_view ahead = input_.peek(wanted);
    if (ahead.empty()) return std::nullopt;
    std::string_view rest = ahead;
    const std::string_view line = take_line(rest);
    if (line.size() >= max_line_bytes) reject_long_line(number_ + 1);

    // The line, or its CRLF, may go on past what has been read.
    if (rest.empty() && ahead.size() >= wanted) {
      wanted = 2 * ahead.size();
      continue;
    }
    input_.skip(std::ssize(ahead) - std::ssize(rest));
    ++number_;
    if (line.find_first_not_of(" \t") != std::string_view::npos) return line;
    wanted = 1;
  }
}

bool LineReader::next_block(std::string& block) {
  const std::size_t kept = unfinished_.size();
  block.resize(max_line_bytes);
  unfinished_.copy(block.data(), kept);
  unfinished_.clear();
  block.resize(kept + input_.read(std::span(block).subspan(kept)));
  if (block.empty()) return false;

  if (block.size() < max_line_bytes) {
    if (!block.ends_with('\n')) block += '\n';
  } else if (block.ends_with('\r')) {
    if (input_.peek(1).starts_with('\n')) input_.skip(1);
  } else if (const std::size_t cut = block.find_last_of("\r\n"); cut != std::string::npos) {
    unfinished_.assign(block, cut + 1);
    block.resize(cut + 1);
  }
  return true;
}

void LineReader::reject_long_line(Index line) const {
  job_.reject(line,
              fmt::format("the line is longer than the limit of {}", format_bytes(max_line_bytes)));
}

}  // namespace yoke::io

#include "io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "io/text_file.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

/// Whether each byte past ASCII belongs to a sequence of the length that its first byte announces.
bool is_utf8(std::string_view bytes) {
  int owed = 0;
  for (const char byte : bytes) {
    const int ones = std::countl_one(static_cast<unsigned char>(byte));
    if ((ones == 1) != (owed > 0) || ones > 4) return false;
    owed = ones > 1 ? ones - 1 : owed - ones;
  }
  return owed == 0;
}

/// Not by iconv, for the reason given at `io::utf16_to_utf8`.
std::string from_windows_1252(std::string_view bytes) {
  // The characters of the bytes 0x80 to 0x9f. All other bytes are their own code points.
  constexpr std::u16string_view extras =
      u"\u20ac\ufffd\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\ufffd\u017d"
      u"\ufffd\ufffd\u2018\u2019\u201c\u201d\u2022\u2013\u2014\u02dc\u2122\u0161\u203a\u0153\ufffd"
      u"\u017e\u0178";
  std::string utf16 = "\xfe\xff";
  for (const char byte : bytes) {
    const unsigned code = static_cast<unsigned char>(byte);
    const unsigned unit = code / 32 == 4 ? extras[code % 32] : code;
    utf16 += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  }
  return io::utf16_to_utf8(utf16, {});
}

bool could_be_formula(std::string_view cell) {
  if (cell.find_first_of("=+-@\t\r") != 0) return false;
  const bool is_signed = cell.front() == '+' || cell.front() == '-';
  return !is_signed || cell.find_first_not_of("0123456789.,%eE+- ") != std::string_view::npos ||
         cell.find_first_of("+-", 1) < cell.find_first_of("eE");
}

}  // namespace

std::string as_utf8(std::string_view bytes) {
  if (bytes.find('\0') == std::string_view::npos) {
    return is_utf8(bytes) ? std::string(bytes) : from_windows_1252(bytes);
  }
  throw InputError(
      "it is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark; save it as CSV");
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = text.size() + 1; text.size() < before;) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\xc2\xa0"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

bool RecordReader::next(Record& record) {
  while (!rest_.empty()) {
    record.line = line_;
    record.cells.assign(1, take_cell());
    while (rest_.starts_with(delimiter_)) {
      rest_.remove_prefix(1);
      record.cells.push_back(take_cell());
    }
    rest_.remove_prefix(std::min<std::size_t>(rest_.size(), rest_.starts_with("\r\n") ? 2 : 1));
    ++line_;
    if (!std::ranges::all_of(record.cells, &std::string::empty)) return true;
  }
  return false;
}

std::string RecordReader::take_cell() {
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  std::string cell = rest_.starts_with('"') ? take_quotation() : "";
  const std::size_t length =
      std::ranges::find_if(rest_, [&](char c) { return ends_cell(c); }) - rest_.begin();
  cell += rest_.substr(0, length);
  rest_.remove_prefix(length);
  return std::string(trimmed(cell));
}

std::string RecordReader::take_quotation() {
  std::string cell;
  for (;; cell += '"') {
    const std::size_t end = rest_.find('"', 1);
    if (end == std::string_view::npos) {
      throw InputError(fmt::format("line {}: a quotation mark is never closed", line_));
    }
    cell += rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    if (!rest_.starts_with('"')) break;
  }
  // Two stray quotation marks would otherwise hide the rows between them in one cell.
  const std::string_view after = rest_.substr(0, rest_.find_first_not_of(' ') + 1);
  const bool is_followed = !after.empty() && !ends_cell(after.back());
  if (is_followed && cell.find_first_of("\r\n") != std::string::npos) {
    throw InputError(fmt::format("line {}: a quotation mark is not closed in its cell", line_));
  }
  line_ += std::ranges::count(cell, '\n');
  return cell;
}

void append_record(std::string& text, std::span<const std::string> cells, char delimiter) {
  for (const std::string& cell : cells) {
    const bool is_quoted = std::ranges::any_of(
        cell, [&](char c) { return c == delimiter || c == '"' || c == '\r' || c == '\n'; });
    if (is_quoted) text += '"';
    if (could_be_formula(cell)) text += '\'';
    for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
    if (is_quoted) text += '"';
    text += &cell == &cells.back() ? '\n' : delimiter;
  }
}

}  // namespace yoke::io

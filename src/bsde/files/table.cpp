#include "bsde/files/table.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

std::optional<std::string> converted(std::string_view bytes, const char* encoding, int growth) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string text(growth * bytes.size(), '\0');
  char* from = const_cast<char*>(bytes.data());  // iconv does not write there
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread != 0) return std::nullopt;
  text.resize(text.size() - room);
  return text;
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
    if (auto text = converted(bytes, "UTF-8", 1)) return *std::move(text);
    if (auto text = converted(bytes, "WINDOWS-1252", 3)) return *std::move(text);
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
  const auto ends_cell = [&](char c) { return c == delimiter_ || c == '\r' || c == '\n'; };
  const std::size_t length = std::ranges::find_if(rest_, ends_cell) - rest_.begin();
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

}  // namespace yoke::bsde

#include "io/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/numbers.hpp"
#include "io/control_codes.hpp"

namespace yoke::io {
namespace {

struct RecordBounds {
  Index records = 1;
  Index cells = 1;
};

RecordBounds bounds_of(std::string_view text, char delimiter) {
  const char second_delimiter = delimiter == blanks_delimiter ? '\t' : delimiter;
  RecordBounds bounds;
  // Sums in single bytes vectorize best.
  constexpr std::size_t run = 240;
  for (; !text.empty(); text.remove_prefix(std::min(run, text.size()))) {
    std::uint8_t line_ends = 0;
    std::uint8_t delimiters = 0;
    for (const char c : text.substr(0, run)) {
      line_ends += static_cast<std::uint8_t>(int{c == '\n'} | int{c == '\r'});
      delimiters += static_cast<std::uint8_t>(int{c == delimiter} | int{c == second_delimiter});
    }
    bounds.records += line_ends;
    bounds.cells += line_ends + delimiters;
  }
  return bounds;
}

/// A signed number is no formula, but "-E2" and "-1+2" are.
bool could_be_formula(std::string_view cell) {
  const char first = cell.empty() ? ' ' : cell.front();
  if (first != '+' && first != '-') return first == '=' || first == '@' || first == '\t';
  const std::size_t end = cell.find_first_not_of("0123456789.,% ", 1);
  if (end == std::string_view::npos) return false;
  const bool has_exponent = is_digit(cell[end - 1]) && (cell[end] == 'e' || cell[end] == 'E');
  return !has_exponent || !parse_integer(cell.substr(end + 1));
}

/// The bytes that a cell cannot hold without a closer look. This has no branch, and vectorizes.
Index count_special(std::string_view text, char delimiter) {
  std::uint32_t count = 0;
  for (const char c : text) {
    count += int{c < ' '} | int{c > '~'} | int{c == '"'} | int{c == delimiter};
  }
  return count;
}

/// The text of the first `count` cells if they can be written as they stand, or else nothing.
std::string_view verbatim_cells(const Record& record, Index count, char delimiter) {
  if (count == 0 || count > record.size()) return {};
  const char* const begin = record[0].data();
  const char* end = begin;
  for (Index k = 0; k < count; ++k) {
    const std::string_view cell = record[k];
    if (k > 0 && (*end != delimiter || cell.data() != end + 1)) return {};
    if (could_be_formula(cell)) return {};
    end = cell.data() + cell.size();
  }
  return count_special({begin, end}, delimiter) == count - 1 ? std::string_view(begin, end) : "";
}

}  // namespace

/// Relies on the zero byte that ends a `std::string`.
class Records::Splitter {
 public:
  Splitter(Records& records, Index line)
      : records_(records), text_(records.text_.data()), at_(text_), line_(line) {
    for (const char end : {'\0', '\r', '\n', records.delimiter_, is_aligned() ? '\t' : '\0'}) {
      ends_cell_[static_cast<unsigned char>(end)] = true;
    }
  }

  void split() {
    while (*at_ != '\0') take_record();
    if (at_ != text_ + records_.text_.size()) fail("a zero byte, so this is not text");
  }

 private:
  [[nodiscard]] bool is_aligned() const { return records_.delimiter_ == blanks_delimiter; }
  [[nodiscard]] bool ends_cell(char c) const { return ends_cell_[static_cast<unsigned char>(c)]; }
  static bool ends_record(char c) { return c == '\n' || c == '\r' || c == '\0'; }

  [[nodiscard]] std::string_view rest() const {
    return std::string_view(records_.text_).substr(at_ - text_);
  }

  void skip_blanks() {
    while (*at_ == ' ' || (*at_ == '\t' && records_.delimiter_ != '\t')) ++at_;
  }

  void take_record() {
    Array<Record::Cell>& cells = records_.cells_;
    skip_blanks();
    Entry entry{.first_cell = static_cast<std::uint32_t>(cells.size()),
                .line = static_cast<std::uint32_t>(line_),
                .is_comment = *at_ == '#' && !is_spreadsheet_error(rest())};
    const bool starts_quoted = *at_ == '"';
    is_prose_ = rest().starts_with("# ");
    bool is_filled = take_cell();
    while (take_delimiter()) is_filled = take_cell() || is_filled;
    if (*at_ != '\0') at_ += rest().starts_with("\r\n") ? 2 : 1;
    ++line_;

    entry.cells = static_cast<std::uint32_t>(cells.size()) - entry.first_cell;
    if (records_.fault_.empty() && (is_filled || (starts_quoted && entry.cells == 1))) {
      records_.entries_.push_back(entry);
    } else {
      cells.resize(entry.first_cell);
    }
  }

  bool take_delimiter() {
    if (ends_record(*at_)) return false;
    ++at_;
    skip_blanks();
    return !is_aligned() || !ends_record(*at_);
  }

  /// Returns whether the cell has anything in it.
  bool take_cell() {
    const char* const begin = at_;
    const char* const end = *at_ == '"' && !is_prose_ ? take_quoted() : take_plain();
    const std::string_view cell = trimmed({begin, end});
    records_.cells_.push_back(Record::Cell{static_cast<std::uint32_t>(cell.data() - text_),
                                           static_cast<std::uint32_t>(cell.size())});
    return !cell.empty();
  }

  char* take_plain() {
    char* end = at_;
    while (!ends_cell(*end)) ++end;
    return at_ = end;
  }

  /// Moves the cell's contents to where it starts, and returns their end.
  char* take_quoted() {
    char* const begin = at_++;
    char* end = begin;
    while (*at_ != '"' || at_[1] == '"') {
      if (*at_ == '\0') {
        fail("a quotation mark is never closed");
        return begin;
      }
      *end++ = *at_;
      at_ += *at_ == '"' ? 2 : 1;
    }
    ++at_;
    const std::string_view contents(begin, end);
    const char* const after = at_;
    const std::string_view tail(after, take_plain());
    // Two stray quotation marks would otherwise hide the rows between them in one cell.
    if (contents.find_first_of("\r\n") != std::string_view::npos && !trimmed(tail).empty()) {
      fail("a quotation mark is not closed in its cell");
    }
    line_ += std::ranges::count(contents, '\n');
    return std::ranges::copy(tail, end).out;
  }

  void fail(std::string_view cause) {
    records_.fault_ = fmt::format("line {}: {}", line_, cause);
    at_ = text_ + records_.text_.size();
  }

  Records& records_;
  char* text_;
  char* at_;
  Index line_;
  bool is_prose_ = false;  ///< in a comment, where a quotation mark is only a character
  std::array<bool, 256> ends_cell_{};
};

Index Record::filled_size() const {
  Index filled = size();
  while (filled > 0 && cells_[filled - 1].size == 0) --filled;
  return filled;
}

std::string_view Record::label() const {
  const auto filled = std::ranges::find_if(cells_, [](Cell cell) { return cell.size > 0; });
  return (*this)[filled - cells_.begin()];
}

Records::Records(std::string text, char delimiter, Index first_line)
    : text_(std::move(text)), delimiter_(delimiter) {
  const RecordBounds bounds = bounds_of(text_, delimiter);
  cells_.reserve(bounds.cells);
  entries_.reserve(bounds.records);
  Splitter(*this, first_line).split();
}

double Records::bytes_to_split(std::string_view text, char delimiter) {
  const RecordBounds bounds = bounds_of(text, delimiter);
  return real_product(bounds.cells, sizeof(Record::Cell)) +
         real_product(bounds.records, sizeof(Entry));
}

std::string_view trimmed(std::string_view text) {
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  while (!text.empty() && !(is_visible(text.front()) && is_visible(text.back()))) {
    const std::size_t before = text.size();
    for (const std::string_view blank : {" ", "\t", "\u00a0"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
    if (text.size() == before) break;
  }
  return text;
}

bool is_spreadsheet_error(std::string_view text) {
  constexpr std::array errors{"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",  "#NAME?",
                              "#NUM!", "#NULL!",  "#SPILL!", "#CALC!", "#ERROR!"};
  return std::ranges::any_of(errors, [&](const char* error) { return text.starts_with(error); });
}

std::string quoted_cell(std::string_view cell) {
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

void append_cell(std::string& text, std::string_view cell, char delimiter) {
  const bool is_formula = could_be_formula(cell);
  if (!is_formula && count_special(cell, delimiter) == 0) {
    text += cell;
    return;
  }
  const std::string shown = (is_formula ? "'" : "") + without_control_codes(cell);
  const bool needs_quotes = shown.find_first_of({delimiter, '"', '\t', '\n'}) != std::string::npos;
  text += needs_quotes ? quoted_cell(shown) : shown;
}

void append_cells(std::string& text, const Record& record, Index count, char delimiter) {
  if (const std::string_view all = verbatim_cells(record, count, delimiter); !all.empty()) {
    (text += all) += delimiter;
    return;
  }
  for (Index k = 0; k < count; ++k) {
    append_cell(text, record[k], delimiter);
    text += delimiter;
  }
}

void append_record(std::string& text, std::span<const std::string> cells, char delimiter) {
  for (const std::string& cell : cells) {
    append_cell(text, cell, delimiter);
    text += &cell == &cells.back() ? '\n' : delimiter;
  }
}

}  // namespace yoke::io

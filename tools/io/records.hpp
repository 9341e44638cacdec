#pragma once

// Delimited text as records of cells: RFC 4180, with any line ends, and any delimiter.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/array.hpp"

namespace yoke::io {

/// As a delimiter, it stands for any run of spaces and tabs.
inline constexpr char blanks_delimiter = ' ';

/// Places in a text are kept in 32 bits.
inline constexpr double max_records_bytes = 4e9;

/// A view of one line of `Records`, or of several if a quoted cell spans them.
class Record {
 public:
  struct Cell {
    std::uint32_t begin;
    std::uint32_t size;
  };

  Record(const char* text, std::span<const Cell> cells, Index line, bool is_comment)
      : text_(text), cells_(cells), line_(line), is_comment_(is_comment) {}

  /// On which it starts, counted from 1.
  [[nodiscard]] Index line() const { return line_; }
  /// Whether it starts with a # that is neither quoted nor part of a spreadsheet's error.
  [[nodiscard]] bool is_comment() const { return is_comment_; }
  [[nodiscard]] Index size() const { return std::ssize(cells_); }
  /// The size without the empty cells at the end.
  [[nodiscard]] Index filled_size() const;
  /// The first cell that is not empty.
  [[nodiscard]] std::string_view label() const;

  /// Without its quotes and the blanks around it; empty beyond the last.
  std::string_view operator[](Index k) const {
    return k < size() ? std::string_view(text_ + cells_[k].begin, cells_[k].size) : "";
  }

 private:
  const char* text_;
  std::span<const Cell> cells_;
  Index line_;
  bool is_comment_;
};

/// The records of a text that are not empty. A lone "" is one: a missing value.
class Records {
 public:
  /// `text` has at most `max_records_bytes`.
  Records(std::string text, char delimiter, Index first_line = 1);

  /// The most memory that splitting `text` takes.
  static double bytes_to_split(std::string_view text, char delimiter);

  /// Why the text could be split only so far, with the line; empty if all of it was.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] Index size() const { return std::ssize(entries_); }
  [[nodiscard]] Index text_bytes() const { return std::ssize(text_); }
  Record operator[](Index k) const { return view(entries_[k]); }

  template <class Predicate>
  void erase_if(Predicate is_unwanted) {
    std::erase_if(entries_, [&](const Entry& entry) { return is_unwanted(view(entry)); });
  }

 private:
  class Splitter;
  struct Entry {
    std::uint32_t first_cell;
    std::uint32_t cells;
    std::uint32_t line;
    bool is_comment;
  };

  [[nodiscard]] Record view(const Entry& entry) const {
    return {text_.data(),
            {cells_.data() + entry.first_cell, entry.cells},
            entry.line,
            entry.is_comment};
  }

  std::string text_;  ///< in which quoted cells have been unquoted
  char delimiter_;
  Array<Record::Cell> cells_;
  Array<Entry> entries_;
  std::string fault_;
};

/// `text` without blanks at its ends.
std::string_view trimmed(std::string_view text);

/// Whether it starts with what a spreadsheet writes for a failed formula, such as #N/A.
bool is_spreadsheet_error(std::string_view text);

/// `cell` in quotation marks, so that it reads back as it is.
std::string quoted_cell(std::string_view cell);

/// Appends a cell, without a delimiter, so that it stays text: one that a spreadsheet would run as
/// a formula gets an apostrophe in front, and control codes are spelled out.
void append_cell(std::string& text, std::string_view cell, char delimiter);

/// Appends the first `count` cells of `record` likewise, each followed by the delimiter.
void append_cells(std::string& text, const Record& record, Index count, char delimiter);

/// Appends a line of such cells.
void append_record(std::string& text, std::span<const std::string> cells, char delimiter);

}  // namespace yoke::io

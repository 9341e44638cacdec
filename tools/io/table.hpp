#pragma once

// Tables as spreadsheets save them.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/arithmetic.hpp"

namespace yoke::io {

struct Record {
  Index line = 0;  ///< on which it starts, counted from 1
  std::vector<std::string> cells;
};

/// `bytes` if they are UTF-8, and otherwise converted from Windows-1252. Throws `InputError` if
/// they are not text.
std::string as_utf8(std::string_view bytes);

/// Reads the records of RFC 4180, with any line ends, and without blanks around cells.
class RecordReader {
 public:
  RecordReader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  /// Reads the next record that is not empty, if there is one. Throws `InputError` for a quotation
  /// that never ends.
  bool next(Record& record);

 private:
  [[nodiscard]] bool ends_cell(char c) const { return c == delimiter_ || c == '\r' || c == '\n'; }
  std::string take_cell();
  std::string take_quotation();

  std::string_view rest_;
  char delimiter_;
  Index line_ = 1;
};

/// `text` without blanks at its ends.
std::string_view trimmed(std::string_view text);

/// Appends a line. A cell that a spreadsheet would run as a formula gets an apostrophe in front.
void append_record(std::string& text, std::span<const std::string> cells, char delimiter);

}  // namespace yoke::io

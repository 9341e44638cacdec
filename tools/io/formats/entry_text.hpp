#pragma once

// What .tns and Matrix Market share: a line for each entry, with its coordinates and then its
// value.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/entry_list.hpp"
#include "io/line_reader.hpp"

namespace yoke::io {

/// Replaces `fields` with those that the line has before the mark of a `comment`.
void split_fields(std::string_view line, char comment, std::vector<std::string_view>& fields);

/// The same for the next line that has any. Returns false at the end. The views last until the next
/// call.
bool next_fields(LineReader& lines, char comment, std::vector<std::string_view>& fields);

/// An integer from 0 to 2^63 - 1, which may be written as "3.0" or "3e0".
std::optional<Index> parse_index(std::string_view word);

/// Appends values to a list of 64-bit integers, doubles or pairs of doubles. Integers become
/// unsigned if one is 2^63 or more. Throws InputError rather than change the value of an integer.
class ValueParser {
 public:
  /// Unless the list's type `is_declared` by the file, its integers turn into doubles at the first
  /// value that is not one.
  ValueParser(EntryList& list, bool is_declared, const Job& job)
      : list_(list), is_declared_(is_declared), job_(job) {}

  /// A value, or one part of a complex one.
  void append(std::string_view word, Index line);

  /// The values of `PlainEntries`, if the list's type can stay as it is. Returns whether it could.
  bool append_all(std::span<const double> values, bool are_integers);

 private:
  bool append_integer(std::string_view word, Index line);
  void append_real(std::string_view word, Index line);
  void turn_into_reals();
  [[noreturn]] void reject_rounding(Index line) const;

  EntryList& list_;
  bool is_declared_;
  const Job& job_;
  bool has_negative_ = false;
  std::optional<Index> beyond_double_;  ///< the first line whose integer is inexact as a double
};

/// Appends the lines, counted from 1. Every number round-trips, and a real stays a real.
void append_entry_lines(std::string& text, const EntryList& list, const Job& job);

}  // namespace yoke::io

#pragma once

// What .tns and Matrix Market share: a line for each entry, with its coordinates and then its
// value.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/formats/entry_values.hpp"
#include "io/line_reader.hpp"

namespace yoke::io {

/// Replaces `fields` with those that the line has before the mark of a `comment`.
void split_fields(std::string_view line, char comment, std::vector<std::string_view>& fields);

struct EntrySyntax {
  char comment = '#';
  ValueRule values = ValueRule::inferred;
  bool is_bounded = false;       ///< coordinates must be from 1 to the list's shape
  std::optional<Index> entries;  ///< as the header declares
  Index header_line = 0;
};

/// Where a mode has its first 0 and its greatest coordinate, as they are written.
struct Extremes {
  std::optional<Index> zero_line;
  Index greatest = -1;
  Index greatest_line = 0;
};

/// Appends entries to a list, with 1 taken off each coordinate. Throws InputError, with the line.
///
/// Blocks of text that hold only plain entries are parsed in parallel. Any other block is parsed
/// field by field, in order, so that lenient parsing and error handling exist in one place.
class EntryTextReader {
 public:
  EntryTextReader(EntryList& list, const EntrySyntax& syntax, const Job& job);

  void add(std::span<const std::string_view> fields, Index line);

  /// Adds the rest of `lines`, and checks their count.
  void read(LineReader& lines);

  /// For each mode, unless the syntax is bounded.
  [[nodiscard]] const std::vector<Extremes>& extremes() const { return extremes_; }

 private:
  struct Block;

  bool add_plain(const Block& block, Index first_line);
  void add_coordinate(int mode, std::string_view word, Index line);
  void note(int mode, Index coordinate, Index line);
  void make_room(Index more);

  EntryList& list_;
  EntrySyntax syntax_;
  const Job& job_;
  ValueParser values_;
  std::vector<Extremes> extremes_;
  Index count_ = 0;
};

/// Appends the lines, counted from 1. Every number round-trips, and a real stays a real.
void append_entry_lines(std::string& text, const EntryList& list, const Job& job);

}  // namespace yoke::io

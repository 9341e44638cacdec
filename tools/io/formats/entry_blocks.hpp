#pragma once

// Blocks of text that hold only plain entries are parsed in parallel. Any other block is parsed
// field by field, in order, so that lenient parsing and error handling exist in one place.

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "io/line_reader.hpp"

namespace yoke::io {

/// Entries on consecutive lines. Their coordinates are up to 18 digits; their values are finite,
/// and any that are written as integers are exact as doubles.
struct PlainEntries {
  std::vector<std::vector<Index>> coordinates;  ///< for each mode, as written
  std::vector<Index> least;                     ///< for each mode
  std::vector<Index> greatest;
  std::vector<double> values;
  bool has_only_integers = true;

  [[nodiscard]] Index size() const { return std::ssize(coordinates[0]); }
};

struct EntrySyntax {
  int order = 1;
  Index values = 1;  ///< numbers after the coordinates
  char comment = '#';
};

/// Gets the entries in the order of the text, from one thread at a time.
struct EntrySink {
  /// May return false without changing anything; the same lines are then passed as fields.
  std::function<bool(const PlainEntries& entries, Index first_line)> take_plain;
  std::function<void(std::span<const std::string_view> fields, Index line)> take_fields;
};

/// Reads the rest of `lines`, and returns the number of the last.
Index read_entry_blocks(LineReader& lines, const EntrySyntax& syntax, const EntrySink& sink,
                        const Job& job);

}  // namespace yoke::io

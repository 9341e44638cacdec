#pragma once

// Where the numbers stand in a table, under its titles, metadata, names and units.

#include "io/table.hpp"

namespace yoke::io {

struct NumberLayout {
  Records rows;                 ///< one or more, with no header, comment or total among them
  std::vector<Header> headers;  ///< those with a cell for each column, from the nearest upward
};

/// With `has_several_columns`, the user has said so, and "1,5" is two numbers. Throws InputError
/// for a line that may or may not be a row, and MemoryError.
NumberLayout find_numbers(std::string text, const TableOptions& options, bool has_several_columns,
                          const Job& job);

}  // namespace yoke::io

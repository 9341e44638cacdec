#pragma once

// Tables as people save them: what books, signals and right-hand sides have in common.
// docs/tables.md describes it.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/job.hpp"
#include "io/records.hpp"

namespace yoke::io {

/// What the user says of a table. The rest is found from its contents.
struct TableOptions {
  char delimiter = 0;
  char decimal_mark = 0;
  std::optional<Index> skip_rows;  ///< lines at the top that are not read at all
};

/// The lines at the top, besides comments, from which a table's form is found.
inline constexpr Index sampled_lines = 1000;

/// The records of those lines.
Records sample_table(std::string_view text, char delimiter, const TableOptions& options);

/// The delimiter under which the sample has the most numbers and known names of columns.
char find_delimiter(std::string_view text, const TableOptions& options,
                    const std::function<bool(std::string_view)>& is_known_name = {});

/// All the records. Throws InputError and MemoryError.
Records split_table(std::string text, char delimiter, const TableOptions& options, const Job& job);

/// A row of names or units above a table's rows.
using Header = std::vector<std::string>;

/// The cells up to the last that is filled, and without the # of a comment.
Header header_of(const Record& record, char delimiter);

/// "rate" and "%", for "rate (%)" or "rate [%]".
struct Heading {
  std::string_view name;
  std::string_view unit;
};
Heading split_heading(std::string_view cell);

/// Whether `record` says the same as `header`, as where two files were joined.
bool repeats(const Record& record, const Header& header);

/// Whether it is like "Total", "Sum" or "Grand total:".
bool is_total_label(std::string_view cell);

/// The decimal mark that the user gave or that these columns show, or else '.' if the delimiter is
/// a comma. Otherwise 0.
char find_decimal_mark(const Records& rows, std::span<const Index> columns,
                       const TableOptions& options);

}  // namespace yoke::io

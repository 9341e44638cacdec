#include "io/formats/number_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/formats/number_cells.hpp"

namespace yoke::io {
namespace {

constexpr Index max_headers = 8;

bool has_digit(std::string_view cell) {
  return std::ranges::any_of(cell, is_digit);
}

/// Whether lines like "1,5" are one number each, and not two.
bool is_one_column_with_commas(std::string_view text, const TableOptions& options, const Job& job) {
  if (options.decimal_mark == '.') return false;
  const Records lines = sample_table(text, ';', options);
  std::string_view heading;
  std::optional<Record> example;
  bool is_evident = options.decimal_mark == ',';
  for (Index k = 0; k < lines.size(); ++k) {
    const std::string_view line = lines[k][0];
    if (lines[k].is_comment() || kind_of(line) == CellKind::word) {
      if (!example) heading = line;
      continue;
    }
    const std::size_t comma = line.find(',');
    if (comma == std::string_view::npos) continue;
    if (comma != line.rfind(',') || line.find('.') != std::string_view::npos) return false;
    if (comma + 1 == line.size() || kind_of(line) != CellKind::number) return false;
    if (!example) example = lines[k];
    // No whole number starts with a 0.
    is_evident = is_evident || (line[comma + 1] == '0' && has_digit(line.substr(comma + 2, 1)));
  }
  if (!example) return false;
  if (!heading.empty() && options.decimal_mark == 0) {
    return heading.find(',') == std::string_view::npos;
  }
  if (is_evident) return true;
  job.reject(example->line(),
             quote((*example)[0]) +
                 " may be one number or two; say --decimal comma, or --delimiter comma");
}

bool has_number(const Record& record) {
  for (Index k = 0; k < record.size() && !record.is_comment(); ++k) {
    if (kind_of(record[k]) == CellKind::number) return true;
  }
  return false;
}

/// The last record with a number, and if possible with no word before it, as metadata has.
Record typical_row(const Records& records, const Job& job) {
  std::optional<Record> labelled;
  for (Index k = records.size() - 1; k >= 0; --k) {
    if (labelled && labelled->line() - records[k].line() > sampled_lines) break;
    if (!has_number(records[k])) continue;
    if (kind_of(records[k].label()) != CellKind::word) return records[k];
    if (!labelled) labelled = records[k];
  }
  if (!labelled) job.reject("it has no numbers");
  return *labelled;
}

/// Whether the cells from `first` on are 0, 1, 2..., which is how pandas names columns.
bool counts_columns(const Record& record, Index first) {
  for (Index k = first; k < record.size(); ++k) {
    if (record[k] != std::to_string(k - first)) return false;
  }
  return first < record.size();
}

/// What a record has in the columns where the typical row has figures.
struct Likeness {
  CellKind leading = CellKind::empty;  ///< the first cell that is neither empty nor a dash
  Index numbers = 0;
  Index dashes = 0;
};

Likeness likeness_of(const Record& record, std::span<const Index> figure_columns) {
  Likeness likeness;
  for (const Index column : figure_columns) {
    if (column >= record.size()) break;
    const CellKind kind = kind_of(record[column]);
    if (kind == CellKind::number) ++likeness.numbers;
    if (record[column] == "-") {
      ++likeness.dashes;
    } else if (likeness.leading == CellKind::empty) {
      likeness.leading = kind;
    }
  }
  return likeness;
}

struct FirstRow {
  Index place = 0;
  /// Whether the record above it has a word and numbers. That is metadata if there is more of it,
  /// but alone under a header it may as well be a row that is mistyped.
  bool follows_doubtful_line = false;
};

/// The first row comes after the last heading that stands above all the numbers. A heading starts
/// with a word where the typical row has figures.
FirstRow find_first_row(const Records& records, const Record& typical) {
  std::vector<Index> figure_columns;
  for (Index c = 0; c < typical.size(); ++c) {
    if (kind_of(typical[c]) >= CellKind::figure) figure_columns.push_back(c);
  }
  const Index width = typical.filled_size();
  FirstRow first;
  bool has_heading = false;
  bool has_metadata = false;
  for (Index k = 0; k < records.size(); ++k) {
    const Record record = records[k];
    if (record.is_comment()) continue;
    const auto [leading, numbers, dashes] = likeness_of(record, figure_columns);
    const bool is_from_pandas = counts_columns(record, 1);
    const bool is_heading =
        leading == CellKind::word || (is_from_pandas && record[0].empty() && !typical[0].empty());
    if (numbers > 0 && !is_heading) break;
    const bool is_title = !has_heading && kind_of(record.label()) == CellKind::word;
    const bool has_no_units = has_heading && dashes > 1;
    if (is_heading || (leading == CellKind::empty && (is_title || has_no_units))) {
      const bool is_like_row = numbers > 0 && numbers + 1 == std::ssize(figure_columns);
      first = {k + 1, is_like_row && !is_from_pandas && !has_metadata &&
                          (has_heading || has_digit(record.label()))};
    }
    has_heading = has_heading || (is_heading && record.filled_size() >= width);
    has_metadata = has_metadata || numbers > 0;
  }
  for (; records[first.place].is_comment(); ++first.place) first.follows_doubtful_line = false;
  return first;
}

std::vector<Header> headers_above(const Records& records, Index first, const Record& typical) {
  std::vector<Header> headers;
  const bool is_aligned = records.delimiter() == blanks_delimiter;
  for (Index k = first - 1; k >= std::max<Index>(first - max_headers, 0); --k) {
    Header header = header_of(records[k], records.delimiter());
    const Index excess = std::ssize(header) - typical.filled_size();
    if (excess == 0 || (excess > 0 && !is_aligned)) headers.push_back(std::move(header));
  }
  return headers;
}

/// Whether all its numbers are written without a fraction or an exponent.
bool has_only_integers(const Record& record) {
  for (Index k = 0; k < record.size(); ++k) {
    if (!parse_integer(record[k]) && kind_of(record[k]) == CellKind::number) return false;
  }
  return true;
}

/// Whether a first row of whole numbers, above rows that all have fractions, counts those rows or
/// numbers the columns.
bool may_be_size_or_names(const Records& rows) {
  const Record first = rows[0];
  if (rows.size() < 3 || !has_only_integers(first)) return false;
  bool is_from_python = false;  // which would have written a sample of 0 as "0.0"
  for (Index k = 1; k < std::min(rows.size(), sampled_lines); ++k) {
    if (has_only_integers(rows[k])) return false;
    is_from_python = is_from_python || rows[k][0].ends_with(".0") || rows[k][0].size() > 17;
  }
  for (Index k = 0; k < first.size(); ++k) {
    if (parse_integer(first[k]) == rows.size() - 1) return true;
  }
  const Index labels = kind_of(first[0]) == CellKind::number ? 0 : 1;
  return counts_columns(first, labels) && (first.size() > 1 || is_from_python);
}

/// The first row is in doubt if it is like a size or like names, or is not labelled as the rest.
void refuse_doubtful_start(const NumberLayout& layout, const Record& typical, const Job& job) {
  const Record first = layout.rows[0];
  const bool is_headed = !layout.headers.empty();
  const bool lacks_label = has_digit(typical[0]) && !has_digit(first[0]) &&
                           (first[0].empty() ? !is_headed : kind_of(first[0]) == CellKind::word);
  if ((lacks_label && first.size() > 1) || (!is_headed && may_be_size_or_names(layout.rows))) {
    job.reject(first.line(),
               fmt::format("this may be a row of numbers, or may describe those below; say "
                           "--skip-rows {} to read it, or --skip-rows {} to leave it out",
                           first.line() - 1, first.line()));
  }
}

/// Decimal commas between commas make more cells than there are names.
void refuse_split_numbers(const Record& above, const Record& first, const Job& job) {
  if (above.is_comment() || above.size() < 2 || above.size() >= first.filled_size()) return;
  if (has_number(above) || !has_only_integers(first)) return;
  job.reject(first.line(), fmt::format("found {} columns under {} headings; numbers between commas "
                                       "need a decimal point, and a title needs --skip-rows {}",
                                       first.filled_size(), above.size(), above.line()));
}

}  // namespace

NumberLayout find_numbers(std::string text, const TableOptions& options, bool has_several_columns,
                          const Job& job) {
  char delimiter = find_delimiter(text, options);
  if (delimiter == ',' && options.delimiter == 0 && !has_several_columns &&
      is_one_column_with_commas(text, options, job)) {
    delimiter = ';';
  }
  NumberLayout layout{split_table(std::move(text), delimiter, options, job)};
  Records& rows = layout.rows;
  const Record typical = typical_row(rows, job);
  const auto [first, follows_doubtful_line] = find_first_row(rows, typical);
  if (follows_doubtful_line && !options.skip_rows) {
    job.reject(rows[first - 1].line(),
               fmt::format("this may be metadata, or a row that starts with a mistake; correct it, "
                           "or say --skip-rows {}",
                           rows[first - 1].line()));
  }
  layout.headers = headers_above(rows, first, typical);
  if (first > 0 && delimiter == ',') refuse_split_numbers(rows[first - 1], rows[first], job);

  const Index first_line = rows[first].line();
  const Index last_line = rows[rows.size() - 1].line();
  rows.erase_if([&](const Record& row) {
    const auto is_repeated = [&](const Header& header) { return repeats(row, header); };
    if (row.line() <= first_line || row.is_comment()) return row.line() != first_line;
    return (row.line() == last_line && row.filled_size() > 1 && is_total_label(row.label())) ||
           (std::ranges::any_of(layout.headers, is_repeated) &&
            kind_of(row[0]) != CellKind::number);
  });
  if (!options.skip_rows) refuse_doubtful_start(layout, typical, job);
  return layout;
}

}  // namespace yoke::io

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/pages.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/amount.hpp"
#include "io/formats/number_cells.hpp"
#include "io/formats/number_layout.hpp"
#include "io/formats/number_table.hpp"
#include "io/text_file.hpp"

namespace yoke::io {
namespace {

/// Whether columns `c` and `c + 1` are named like "real" and "imag", or "re2" and "im2".
bool names_pair(const NumberLayout& layout, Index c) {
  const auto stem = [](std::string_view name) {
    return lower_case(name.substr(0, name.find_last_not_of("0123456789") + 1));
  };
  return std::ranges::any_of(layout.headers, [&](const Header& header) {
    if (c + 1 >= std::ssize(header)) return false;
    const std::string real = stem(split_heading(header[c]).name);
    const std::string imaginary = stem(split_heading(header[c + 1]).name);
    return (real == "real" || real == "re") &&
           (imaginary == "imag" || imaginary == "im" || imaginary == "imaginary");
  });
}

Index find_column(const NumberLayout& layout, const std::string& given, const Job& job) {
  if (const std::optional<Index> number = parse_integer(given)) return *number;
  const std::string wanted = lower_case(trimmed(given));
  const auto is_wanted = [&](std::string_view cell) {
    return lower_case(cell) == wanted || lower_case(split_heading(cell).name) == wanted;
  };
  for (const Header& header : layout.headers) {
    const Index count = std::ranges::count_if(header, is_wanted);
    if (count == 1) return std::ranges::find_if(header, is_wanted) - header.begin();
    if (count == 0) continue;
    job.reject(fmt::format("{} columns are named {}; give --column a number, counted from 0", count,
                           quote(given)));
  }
  job.reject(fmt::format("no column is named {}; --column also takes a number, counted from 0",
                         quote(given)));
}

/// Labels, dates and times are left out, and so is the index that pandas and R write first.
std::vector<Index> columns_of_numbers(const NumberLayout& layout) {
  std::vector<bool> has_numbers;
  for (Index r = 0; r < std::min(layout.rows.size(), sampled_lines); ++r) {
    const Record row = layout.rows[r];
    has_numbers.resize(std::max(row.size(), std::ssize(has_numbers)));
    for (Index c = 0; c < row.size(); ++c) {
      if (has_numbers[c]) continue;
      const CellKind kind = kind_of(row[c]);
      has_numbers[c] = kind == CellKind::number || kind == CellKind::missing;
    }
  }
  std::vector<Index> columns;
  for (Index c = 0; c < std::ssize(has_numbers); ++c) {
    if (has_numbers[c]) columns.push_back(c);
  }
  if (columns.empty()) return {0};  // whose first cell will be refused
  const auto starts_unnamed = [](const Header& header) { return header.front().empty(); };
  const bool has_index = columns.size() > 1 && columns.front() == 0 && !layout.headers.empty() &&
                         std::ranges::all_of(layout.headers, starts_unnamed);
  if (has_index) columns.erase(columns.begin());
  return columns;
}

class NumberReader {
 public:
  NumberReader(const NumberLayout& layout, const ColumnOptions& options, bool may_be_infinite,
               const Job& job)
      : layout_(layout),
        rows_(layout.rows),
        options_(options),
        may_be_infinite_(may_be_infinite),
        job_(job) {}

  NumberTable read() {
    options_.columns.empty() ? choose_all_columns() : choose_given_columns();
    check_rows();
    choose_decimal_mark();
    const Index parts = has_complex_cells_ ? 2 : 1;
    const Index step = std::ssize(columns_) * parts;
    job_.require_memory(real_product(rows_.size(), step, sizeof(double)), "its numbers");
    NumberTable table{.rows = rows_.size(),
                      .columns = std::ssize(columns_) / (has_pairs_ ? 2 : 1),
                      .is_complex = has_pairs_ || has_complex_cells_,
                      .values = large_vector<double>(rows_.size() * step, job_.threads()),
                      .delimiter = rows_.delimiter(),
                      .has_names = !layout_.headers.empty() && !has_pairs_,
                      .first_line = rows_[0].line()};
    const Index grain = ceil_div(Index{1} << 15, step);
    for_each_task(ceil_div(table.rows, grain), job_.threads(), [&](Index task, int) {
      job_.poll();
      for (Index r = task * grain; r < std::min((task + 1) * grain, table.rows); ++r) {
        double* next = &table.values[r * step];
        for (const Index column : columns_) {
          const std::complex<double> value = number_at(r, column);
          *next++ = value.real();
          if (has_complex_cells_) *next++ = value.imag();
        }
      }
    });
    return table;
  }

 private:
  /// A column of times or frequencies may stand before named pairs.
  void choose_all_columns() {
    columns_ = columns_of_numbers(layout_);
    const Index before = std::ssize(columns_) % 2;
    has_pairs_ = columns_.size() > 1;
    for (Index k = before; k < std::ssize(columns_); k += 2) {
      has_pairs_ = has_pairs_ && names_pair(layout_, columns_[k]);
    }
    if (has_pairs_) columns_.erase(columns_.begin(), columns_.begin() + before);
    has_pairs_ = has_pairs_ || options_.are_pairs;
    if (has_pairs_ && columns_.size() % 2 != 0) {
      job_.reject(
          fmt::format("{} columns are not pairs of real and imaginary parts", columns_.size()));
    }
  }

  void choose_given_columns() {
    has_pairs_ = options_.are_pairs;
    for (const std::string& given : options_.columns) {
      columns_.push_back(find_column(layout_, given, job_));
      if (has_pairs_) columns_.push_back(columns_.back() + 1);
    }
    const Index width = std::max(rows_[0].size(), rows_[rows_.size() - 1].size());
    for (const Index column : columns_) {
      if (column >= 0 && column < width) continue;
      job_.reject(fmt::format("there is no column {}: they are 0 to {}", column, width - 1));
    }
  }

  /// A row with more or fewer cells than the others may have them in the wrong columns. One with a
  /// word where the others have figures is a note, whatever numbers it has.
  void check_rows() {
    const Record first = rows_[0];
    const Index min_cells =
        std::max(std::min(first.filled_size(), rows_[rows_.size() - 1].filled_size()),
                 std::ranges::max(columns_) + 1);
    const Index max_cells =
        std::max(first.size(), layout_.headers.empty() ? 0 : std::ssize(layout_.headers.front()));
    const bool starts_with_figures = kind_of(first[0]) >= CellKind::figure && columns_[0] != 0;
    for (Index r = 0; r < rows_.size(); ++r) {
      const Record row = rows_[r];
      if (row.size() < min_cells || row.filled_size() > max_cells) reject_ragged(r);
      const std::string_view label = row[0];
      if (starts_with_figures && !label.empty() && !is_digit(label.front()) &&
          kind_of(label) == CellKind::word) {
        job_.reject(row.line(), quote(label) + " starts a note among the rows; put a # before it");
      }
      for (const Index column : columns_) {
        has_complex_cells_ = has_complex_cells_ || (!has_pairs_ && has_imaginary_unit(row[column]));
      }
    }
  }

  [[noreturn]] void reject_ragged(Index r) const {
    Index other = 0;
    while (other + 1 < rows_.size() && rows_[other].size() == rows_[r].size()) ++other;
    const Record upper = rows_[std::min(r, other)];
    const Record lower = rows_[std::max(r, other)];
    job_.reject(lower.line(),
                fmt::format("found {} columns, but line {} has {}; if the numbers start here, say "
                            "--skip-rows {}",
                            lower.size(), upper.line(), upper.size(), lower.line() - 1));
  }

  /// Programs print "1.234" between blanks and tabs, and never set off thousands so.
  void choose_decimal_mark() {
    decimal_mark_ = find_decimal_mark(rows_, columns_, options_.table);
    if (decimal_mark_ != 0 || rows_.delimiter() == ';') return;
    for (Index r = 0; r < rows_.size(); ++r) {
      const auto has_comma = [&](Index c) { return rows_[r][c].find(',') != std::string::npos; };
      if (std::ranges::any_of(columns_, has_comma)) return;
    }
    decimal_mark_ = '.';
  }

  [[nodiscard]] std::complex<double> number_at(Index r, Index column) const {
    const std::string_view cell = rows_[r][column];
    const std::optional<std::complex<double>> value = parse_number(cell, decimal_mark_);
    const bool is_finite = value && std::isfinite(value->real()) && std::isfinite(value->imag());
    const bool fits = !has_pairs_ || !has_imaginary_unit(cell);
    if (value && fits && (is_finite || may_be_infinite_)) return *value;

    const std::string place = fmt::format("line {}, column {}", rows_[r].line(), column);
    const char* const advice =
        options_.columns.empty() && columns_.size() > 1 ? "; --column picks columns" : "";
    if (cell.empty()) job_.reject(fmt::format("{} is empty{}", place, advice));
    if (!value && kind_of(cell) == CellKind::number) {
      job_.reject(fmt::format("{}: {} {}", place, quote(cell), ambiguous_mark));
    }
    const char* const wanted = !fits ? "a real number" : value ? "a finite number" : "a number";
    job_.reject(fmt::format("{}: {} is not {}{}", place, quote(cell), wanted, advice));
  }

  const NumberLayout& layout_;
  const Records& rows_;
  const ColumnOptions& options_;
  bool may_be_infinite_;
  const Job& job_;
  std::vector<Index> columns_;  ///< of the text, so two for a pair
  bool has_pairs_ = false;
  bool has_complex_cells_ = false;
  char decimal_mark_ = 0;
};

}  // namespace

NumberTable read_number_table(Input& bytes, const ColumnOptions& options, bool may_be_infinite,
                              const Job& job) {
  const auto is_past_first = [](const std::string& column) { return parse_integer(column) > 0; };
  const bool has_several = options.are_pairs || std::ranges::any_of(options.columns, is_past_first);
  const NumberLayout layout =
      find_numbers(open_ascii_text(bytes, job)->read_all(job, max_records_bytes), options.table,
                   has_several, job);
  return NumberReader(layout, options, may_be_infinite, job).read();
}

DenseMatrix read_dense_table(Input& bytes, const ColumnOptions& options, const Job& job) {
  const NumberTable table = read_number_table(bytes, options, /*may_be_infinite=*/false, job);
  job.require_memory(real_product(table.values.size(), sizeof(double)), "its numbers");
  DenseMatrix matrix{table.rows, table.columns, table.is_complex, table.values};
  const Index width = matrix.width();
  for (Index i = 0; i < table.rows; ++i) {
    for (Index j = 0; j < table.columns; ++j) {
      std::copy_n(&table.values[(i * table.columns + j) * width], width,
                  &matrix.values[(j * table.rows + i) * width]);
    }
  }
  return matrix;
}

}  // namespace yoke::io

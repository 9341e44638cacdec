#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/formats/number_table.hpp"
#include "support/property.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

using test::any_between;
using test::any_of;

DenseMatrix any_sixteenths() {
  DenseMatrix matrix{.rows = any_between(1, 8), .cols = any_between(1, 4)};
  matrix.values.resize(matrix.rows * matrix.cols);
  for (double& value : matrix.values) value = any_between(-100'000, 100'000) / 16.0;
  return matrix;
}

/// In any dialect, under any titles, with columns named c0, c1... Spelled without our writer.
std::string any_table_of(const DenseMatrix& matrix) {
  const std::string gap = any_of<std::string>({",", ", ", ";", "\t", "|", " ", "   "});
  const std::string end = any_of<std::string>({"\n", "\r\n", "\r", "\n\n"});
  const char mark = gap.front() == ',' ? '.' : any_of<char>({'.', ','});
  const std::string spelling = any_of<std::string>({"{:.4f}", "{:.18e}", "{:+.9E}", "\"{:.5f}\""});
  const auto line_of = [&](const auto& cell) {
    std::vector<std::string> cells(matrix.cols);
    for (Index j = 0; j < matrix.cols; ++j) cells[j] = cell(j);
    return fmt::format("{}{}", fmt::join(cells, gap), end);
  };
  std::string text = any_of<std::string>({"", "Run of 4 January" + end, "# \"so far" + end});
  text += any_of<std::string>({"", "# "}) + line_of([](Index j) { return fmt::format("c{}", j); });
  if (any_between(0, 1) == 1) text += line_of([](Index) { return "mV"; });
  for (Index i = 0; i < matrix.rows; ++i) {
    text += line_of([&](Index j) {
      std::string cell = fmt::format(fmt::runtime(spelling), matrix.values[j * matrix.rows + i]);
      std::ranges::replace(cell, '.', mark);
      return cell;
    });
    if (any_between(0, 9) == 0) text += "# a pause" + end;
  }
  return text;
}

DenseMatrix table_from(const std::string& text, const ColumnOptions& columns = {}) {
  const ReadOptions reading{.threads = 1};
  MemoryInput bytes(text);
  return read_dense_table(bytes, columns, Job("table", "read", reading));
}

TEST(TableProperty, EverySpellingGivesTheSameNumbers) {
  test::expect_always([] {
    const DenseMatrix matrix = any_sixteenths();
    const std::string text = any_table_of(matrix);
    RC_LOG() << text;
    RC_ASSERT(table_from(text) == matrix);
    const int j = any_between(0, static_cast<int>(matrix.cols) - 1);
    RC_ASSERT(std::ranges::equal(table_from(text, {.columns = {fmt::format("C{}", j)}}).values,
                                 std::span(matrix.values).subspan(j * matrix.rows, matrix.rows)));
  });
}

TEST(TableProperty, ADamagedTableIsRefusedOrFillsItsShape) {
  test::expect_always([] {
    std::string text = any_table_of(any_sixteenths());
    for (int k = any_between(1, 4); k > 0; --k) {
      text[any_between(0, static_cast<int>(text.size()) - 1)] =
          any_of<char>({'"', ',', ';', '\n', '#', ' ', 'j', '\0'});
    }
    try {
      const DenseMatrix matrix = table_from(text);
      RC_ASSERT(matrix.rows > 0);
      RC_ASSERT(std::ssize(matrix.values) == matrix.rows * matrix.cols * matrix.width());
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).starts_with("table"));
    }
  });
}

TEST(TableProperty, CellsThatAreWrittenAreReadBack) {
  test::expect_always([] {
    const char delimiter = any_of<char>({',', ';', '\t', '|'});
    std::vector<std::string> cells(any_between(1, 4), "x");
    for (std::string& cell : cells) {
      for (int k = any_between(0, 5); k > 0; --k) {
        cell += any_of<std::string>({"\"", ",", ";", "\t", "|", "\n", "\r\n", " ", "\u00e9"}) + 'y';
      }
    }
    std::string text;
    append_record(text, cells, delimiter);
    const Records records(text + text, delimiter);
    RC_ASSERT(records.size() == 2);
    RC_ASSERT(header_of(records[1], delimiter) == cells);
    std::string again;
    append_cells(again, records[1], std::ssize(cells), delimiter);
    again.back() = '\n';
    RC_ASSERT(again == text);
  });
}

}  // namespace
}  // namespace yoke::io

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>

#include "io/formats/number_table.hpp"
#include "io/pipeline.hpp"

namespace yoke::io {
namespace {

constexpr int longest_number = 25;

std::string pair_names(const NumberGrid& grid, char delimiter) {
  std::string text = delimiter == blanks_delimiter ? "# " : "";
  if (!grid.hertz.empty()) text += fmt::format("frequency_hz{}", delimiter);
  for (Index j = 0; j < grid.columns; ++j) {
    text +=
        fmt::format("real{0}{1}imag{0}{1}", grid.columns > 1 ? std::to_string(j) : "", delimiter);
  }
  text.back() = '\n';
  return text;
}

template <class Real>
void append_shortest(std::string& text, Real value, char delimiter) {
  std::array<char, longest_number> digits;
  text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
  text += delimiter;
}

}  // namespace

std::string write_number_table(const NumberGrid& grid, char delimiter, const Job& job) {
  if (grid.rows == 0 || grid.columns == 0) return "";
  const Index parts = grid.is_complex ? 2 : 1;
  const Index cells = grid.columns * parts + 1;
  job.require_memory(real_product(grid.rows, cells, longest_number), "its text");
  std::string text = grid.is_complex ? pair_names(grid, delimiter) : "";
  text.reserve(text.size() + grid.rows * cells * longest_number);
  const auto append_rows = [&](Range rows, std::string& piece) {
    for (Index i = rows.begin; i < rows.end; ++i) {
      if (!grid.hertz.empty()) append_shortest(piece, grid.hertz[i], delimiter);
      for (Index k = 0; k < grid.columns * parts; ++k) {
        const double value =
            grid.values[i * grid.row_step + k / parts * grid.column_step + k % parts];
        if (grid.is_single_precision) {
          append_shortest(piece, static_cast<float>(value), delimiter);
        } else {
          append_shortest(piece, value, delimiter);
        }
      }
      piece.back() = '\n';
    }
  };
  append_in_parallel(job, text, grid.rows, ceil_div(Index{1} << 15, cells), append_rows);
  return text;
}

std::string write_dense_table(const DenseMatrix& matrix, char delimiter, const Job& job) {
  return write_number_table({.values = matrix.values.data(),
                             .rows = matrix.rows,
                             .columns = matrix.cols,
                             .row_step = matrix.width(),
                             .column_step = matrix.rows * matrix.width(),
                             .is_complex = matrix.is_complex},
                            delimiter, job);
}

}  // namespace yoke::io

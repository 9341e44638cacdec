#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/arithmetic.hpp"

namespace yoke::plot {

/// How many entries of a matrix fall in each square cell of a coarse grid. Its size does not grow
/// with the matrix. Positions count from 0, must be in range, and should be added only once.
class DensityGrid {
 public:
  static constexpr Index max_cells = 200;  ///< along each side

  DensityGrid(Index rows, Index cols);

  void add(Index row, Index col) { count(row / cell_size_, col / cell_size_) += 1; }

  /// A full block, in time proportional to the cells that it covers.
  void add_block(Range rows, Range cols);

  /// The lower triangle, with its diagonal, of the block that has these rows and columns.
  void add_lower_triangle(Range range);

  /// The whole matrix, and the rows and columns of it that one cell covers.
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] Index cell_size() const { return cell_size_; }

  /// The share of a cell's positions that hold an entry, from 0 to 1.
  [[nodiscard]] double density(Index cell_row, Index cell_col) const;

 private:
  double& count(Index cell_row, Index cell_col) { return counts_[cell_row * max_cells + cell_col]; }
  [[nodiscard]] Range part_in_cell(Range range, Index cell) const;

  Index rows_;
  Index cols_;
  Index cell_size_;
  std::vector<double> counts_;
};

/// An SVG picture of two patterns side by side, darker where they are denser. A title is any text.
std::string spy_svg(const DensityGrid& matrix, std::string_view matrix_title,
                    const DensityGrid& factor, std::string_view factor_title);

}  // namespace yoke::plot

#include "plot/spy.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "plot/chart.hpp"

namespace yoke::plot {
namespace {

// In pixels.
constexpr int panel_size = 400;
constexpr int margin = 20;
constexpr int title_height = 24;
constexpr int caption_height = 20;

/// A shade for each factor of ten in density. Even the lightest shows, as a lone entry should.
constexpr std::array shades = {"#0b2a5b", "#1f5aa6", "#4a8bcb", "#7db1df", "#a9cbea"};
constexpr int blank = -1;

int shade_of(double density) {
  if (density <= 0) return blank;
  return static_cast<int>(std::clamp<double>(-std::log10(density), 0, shades.size() - 1));
}

/// One path for each shade, in which a run of cells along a row is one rectangle.
Html draw_cells(const DensityGrid& grid) {
  const Index cols = ceil_div(grid.cols(), grid.cell_size());
  std::array<Html, shades.size()> paths;
  for (Index row = 0; row < ceil_div(grid.rows(), grid.cell_size()); ++row) {
    for (Index first = 0, end = 0; first < cols; first = end) {
      const int shade = shade_of(grid.density(row, first));
      while (end < cols && shade_of(grid.density(row, end)) == shade) ++end;
      if (shade == blank) continue;
      paths[shade].add("M{0} {1}H{2}v1H{0}z", first, row, end);
    }
  }
  Html svg;
  for (std::size_t shade = 0; shade < shades.size(); ++shade) {
    if (paths[shade].empty()) continue;
    svg.add("<path fill='{}' d='{}'/>\n", shades[shade], paths[shade]);
  }
  return svg;
}

/// A title that is too long for its panel is set smaller. Bytes that are not printable ASCII are
/// escaped, since XML forbids some and others may not be valid UTF-8.
Html draw_title(std::string_view title) {
  constexpr double glyph_width = 0.6;  // in ems, a generous estimate
  const double glyphs = static_cast<double>(std::max<std::size_t>(printable(title).size(), 1));
  return Html("<text y='-8' font-size='{:.1f}'>{}</text>\n",
              std::min(14.0, panel_size / (glyph_width * glyphs)), printable(title));
}

Html draw_panel(const DensityGrid& grid, std::string_view title, int left) {
  const Index rows = ceil_div(grid.rows(), grid.cell_size());
  const Index cols = ceil_div(grid.cols(), grid.cell_size());
  const double scale = panel_size / static_cast<double>(std::max<Index>({rows, cols, 1}));
  return Html(
      "<g transform='translate({} {})'>\n{}"
      "<g transform='scale({:.6g})' shape-rendering='crispEdges'>\n{}</g>\n"
      "<rect width='{:.1f}' height='{:.1f}' fill='none' stroke='#888'/>\n"
      "<text y='{}' font-size='11' fill='#555'>{} x {}, in cells of {} x {}</text>\n</g>\n",
      left, margin + title_height, draw_title(title), scale, draw_cells(grid),
      real_product(cols, scale), real_product(rows, scale), panel_size + caption_height,
      grid.rows(), grid.cols(), grid.cell_size(), grid.cell_size());
}

}  // namespace

DensityGrid::DensityGrid(Index rows, Index cols)
    : rows_(rows),
      cols_(cols),
      cell_size_(ceil_div(std::max<Index>({rows, cols, 1}), max_cells)),
      counts_(max_cells * max_cells) {}

Range DensityGrid::part_in_cell(Range range, Index cell) const {
  return {std::max(range.begin, cell * cell_size_), std::min(range.end, (cell + 1) * cell_size_)};
}

void DensityGrid::add_block(Range rows, Range cols) {
  if (rows.empty() || cols.empty()) return;
  for (Index i = rows.begin / cell_size_; i * cell_size_ < rows.end; ++i) {
    for (Index j = cols.begin / cell_size_; j * cell_size_ < cols.end; ++j) {
      count(i, j) += real_product(part_in_cell(rows, i).size(), part_in_cell(cols, j).size());
    }
  }
}

void DensityGrid::add_lower_triangle(Range range) {
  if (range.empty()) return;
  for (Index cell = range.begin / cell_size_; cell * cell_size_ < range.end; ++cell) {
    const Range part = part_in_cell(range, cell);
    count(cell, cell) += real_product(part.size(), part.size() + 1, 0.5);
    add_block({part.end, range.end}, part);
  }
}

double DensityGrid::density(Index cell_row, Index cell_col) const {
  const double positions = real_product(part_in_cell({0, rows_}, cell_row).size(),
                                        part_in_cell({0, cols_}, cell_col).size());
  return std::min(counts_[cell_row * max_cells + cell_col] / positions, 1.0);
}

std::string spy_svg(const DensityGrid& matrix, std::string_view matrix_title,
                    const DensityGrid& factor, std::string_view factor_title) {
  return svg_file(2 * panel_size + 3 * margin,
                  panel_size + title_height + caption_height + 2 * margin,
                  Html("{}{}", draw_panel(matrix, matrix_title, margin),
                       draw_panel(factor, factor_title, panel_size + 2 * margin)));
}

}  // namespace yoke::plot

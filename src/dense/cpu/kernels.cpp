#include "dense/cpu/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/triangular.hpp"
#include "dense/cpu/copy.hpp"
#include "dense/cpu/elimination.hpp"
#include "dense/precision.hpp"
#include "device/task_device.hpp"

namespace yoke::lu {
namespace {

using device::launch;
using device::Queue;

/// Scheduling a smaller tile takes longer than computing it.
constexpr Index min_tile_entries = 1 << 15;

/// Row boundaries fall on multiples of this, which the product's own tiles divide.
constexpr Index tile_grain = 48;

/// Swaps a(i, j) with a(j, i), for the entries of `lines` that lie before the diagonal.
template <class T>
void swap_across_diagonal(MatrixView<T> a, Range lines) {
  for (Index first = 0; first < lines.end; first += square_side) {
    for (Index i = lines.begin; i < lines.end; ++i) {
      for (Index j = first; j < std::min(first + square_side, i); ++j) {
        std::swap(a.data[i * a.stride + j], a.data[j * a.stride + i]);
      }
    }
  }
}

/// Other threads may do other rows of `a` meanwhile.
template <class T>
void measure_rows(ConstView<T> a, Range part, LineNorms rows, LineNorms cols) {
  std::vector<double> col_maxima(a.cols);
  std::vector<double> col_sums(a.cols);
  for (Index i = part.begin; i < part.end; ++i) {
    const T* const row = a.at(i, 0);
    const double scale = rows.scaling[i];
    double maximum = rows.maxima[i];
    double sum = 0;
#pragma omp simd reduction(max : maximum) reduction(+ : sum)
    for (Index j = 0; j < a.cols; ++j) {
      const double entry = scale * modulus(row[j]) * cols.scaling[j];
      maximum = entry > maximum ? entry : maximum;
      sum += entry;
      col_maxima[j] = entry > col_maxima[j] ? entry : col_maxima[j];
      col_sums[j] += entry;
    }
    rows.maxima[i] = maximum;
    rows.sums[i] += sum;
  }
#pragma omp critical(yoke_column_norms)
  for (Index j = 0; j < a.cols; ++j) {
    cols.maxima[j] = std::max(cols.maxima[j], col_maxima[j]);
    cols.sums[j] += col_sums[j];
  }
}

template <class T>
void factor_strip_now(const BasicStrip<T>& strip) {
  const MatrixView<T>& panel = strip.panel;
  const Range columns = strip.columns;
  const MatrixView<T> below = panel.row_block({columns.begin, panel.rows});
  int* const pivots = strip.pivots + columns.begin;
  const MatrixView<T> a = below.col_block(columns);
  eliminate_columns(a, [&](Index k) {
    pivots[k] = static_cast<int>(k + blas::index_of_largest(a.at(k, k), a.rows - k));
    for (Index j = 0; j < a.cols; ++j) std::swap(a(k, j), a(pivots[k], j));
  });

  interchange_outside(below, columns, pivots);
  blas::solve_triangular(Triangle::unit_lower, panel.block(columns, columns),
                         panel.block(columns, {columns.end, strip.solve_end}));
  for (Index k = 0; k < columns.size(); ++k) {
    pivots[k] += static_cast<int>(strip.first_row + columns.begin);
  }
}

struct Tile {
  Range rows;
  Range cols;
};

/// Cuts the result of a product into tiles for guided self-scheduling. The operands of each
/// tile are packed anew, so the first are large; they shrink, so that the threads finish together.
std::vector<Tile> product_tiles(Index rows, Index cols, Index depth, Index threads) {
  constexpr Index max_multiplications = Index{1} << 32;  // a fifth of a second, to stop promptly
  constexpr Index min_multiplications = Index{1} << 22;
  const auto tile_area = [&](Index area_left) {
    return std::clamp(area_left / (2 * threads), min_multiplications / depth,
                      max_multiplications / depth);
  };

  std::vector<Tile> tiles;
  Index area_left = rows * cols;
  for (Index left = 0; left < cols;) {
    const auto side = static_cast<Index>(std::sqrt(static_cast<double>(tile_area(area_left))));
    const Index bands = ceil_div(cols - left, std::max<Index>(side, 512));
    const Range band{left,
                     std::min(left + round_up(ceil_div(cols - left, bands), tile_grain), cols)};
    for (Index top = 0; top < rows;) {
      const Index height =
          round_up(std::max<Index>(tile_area(area_left) / band.size(), 192), tile_grain);
      const Range run{top, rows - top < height + height / 4 ? rows : top + height};
      tiles.push_back({run, band});
      area_left -= run.size() * band.size();
      top = run.end;
    }
    left = band.end;
  }
  return tiles;
}

template <class T>
class CpuKernels final : public BasicKernels<T> {
 public:
  explicit CpuKernels(int threads) : threads_(threads) {}

  void copy(Queue& queue, ConstView<T> from, MatrixView<T> to) override {
    if (to.cols > to.rows) return copy(queue, from.transposed(), to.transposed());
    for_each_part(queue, to.rows, to.cols,
                  [=](Range rows) { copy_block(from.row_block(rows), to.row_block(rows)); });
  }

  void add(Queue& queue, ConstView<T> from, MatrixView<T> to) override {
    for_each_part(queue, to.cols, to.rows, [=](Range cols) {
      for (Index j = cols.begin; j < cols.end; ++j) {
        std::transform(to.at(0, j), to.at(to.rows, j), from.at(0, j), to.at(0, j), std::plus());
      }
    });
  }

  void transpose_in_place(Queue& queue, MatrixView<T> a) override {
    const Index bands = ceil_div(a.rows, square_side);
    launch(queue, bands, [=](Index tile) {
      const Index first = (bands - 1 - tile) * square_side;  // the longest first
      swap_across_diagonal(a, {first, std::min(first + square_side, a.rows)});
    });
  }

  void measure(Queue& queue, ConstView<T> a, LineNorms rows, LineNorms cols) override {
    if (!a.by_rows()) return measure(queue, a.transposed(), cols, rows);
    for_each_part(queue, a.rows, a.cols, [=](Range part) { measure_rows<T>(a, part, rows, cols); });
  }

  void scale_rows(Queue& queue, MatrixView<T> a, const double* weights, bool conjugates) override {
    for_each_part(queue, a.lines(), a.line_length(), [=](Range lines) {
      for (Index line = lines.begin; line < lines.end; ++line) {
        T* const entries = a.data + line * a.stride;
        for (Index k = 0; k < a.line_length(); ++k) {
          const double weight = weights != nullptr ? weights[a.by_rows() ? line : k] : 1;
          entries[k] = weighted(conjugates ? conjugate(entries[k]) : entries[k], weight);
        }
      }
    });
  }

  void number_rows(Queue& queue, double* labels, Index count) override {
    launch(queue, 1, [=](Index) { std::iota(labels, labels + count, 0.0); });
  }

  [[nodiscard]] Index strip_width(Index /*rows*/) const override { return 8; }

  void factor_strip(Queue& queue, const BasicStrip<T>& strip) override {
    launch(queue, 1, [=](Index) { factor_strip_now(strip); });
  }

  void gather_rows(Queue& queue, MatrixView<T> a, const double* origins,
                   MatrixView<T> top) override {
    for_each_part(queue, top.rows, top.cols, [=](Range rows) {
      const auto row = [](MatrixView<T> matrix, Index i) { return matrix.row_block({i, i + 1}); };
      for (Index i = rows.begin; i < rows.end; ++i) {
        const auto source = static_cast<Index>(origins[i]);
        copy_block(row(a, source), row(top, i));
        if (source >= top.rows) {
          copy_block(row(a, static_cast<Index>(origins[source])), row(a, source));
        }
      }
    });
  }

  void interchange_rows(Queue& queue, MatrixView<T> a, const int* pivots, Range steps) override {
    for_each_part(queue, a.cols, 8 * steps.size(), [=](Range cols) {
      for (Index j = cols.begin; j < cols.end; ++j) {
        T* const column = a.at(0, j);
        for (Index k = steps.begin; k < steps.end; ++k) std::swap(column[k], column[pivots[k]]);
      }
    });
  }

  void take_rows(Queue& queue, ConstView<T> a, const int* rows, MatrixView<T> packed) override {
    for_each_part(queue, packed.rows, packed.cols, [=](Range part) {
      for (Index i = part.begin; i < part.end; ++i) {
        std::copy_n(a.at(rows[i], 0), a.cols, packed.at(i, 0));
      }
    });
  }

  void put_rows(Queue& queue, ConstView<T> packed, const int* rows, MatrixView<T> a) override {
    for_each_part(queue, packed.rows, packed.cols, [=](Range part) {
      for (Index i = part.begin; i < part.end; ++i) {
        std::copy_n(packed.at(i, 0), a.cols, a.at(rows[i], 0));
      }
    });
  }

  void solve_triangular(Queue& queue, TriangularPart part, ConstView<T> t,
                        MatrixView<T> b) override {
    // Large triangles are halved, so that even a single right-hand side keeps all threads busy.
    constexpr Index largest_tile = 768;
    if (t.rows > largest_tile) return solve_by_halves(*this, queue, part, t, b, largest_tile);
    // A single column is summed in another order, so the last never makes a part by itself.
    const Index last = std::max<Index>(b.cols - 1, 1);
    for_each_part(queue, last, b.rows, [=](Range cols) {
      blas::solve_triangular(part, t,
                             b.col_block({cols.begin, cols.end == last ? b.cols : cols.end}));
    });
  }

  void subtract_product(Queue& queue, ConstView<T> a, ConstView<T> b, MatrixView<T> c) override {
    if (c.empty() || a.cols == 0) return;
    std::vector<Tile> tiles = product_tiles(c.rows, c.cols, a.cols, threads_);
    const Index count = std::ssize(tiles);
    launch(queue, count, [=, tiles = std::move(tiles)](Index index) {
      const auto [rows, cols] = tiles[index];
      blas::subtract_product(a.row_block(rows), b.col_block(cols), c.block(rows, cols));
    });
  }

 private:
  /// Launches `body` on even parts of `lines` lines, each of `length` entries.
  template <class Body>
  void for_each_part(Queue& queue, Index lines, Index length, Body body) const {
    constexpr Index grain = 8;
    const Index parts = std::min(
        {ceil_div(lines * length, min_tile_entries), ceil_div(lines, grain), 4 * threads_});
    launch(queue, parts, [=](Index part) { body(even_part(lines, parts, part, grain)); });
  }

  Index threads_;
};

}  // namespace

template <class T>
std::unique_ptr<BasicKernels<T>> make_cpu_kernels(int threads) {
  return std::make_unique<CpuKernels<T>>(threads);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template std::unique_ptr<BasicKernels<T>> make_cpu_kernels<T>(int);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::lu

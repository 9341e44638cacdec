#include "sparse/numeric/cpu/pivoted_panel.hpp"

#include <algorithm>

#include "sparse/numeric/cpu/one_thread.hpp"
#include "sparse/numeric/cpu/simd_kernels.hpp"

namespace yoke::sparse::dense {
namespace {

constexpr Index strip_width = Strips::max_width;

std::pair<Range, Range> halves(Range strips) {
  const Index middle = strips.begin + ceil_div(strips.size(), 2);
  return {{strips.begin, middle}, {middle, strips.end}};
}

/// Returns the greatest magnitude.
template <class T>
Real<T> copy_block(MatrixView<T> from, MatrixView<T> to) {
  Real<T> largest = 0;
  for (Index j = 0; j < from.cols; ++j) {
    const T* const source = from.data + j * from.stride;
    T* const target = to.data + j * to.stride;
#pragma omp simd reduction(max : largest)
    for (Index i = 0; i < from.rows; ++i) {
      target[i] = source[i];
      largest = std::max(largest, scalar::rough_abs(source[i]));
    }
  }
  return largest;
}

template <class T>
PivotExtremes invert_square(const SquareTask<T>& task) {
  if (const SimdKernels<T>* const simd = simd_kernels<T>()) return simd->invert_square(task);
  Uninitialized<SquareWork<T>> work;  // NOLINT: written first
  return SquareElimination<T, OneThread>(task, *work).run();
}

}  // namespace

template <class T>
PivotExtremes PivotedPanel<T>::factor(Range part, Index end_row) const {
  const Range cols = strips.columns(part);
  if (part.size() == 1) {
    const SquareTask<T> task{panel.at(cols.begin, cols.begin),
                             side_stride,
                             panel.stride,
                             static_cast<int>(cols.size()),
                             elimination,
                             pivots + cols.begin,
                             phases + cols.begin};
    PivotExtremes extremes = invert_square(task);
    extremes.merge(solve_by_inverse(cols, {cols.end, end_row}));
    return extremes;
  }
  const auto [left, right] = halves(part);
  PivotExtremes extremes = factor(left, end_row);
  update({strips.start(right.begin), end_row}, strips.columns(right), strips.columns(left));
  extremes.merge(factor(right, end_row));
  return extremes;
}

template <class T>
PivotExtremes PivotedPanel<T>::solve_rows(Range part, Range rows) const {
  if (part.size() == 1) return solve_by_inverse(strips.columns(part), rows);
  const auto [left, right] = halves(part);
  PivotExtremes extremes = solve_rows(left, rows);
  update(rows, strips.columns(right), strips.columns(left));
  extremes.merge(solve_rows(right, rows));
  return extremes;
}

template <class T>
void PivotedPanel<T>::update(Range rows, Range cols, Range depth) const {
  const Form<T> form{has_signs(elimination) ? pivots + depth.begin : nullptr,
                     rows.begin == cols.begin, conjugates(elimination)};
  for (int own = 0; own < sides_of(elimination); ++own) {
    multiply<T>(-1, side(own).block(rows, depth), side(1 - own).block(cols, depth), form, 1,
                side(own).block(rows, cols));
  }
}

/// C21 = A21 (S Z)', and V21 = A12' W'.
template <class T>
PivotExtremes PivotedPanel<T>::solve_by_inverse(Range cols, Range rows) const {
  if (rows.empty()) return {};
  constexpr Index batch = 512;
  Uninitialized<T[strip_width * strip_width]> signed_inverse;  // NOLINT: written first
  Uninitialized<T[batch * strip_width]> given;                 // NOLINT: written first
  Real<T> largest = 0;
  for (int own = 0; own < sides_of(elimination); ++own) {
    if (const SimdKernels<T>* const simd = simd_kernels<T>()) {
      largest =
          std::max(largest, simd->multiply_by_inverse(side(own).block(rows, cols),
                                                      side(1 - own).at(cols.begin, cols.begin),
                                                      pivots + cols.begin));
      continue;
    }
    const MatrixView<T> inverse{*signed_inverse, cols.size(), cols.size(), cols.size()};
    const T* const stored = side(1 - own).at(cols.begin, cols.begin);
    for (Index j = 0; j < inverse.cols; ++j) {
      for (Index i = 0; i < inverse.rows; ++i) {
        inverse.data[j * inverse.stride + i] =
            stored[j * panel.stride + i] * std::copysign(Real<T>{1}, pivots[cols.begin + i]);
      }
    }
    for (Index top = rows.begin; top < rows.end; top += batch) {
      const MatrixView<T> target = side(own).block({top, std::min(top + batch, rows.end)}, cols);
      const MatrixView<T> copy{*given, target.rows, target.cols, target.rows};
      largest = std::max(largest, copy_block(target, copy));
      multiply<T>(1, copy, inverse, {.conjugates = conjugates(elimination)}, 0, target);
    }
  }
  return {.largest_entry = scalar::bits_of(largest)};
}

template <class T>
void substitute_strips(MatrixView<T> square, const Strips& strips, Range part, bool transposed,
                       MatrixView<T> y) {
  if (part.size() == 1) {
    const Range rows = strips.columns(part);
    Uninitialized<T[strip_width * strip_width]> given;  // NOLINT: written first
    for (Index first = 0; first < y.cols; first += strip_width) {
      const MatrixView<T> target = y.block(rows, {first, std::min(first + strip_width, y.cols)});
      const MatrixView<T> copy{*given, target.rows, target.cols, target.line_length(), y.layout};
      y.by_rows() ? copy_block(target.transposed(), copy.transposed()) : copy_block(target, copy);
      apply<T>(1, square.block(rows, rows), transposed, copy, 0, target, 1);
    }
    return;
  }
  auto [first, second] = halves(part);
  const MatrixView<T> coupling = square.block(strips.columns(second), strips.columns(first));
  if (transposed) std::swap(first, second);
  substitute_strips(square, strips, first, transposed, y);
  apply<T>(-1, coupling, transposed, y.row_block(strips.columns(first)), 1,
           y.row_block(strips.columns(second)), 1);
  substitute_strips(square, strips, second, transposed, y);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)        \
  template struct PivotedPanel<T>; \
  template void substitute_strips(MatrixView<T>, const Strips&, Range, bool, MatrixView<T>);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse::dense

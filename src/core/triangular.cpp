#include "core/triangular.hpp"

// These come first, so that no instruction set is in force for them.
#include <algorithm>
#include <cstring>

#include "core/product.hpp"
#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/triangular.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include "core/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::blas::HWY_NAMESPACE {
namespace {

/// Forward substitution. An upper triangle is a lower one with its rows and columns reversed.
///
/// B is solved in bands of columns, each in blocks of rows that nearly fill the registers.
template <class T>
class Substitution {
 public:
  /// It bounds the scratch, which is under 64 KiB of the stack.
  static constexpr Index max_order = is_complex_v<T> ? 32 : 96;

  Substitution(TriangularPart part, ConstView<T> t, bool conjugates)
      : part_(part), t_(t), conjugates_(conjugates) {}

  void solve(MatrixView<T> b) {
    if (b.cols == 1) return solve_vector(b);
    pack_triangle();
    for (Index left = 0; left < b.cols; left += width) {
      const MatrixView<T> part = b.col_block({left, std::min(left + width, b.cols)});
      const T* l = triangle();
      for (Index top = 0; top < b.rows; top += height, l += top * height) {
        for (Index i = top; i < top + height; ++i) load_row(part, i);
        solve_block(l, top);
        for (Index i = top; i < std::min(top + height, b.rows); ++i) store_row(part, i);
      }
    }
  }

 private:
  using Vector = Lanes<T>;

  static constexpr Index vectors = is_complex_v<T> ? 1 : 3;
  static constexpr Index width = vectors * Vector::count;
  static constexpr Index height = has_32_registers ? 8 : 4;
  static_assert(max_order % height == 0);

  [[nodiscard]] HWY_INLINE Index place(Index i) const {
    return part_.is_lower ? i : t_.rows - 1 - i;
  }
  [[nodiscard]] HWY_INLINE T entry(Index i, Index k) const {
    const T stored = t_(place(i), place(k));
    return conjugates_ ? conjugate(stored) : stored;
  }

  void solve_vector(MatrixView<T> b) {
    T* const x = band(0);
    for (Index i = 0; i < b.rows; ++i) {
      Lanes<T, 1> sum = Lanes<T, 1>::load(b.at(place(i), 0));
      for (Index k = 0; k < i; ++k) sum.add_product(Lanes<T, 1>::load(x + k), -entry(i, k));
      sum.store(x + i);
      if (!part_.has_unit_diagonal) x[i] /= entry(i, i);
      b(place(i), 0) = x[i];
    }
  }

  /// For each block of rows in turn, its columns up to the diagonal: -l_ik, and 1 / l_ii. Rows
  /// beyond the last are zero.
  void pack_triangle() {
    T* packed = triangle();
    for (Index top = 0; top < t_.rows; top += height) {
      const Index count = std::min(height, t_.rows - top);
      std::fill_n(packed, (top + height) * height, T{});
      for (Index i = 0; i < count; ++i) {
        const Index row = top + i;
        for (Index k = 0; k < row; ++k) packed[k * height + i] = -entry(row, k);
        packed[row * height + i] = part_.has_unit_diagonal ? T{1} : T{1} / entry(row, row);
      }
      packed += (top + height) * height;
    }
  }

  HWY_INLINE void load_row(const MatrixView<T>& b, Index i) {
    T* const row = band(i);
    if (i < b.rows && b.by_rows() && b.cols == width) {
      const T* const from = b.at(place(i), 0);
      // The hardware's prefetcher cannot track so many rows.
      for (Index j = 0; j < width; j += 64 / Index{sizeof(T)}) __builtin_prefetch(from + width + j);
      std::memcpy(row, from, width * sizeof(T));
      return;
    }
    std::fill_n(row, width, T{});
    for (Index j = 0; j < b.cols && i < b.rows; ++j) row[j] = b(place(i), j);
  }

  HWY_INLINE void store_row(const MatrixView<T>& b, Index i) {
    if (b.by_rows() && b.cols == width) {
      std::memcpy(b.at(place(i), 0), band(i), width * sizeof(T));
    } else {
      for (Index j = 0; j < b.cols; ++j) b(place(i), j) = band(i)[j];
    }
  }

  /// x_i = (b_i - sum over k < i of l_ik x_k) / l_ii, for the block of rows from `top`.
  HWY_INLINE void solve_block(const T* l, Index top) {
    Vector x[height][vectors];
#pragma GCC unroll 8
    for (Index i = 0; i < height; ++i) {
      for (Index v = 0; v < vectors; ++v) x[i][v] = Vector::load(band(top + i) + v * Vector::count);
    }
    for (Index k = 0; k < top; ++k, l += height) {
      Vector solved[vectors];
      for (Index v = 0; v < vectors; ++v) solved[v] = Vector::load(band(k) + v * Vector::count);
#pragma GCC unroll 8
      for (Index i = 0; i < height; ++i) {
        for (Index v = 0; v < vectors; ++v) x[i][v].add_product(solved[v], l[i]);
      }
    }
#pragma GCC unroll 8
    for (Index i = 0; i < height; ++i) {
#pragma GCC unroll 3
      for (Index v = 0; v < vectors; ++v) {
#pragma GCC unroll 8
        for (Index k = 0; k < i; ++k) x[i][v].add_product(x[k][v], l[k * height + i]);
        x[i][v] = x[i][v].times(l[i * height + i]);
        x[i][v].store(band(top + i) + v * Vector::count);
      }
    }
  }

  HWY_INLINE T* triangle() { return reinterpret_cast<T*>(triangle_); }
  HWY_INLINE T* band(Index row) { return reinterpret_cast<T*>(band_) + row * width; }

  TriangularPart part_;
  ConstView<T> t_;
  bool conjugates_;
  alignas(64) std::byte triangle_[max_order * (max_order + height) / 2 * sizeof(T)];
  alignas(64) std::byte band_[max_order * width * sizeof(T)];
};

/// Recursion puts nearly all the flops of a large triangle into products.
template <class T>
void solve_triangular(TriangularPart part, ConstView<T> t, MatrixView<T> b, bool conjugates) {
  if (t.rows <= (b.cols == 1 ? 16 : Substitution<T>::max_order)) {
    return [&]() HWY_ATTR HWY_NOINLINE { Substitution<T>(part, t, conjugates).solve(b); }();
  }
  Range first{0, round_up(t.rows / 2, 8)};
  Range second{first.end, t.rows};
  if (!part.is_lower) std::swap(first, second);
  solve_triangular<T>(part, t.block(first, first), b.row_block(first), conjugates);
  multiply<T>(-1,
              {.a = t.block(second, first), .b = b.row_block(first), .conjugates_a = conjugates}, 1,
              b.row_block(second));
  solve_triangular<T>(part, t.block(second, second), b.row_block(second), conjugates);
}

}  // namespace
}  // namespace yoke::blas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::blas {

template <class T>
void solve_triangular(TriangularPart part, ConstView<T> t, MatrixView<T> b, bool conjugates) {
  if (!b.empty()) YOKE_BEST_VERSION(solve_triangular<T>)(part, t, b, conjugates);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) \
  template void solve_triangular(TriangularPart, ConstView<T>, MatrixView<T>, bool);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::blas
#endif

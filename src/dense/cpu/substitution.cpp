#include "dense/cpu/substitution.hpp"

// These come first, so that no instruction set is in force for them.
#include <algorithm>

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/cpu/substitution.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include <hwy/cache_control.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::lu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> reals;
constexpr Index lanes = hn::MaxLanes(reals);
using Reals = hn::Vec<decltype(reals)>;

// B is solved in bands of columns, each from the top down, in blocks that nearly fill the
// registers: AVX-512 has 32, and the others at least 16.
constexpr Index vectors = 3;
constexpr Index width = vectors * lanes;
constexpr Index height = lanes == 8 ? 8 : 4;
static_assert(max_rows_to_substitute % height == 0);

using BandRow = double[width];
using BlockColumn = double[height];

/// For each block of rows in turn, its columns up to the diagonal. Rows beyond the last are zero.
void pack_triangle(ConstMatrix t, BlockColumn* packed) {
  for (Index top = 0; top < t.rows; top += height) {
    for (Index k = 0; k < top + height; ++k, ++packed) {
      for (Index i = 0; i < height; ++i) {
        const Index row = top + i;
        (*packed)[i] = k < row && row < t.rows ? t(row, k) : 0;
      }
    }
  }
}

/// x_i = b_i - sum over k < i of l_ik x_k, for the block of rows from `top`.
HWY_INLINE void solve_block(const BlockColumn* l, BandRow* band, Index top) {
  Reals x[height][vectors];
  for (Index i = 0; i < height; ++i) {
    for (Index v = 0; v < vectors; ++v) x[i][v] = hn::Load(reals, &band[top + i][v * lanes]);
  }
  for (Index k = 0; k < top; ++k) {
    for (Index i = 0; i < height; ++i) {
      for (Index v = 0; v < vectors; ++v) {
        const Reals solved = hn::Load(reals, &band[k][v * lanes]);
        x[i][v] = hn::NegMulAdd(hn::Set(reals, l[k][i]), solved, x[i][v]);
      }
    }
  }
#pragma GCC unroll 8
  for (Index i = 0; i < height; ++i) {
    for (Index v = 0; v < vectors; ++v) {
      for (Index k = 0; k < i; ++k) {
        x[i][v] = hn::NegMulAdd(hn::Set(reals, l[top + k][i]), x[k][v], x[i][v]);
      }
      hn::Store(x[i][v], reals, &band[top + i][v * lanes]);
    }
  }
}

HWY_INLINE void copy_row(const double* from, Index count, double* to) {
  if (count < width) {
    std::copy_n(from, count, to);
    return;
  }
  for (Index j = 0; j < width; j += lanes) hn::StoreU(hn::LoadU(reals, from + j), reals, to + j);
}

void substitute_forward(ConstMatrix t, Matrix b) {
  constexpr Index blocks = max_rows_to_substitute / height;
  HWY_ALIGN BlockColumn triangle[height * blocks * (blocks + 1) / 2];
  HWY_ALIGN BandRow band[max_rows_to_substitute] = {};
  pack_triangle(t, triangle);

  for (Index left = 0; left < b.cols; left += width) {
    const Index count = std::min(width, b.cols - left);
    const BlockColumn* l = triangle;
    for (Index top = 0; top < b.rows; top += height, l += top) {
      const Index end = std::min(top + height, b.rows);
      for (Index i = top; i < end; ++i) {
        copy_row(b.at(i, left), count, band[i]);
        // The hardware prefetcher cannot track so many rows.
        for (Index j = left + width; j < std::min(left + 2 * width, b.cols); j += 8) {
          hwy::Prefetch(b.at(i, j));
        }
      }
      solve_block(l, band, top);
      for (Index i = top; i < end; ++i) copy_row(band[i], count, b.at(i, left));
    }
  }
}

}  // namespace
}  // namespace yoke::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::lu {

void substitute_forward(ConstMatrix t, Matrix b) {
  YOKE_BEST_VERSION(substitute_forward)(t, b);
}

}  // namespace yoke::lu
#endif

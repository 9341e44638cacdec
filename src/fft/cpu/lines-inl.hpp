// Loops of butterflies along contiguous lines, which transpose squares of numbers in registers.
// kernels.hpp says what each does.

// Highway includes this file once for each instruction set.
#if defined(YOKE_FFT_CPU_LINES) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_FFT_CPU_LINES
#undef YOKE_FFT_CPU_LINES
#else
#define YOKE_FFT_CPU_LINES
#endif

#include "fft/cpu/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::fft::cpu::HWY_NAMESPACE {

/// Where the square of packs from `next` on really starts: the last one steps back.
template <class P, int Radix>
HWY_INLINE int corner_of(int next) {
  return next + P::width <= Radix ? next : Radix < P::width ? 0 : Radix - P::width;
}

template <class P, int Radix, class T = P::Real>
void whole_lines_pass(const Pass<T>& pass, const T* in, T* out, Prefetcher* prefetcher) {
  constexpr int width = P::width;
  const P turn = P::repeat(pass.turn.data());
  for (const Site& site : pass.sites) {
    const T* const from = in + site.from;
    T* const to = out + site.to;
    P square[width];
    Registers<P, Radix> x;
    if (prefetcher != nullptr) prefetcher->advance(Index{Radix} * width / 2);
#pragma GCC unroll 8
    for (int next = 0; next < Radix; next += width) {
      const int corner = corner_of<P, Radix>(next);
#pragma GCC unroll 8
      for (int l = 0; l < width; ++l) square[l] = P::load(from + pass.reads[l] + 2 * corner);
      P::transpose(square);
#pragma GCC unroll 8
      for (int l = 0; l < width; ++l) {
        if (corner + l >= next) x.x[corner + l] = square[l];
      }
    }
    Registers<P, Radix> y;
    butterfly<Radix>(x, y, turn);
    if (prefetcher != nullptr) prefetcher->advance(Index{Radix} * width / 2);
#pragma GCC unroll 8
    for (int next = 0; next < Radix; next += width) {
      const int corner = corner_of<P, Radix>(next);
#pragma GCC unroll 8
      for (int l = 0; l < width; ++l) square[l] = y.x[corner + l] * P::splat(pass.scale);
      P::transpose(square);
#pragma GCC unroll 8
      for (int l = 0; l < width; ++l) square[l].store(to + pass.writes[l] + 2 * corner);
    }
  }
}

/// Twiddles the results of a butterfly along a line, and gives their transposed squares to
/// `out.put(square, row, pack)`.
template <class P, int Radix, class Out, class T = P::Real>
HWY_INLINE void twiddle_and_transpose(Registers<P, Radix>& y, P scale, const T* twiddles, Out out) {
  constexpr int width = P::width;
  y.x[0] = y.x[0] * scale;
#pragma GCC unroll 16
  for (int next = 0; next < Radix; next += width) {
#pragma GCC unroll 8
    for (int q = next; q < next + width; ++q) {
      if (q > 0 && q < Radix) y.x[q] = y.x[q].times(twiddles + Index{2} * width * (q - 1));
    }
    const int corner = corner_of<P, Radix>(next);
    P square[width];
#pragma GCC unroll 8
    for (int l = 0; l < width; ++l) square[l] = y.x[l < Radix ? corner + l : Radix - 1];
    P::transpose(square);
#pragma GCC unroll 8
    for (int l = 0; l < width; ++l) out.put(next / width, l, square[l]);
  }
}

template <class P, bool IsMasked, class T = P::Real>
struct LoadLanes {
  const T* site;
  const Index* legs;
  int lanes;

  HWY_INLINE P get(int j) const {
    if constexpr (IsMasked) return P::load(site + legs[j], lanes);
    return P::load(site + legs[j]);
  }
};

template <class P, class T = P::Real>
struct StoreSquares {
  T* site;
  Index pitch;
  const Index* rows;

  HWY_INLINE void put(int square, int row, P value) const {
    value.store(site + square * pitch + rows[row]);
  }
};

template <class P, int Radix, class T = P::Real>
void split_pass(const Pass<T>& pass, const T* in, T* out, Prefetcher* prefetcher) {
  const P turn = P::repeat(pass.turn.data());
  const int lanes = pass.lanes;
  for (const Site& site : pass.sites) {
    Registers<P, Radix> y;
    if (prefetcher != nullptr) prefetcher->advance(Index{Radix} * P::width);
    LoadLanes<P, (Radix < P::width)> legs{in + site.from, pass.reads, lanes};
    butterfly<Radix>(legs, y, turn);
    twiddle_and_transpose(y, P::splat(pass.scale), pass.twiddles + site.entry,
                          StoreSquares<P>{out + site.to, pass.offset, pass.writes});
  }
}

/// The vectors of a column in a matrix whose rows have `Columns` numbers.
template <class P, int Columns, class Pointer>
struct Column {
  Pointer first;

  HWY_INLINE P get(int j) const { return P::load(first + Index{2} * Columns * j); }
  HWY_INLINE void put(int k, P value) const {
    if constexpr (2 * Columns == P::width) {
      value.store_half(first + Index{2} * Columns * k);
    } else {
      value.store(first + Index{2} * Columns * k);
    }
  }
};

template <class P, int Rows>
struct HoldSquares {
  Registers<P, Rows>* blocks;
  int first_row;

  HWY_INLINE void put(int square, int row, P value) const {
    blocks[square].put(first_row + row, value);
  }
};

template <class P, int N, class T = P::Real>
void line_pass(const Pass<T>& pass, const T* in, T* out, Prefetcher* prefetcher) {
  constexpr int width = P::width;
  constexpr int n1 = rows_in_registers(N);
  constexpr int n2 = N / n1;
  const P turn = P::repeat(pass.turn.data());
  for (const Site& site : pass.sites) {
    if (prefetcher != nullptr) prefetcher->advance(N);
    Registers<P, n2> blocks[ceil_div(n1, width)];
#pragma GCC unroll 4
    for (int j = 0; j < n2; j += width) {
      Column<P, n2, const T*> column{in + site.from + Index{2} * j};
      Registers<P, n1> y;
      butterfly<n1>(column, y, turn);
      twiddle_and_transpose(y, P::splat(pass.scale), pass.twiddles + Index{2} * j * (n1 - 1),
                            HoldSquares<P, n2>{blocks, j});
    }
    T* const to = out + site.to;
#pragma GCC unroll 4
    for (int k = 0; k < n1; k += width) {
      Column<P, n1, T*> column{to + Index{2} * k};
      butterfly<n2>(blocks[k / width], column, turn);
    }
  }
}

}  // namespace yoke::fft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// The loops without butterflies: between lines and blocks, and along lines. kernels.hpp says what
// each does.

// Highway includes this file once for each instruction set.
#if defined(YOKE_FFT_CPU_MOVES) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_FFT_CPU_MOVES
#undef YOKE_FFT_CPU_MOVES
#else
#define YOKE_FFT_CPU_MOVES
#endif

#include <algorithm>

#include "fft/cpu/kernels.hpp"
#include "fft/cpu/packs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::fft::cpu::HWY_NAMESPACE {

/// The processor's own prefetching does not follow rows that lie pages apart.
inline constexpr Index rows_ahead = 12;

/// `count` numbers that lie `stride` apart, and zeros after them.
template <class P, class T>
HWY_INLINE P load_some(const T* from, Index stride, Index count) {
  if (stride == 2 && count >= P::width) return P::load(from);
  T numbers[2 * P::width] = {};
  for (Index l = 0; l < std::min<Index>(count, P::width); ++l) {
    ScalarPack<T>::load(from + l * stride).store(numbers + 2 * l);
  }
  return P::load(numbers);
}

template <class P, class T>
HWY_INLINE void store_some(P pack, T* to, Index stride, Index count) {
  if (stride == 2 && count >= P::width) return pack.store(to);
  T numbers[2 * P::width];
  pack.store(numbers);
  for (Index l = 0; l < std::min<Index>(count, P::width); ++l) {
    ScalarPack<T>::load(numbers + 2 * l).store(to + l * stride);
  }
}

template <class P, class T = P::Real>
void gather(Lines<const T> in, Index count, Index lines, T* block, Index row) {
  constexpr Index width = P::width;
  const Index turned = in.step == 2 ? round_down(count, width) : 0;
  for (Index line = 0; line < lines; line += width) {
    for (Index j = 0; j < turned; j += width) {
      P square[width];
#pragma GCC unroll 16
      for (Index l = 0; l < width; ++l) {
        square[l] =
            line + l < lines ? P::load(in.data + 2 * j + (line + l) * in.pitch) : P::splat(0);
      }
      P::transpose(square);
#pragma GCC unroll 16
      for (Index l = 0; l < width; ++l) square[l].store(block + (j + l) * row + 2 * line);
    }
  }
  for (Index j = turned; j < count; ++j) {
    const T* const from = in.data + j * in.step;
    const Index ahead = j + rows_ahead < count ? rows_ahead * in.step : 0;
    for (Index line = 0; line < lines; line += width) {
      __builtin_prefetch(from + line * in.pitch + ahead, 0, 2);
      load_some<P>(from + line * in.pitch, in.pitch, lines - line)
          .store(block + j * row + 2 * line);
    }
  }
}

/// Results `k` and on of the lines from `line` on, as a pack for each line.
template <class P, class T>
HWY_INLINE void load_turned(Results<T> in, Index k, Index line, P* square) {
#pragma GCC unroll 16
  for (Index l = 0; l < P::width; ++l) {
    square[l] = P::load(in.data + in.positions[std::min(k + l, in.count - 1)] * in.row + 2 * line);
  }
  P::transpose(square);
}

template <class P, class T = P::Real>
void scatter(Results<T> in, Index lines, Lines<T> out, T scale) {
  constexpr Index width = P::width;
  const P factor = P::splat(scale);
  const Index turned = out.step == 2 ? round_down(in.count, width) : 0;
  for (Index line = 0; line < lines; line += width) {
    for (Index k = 0; k < turned; k += width) {
      P square[width];
      load_turned(in, k, line, square);
#pragma GCC unroll 16
      for (Index l = 0; l < width; ++l) {
        if (line + l < lines) (square[l] * factor).store(out.data + 2 * k + (line + l) * out.pitch);
      }
    }
  }
  Index k = turned;
  if (out.pitch == 2 && out.step == 2 * lines) {
    // The output has no gaps, so the next row overwrites what a whole vector puts beyond this one.
    for (; k * lines + round_up(lines, width) <= in.count * lines; ++k) {
      const T* const from = in.data + in.positions[k] * in.row;
      for (Index at = 0; at < 2 * lines; at += 2 * width) {
        (P::load(from + at) * factor).store(out.data + k * out.step + at);
      }
    }
  }
  for (; k < in.count; ++k) {
    const T* const from = in.data + in.positions[k] * in.row;
    const Index ahead = k + rows_ahead < in.count ? rows_ahead * out.step : 0;
    for (Index line = 0; line < lines; line += width) {
      T* const to = out.data + k * out.step + line * out.pitch;
      __builtin_prefetch(to + ahead, 1, 2);
      store_some(P::load(from + 2 * line) * factor, to, out.pitch, lines - line);
    }
  }
}

template <class P, class T = P::Real>
void scatter_twiddled(Results<T> in, Index lines, Lines<T> out, const T* common,
                      Lines<const T> own) {
  constexpr Index width = P::width;
  for (Index line = 0; line < lines; line += width) {
    for (Index k = 0; k < in.count; k += width) {
      P square[width];
      load_turned(in, k, line, square);
      const auto shared = Factor<P>::of(P::load(common + 2 * k));
#pragma GCC unroll 16
      for (Index l = 0; l < width; ++l) {
        if (line + l >= lines) break;
        const auto factor = Factor<P>::of(P::load(own.data + 2 * k + (line + l) * own.pitch));
        store_some(shared.times(factor.times(square[l])), out.data + 2 * k + (line + l) * out.pitch,
                   2, in.count - k);
      }
    }
  }
}

template <class P, class T = P::Real>
void multiply(const T* a, const T* b, T* out, Index count) {
  const Index whole = 2 * round_down(count, P::width);
  for (Index at = 0; at < whole; at += 2 * P::width) {
    Factor<P>::of(P::load(b + at)).times(P::load(a + at)).store(out + at);
  }
  if constexpr (P::width > 1) {
    multiply<ScalarPack<T>>(a + whole, b + whole, out + whole, count % P::width);
  }
}

template <class P, class T = P::Real>
void untangle(const T* in, T* out, Index h, Range range, const T* t) {
  const P conjugation = quarter_turn<P>(-1);
  Index k = range.begin;
  for (; k + P::width <= range.end; k += P::width) {
    const Index mirror = h - k - (P::width - 1);
    const P low = P::load(in + 2 * k);
    const P high = P::load(in + 2 * mirror).reversed();
    const P even = low.plus_product(high, conjugation);
    const P odd = Factor<P>::of(P::load(t + 2 * k)).times(low.minus_product(high, conjugation));
    (even + odd).store(out + 2 * k);
    ((even - odd) * conjugation).reversed().store(out + 2 * mirror);
  }
  if constexpr (P::width > 1) untangle<ScalarPack<T>>(in, out, h, {k, range.end}, t);
}

}  // namespace yoke::fft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

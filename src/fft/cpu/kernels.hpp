#pragma once

// The loops that are compiled for each instruction set. A complex number is two reals side by side,
// and every stride counts reals. A vector holds one element each of several transforms, so the
// butterflies are the same at any width.
//
// A block is such a set of transforms: row j has element j of each, and a transform is a column.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/arithmetic.hpp"
#include "fft/cpu/roots.hpp"

namespace yoke::fft::cpu {

/// Every radix up to this has a butterfly of its own.
inline constexpr int largest_unrolled_radix = 16;
/// The primes above that share one, whose cost grows with their square.
inline constexpr int largest_prime_radix = 61;

/// Whether a line's first pass may have this radix: its legs must fill at least half of their
/// vectors.
constexpr bool can_split(int radix, Index width) {
  if (radix % width == 0) return radix >= 4 && radix % 2 == 0;
  return radix >= 3 && Index{2} * radix >= round_up(radix, width) && radix != 11 && radix != 13;
}

/// Lines of complex numbers: element j of line l is at `data + j * step + l * pitch`.
template <class T>
struct Lines {
  T* data = nullptr;
  Index step = 2;
  Index pitch = 0;
};

/// Rows as butterflies see them: leg q of butterfly j is at `data + j * row + q * leg`.
template <class T>
struct Legs {
  T* data = nullptr;
  Index row = 0;
  Index leg = 0;
};

/// One step of decimation in frequency, on transforms of length `radix * span`:
/// y[j + q span] = w^(j q) sum over p of x[j + p span] exp(sign 2 pi i p q / radix).
template <class T>
struct Pass {
  int radix = 1;
  Index span = 1;
  T sign = -1;
  /// For each j and each q from 1, w^(j q) as (real, real, -imaginary, imaginary).
  const T* twiddles = nullptr;
  const Root<T>* roots = nullptr;  ///< exp(2 pi i k / radix), if the radix is not unrolled
};

/// The rows of a block that hold its results, whose order is digit-reversed.
template <class T>
struct Results {
  const T* data = nullptr;
  Index row = 0;
  const std::int32_t* positions = nullptr;  ///< the row of each
  Index count = 0;
};

template <class T>
struct Butterflies {
  /// Runs the pass on `groups` successive transforms of each column, which may be in place.
  void (*pass)(const Pass<T>& pass, Legs<const T> in, Legs<T> out, Index groups, Index vectors);

  /// The pass of span 1, which also scales and sorts: butterfly k starts at `in.positions[k]`.
  /// Unless it is null, as much memory as the block has is prefetched from `ahead` on.
  void (*last_pass)(const Pass<T>& pass, Results<T> in, Legs<T> out, Index vectors, T scale,
                    const T* ahead);

  /// The first pass of one contiguous line, with vectors along it. Butterfly j, for j below
  /// `count`, becomes row j of a block of `radix` columns, padded to whole vectors. `count` is at
  /// least the width, and a last, partial vector steps back. `twiddles` has the vectors of real and
  /// of signed imaginary parts, in order of use. Null unless `can_split`.
  void (*split)(const T* in, Index leg, T* block, Index count, const T* twiddles, T sign,
                const T* ahead);
};

template <class T>
struct Kernels {
  Index width = 1;  ///< complex numbers in a vector
  /// By radix; the entry 0 is for the larger primes.
  std::array<Butterflies<T>, largest_unrolled_radix + 1> butterflies{};

  /// Copies `count` elements of each of `lines` lines into a block's columns. The columns that
  /// fill up its last vector become 0.
  void (*gather)(Lines<const T> in, Index count, Index lines, T* block, Index row) = nullptr;

  void (*scatter)(Results<T> in, Index lines, Lines<T> out, T scale) = nullptr;

  /// The same into contiguous lines, with element k of line l times `common[k] * own(k, l)`.
  /// Both tables may be read to the end of a vector.
  void (*scatter_twiddled)(Results<T> in, Index lines, Lines<T> out, const T* common,
                           Lines<const T> own) = nullptr;

  /// out[k] = a[k] b[k], which may be in place.
  void (*multiply)(const T* a, const T* b, T* out, Index count) = nullptr;

  /// Between the transform of 2 h reals and that of the h complex numbers that they form in pairs.
  /// With e, o = in[k] +- conj(in[h - k]): out[k] = e + t[k] o, and out[h - k] = conj(e - t[k] o).
  /// `range` lies within 1 to h / 2. It may be in place.
  void (*untangle)(const T* in, T* out, Index h, Range range, const T* t) = nullptr;

  [[nodiscard]] const Butterflies<T>& of_radix(int radix) const {
    return butterflies[radix <= largest_unrolled_radix ? radix : 0];
  }
};

struct InstructionSet {
  std::string name;       ///< "AVX-512", "AVX2", "SSE4", "NEON" or "scalar"
  std::string step_name;  ///< in the ledger
  Kernels<float> float32;
  Kernels<double> float64;
};

/// Those that this processor can run, the best first.
const std::vector<InstructionSet>& instruction_sets();

}  // namespace yoke::fft::cpu

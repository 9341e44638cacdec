#pragma once

// The loops that are compiled for each instruction set. A complex number is two reals side by side,
// and every offset counts reals. A vector holds one element each of several transforms, so the
// butterflies are the same at any width.
//
// A block is such a set of transforms in the scratch. Its row j is the vector with their element j.

#include <array>
#include <bit>
#include <span>
#include <string>
#include <vector>

#include "core/arithmetic.hpp"
#include "fft/cpu/prefetcher.hpp"
#include "fft/cpu/roots.hpp"
#include "fft/problem.hpp"

namespace yoke::fft::cpu {

inline constexpr int largest_unrolled_radix = 32;
inline constexpr int largest_unrolled_prime = 13;
/// The primes above that share one butterfly, whose cost grows with their square.
inline constexpr int largest_prime_radix = 127;
/// The pairs of results that this butterfly sums at a time.
inline constexpr int prime_sums = 4;

/// What the choice of a method needs to know of an instruction set.
struct Simd {
  Index width = 1;       ///< complex numbers in a vector
  bool is_wide = false;  ///< like AVX-512, it has 32 registers, and masks that cost nothing

  /// Whether that radix has a butterfly of its own.
  [[nodiscard]] constexpr bool unrolls(Index radix) const {
    if (radix <= 16) return radix > 0;
    return is_wide && (radix == 18 || radix == 20 || radix == 21 || radix == 24 || radix == 25 ||
                       radix == 27 || radix == 28 || radix == 32);
  }

  /// Whether `Butterflies::split` exists for it.
  [[nodiscard]] constexpr bool splits(Index radix) const {
    const bool fills_vectors = radix >= (is_wide ? width / 2 : width);
    return unrolls(radix) && fills_vectors && radix >= 3 && radix != 11 && radix != 13;
  }

  /// Likewise `Butterflies::whole_lines`.
  [[nodiscard]] constexpr bool has_whole_lines(Index radix) const {
    return unrolls(radix) && width >= 4 && radix >= width && !fits_registers(radix);
  }

  /// Likewise `Kernels::in_registers`, for a whole line.
  [[nodiscard]] constexpr bool fits_registers(Index n) const {
    return is_wide && n >= 32 && n <= 32 * width && (n & (n - 1)) == 0;
  }
};

/// The n1 of the four-step method in `Kernels::in_registers`.
constexpr int rows_in_registers(Index n) {
  return n <= 32 ? 4 : n <= 128 ? 8 : 16;
}

/// Where one butterfly, or one square of numbers, is read and written.
struct Site {
  Index from = 0;
  Index to = 0;
  Index entry = 0;  ///< in the pass's table
};

/// The arguments of a kernel. At each site, vector j is read at `in + from + reads[j]`, and vector
/// k is written at `out + to + writes[k]`.
template <class T>
struct Pass {
  std::span<const Site> sites;  ///< one more may be read
  const Index* reads = nullptr;
  const Index* writes = nullptr;
  const T* twiddles = nullptr;
  std::array<T, 2> turn{};  ///< (-sign, sign) for the sign of the exponent
  T scale = 1;
  int radix = 1;
  int lanes = 1;                   ///< the places of a vector that are used
  const T* prime_roots = nullptr;  ///< see `prime_butterfly`, if the radix is not unrolled
  Index offset = 0;                ///< for the kernels that name it
  /// Whether each site first asks for the cache lines of the next: `twiddled` for those that it
  /// reads, and `last` and the transpositions for those that they write.
  bool looks_ahead = false;
};

/// `prefetcher` may be null.
template <class T>
using Kernel = void (*)(const Pass<T>& pass, const T* in, T* out, Prefetcher* prefetcher);

/// Steps of decimation in frequency: y[q] = sum over p of x[p] exp(sign 2 pi i p q / radix).
template <class T>
struct Butterflies {
  /// Multiplies y[0] by `scale`, and the others by the `twiddles` from `entry` on.
  Kernel<T> twiddled = nullptr;

  /// Writes `lanes` places of each y[q] as it is.
  Kernel<T> last = nullptr;

  /// Like `twiddled`, but each twiddle is a vector, and the results are transposed. Lane l becomes
  /// row l of blocks that lie `offset` apart, each for a vector's worth of q. The last of those
  /// steps back so as to be full. A radix below the width reads only `lanes` places.
  Kernel<T> split = nullptr;

  /// Transforms and scales a vector's worth of contiguous lines, which are transposed in registers.
  /// `reads` and `writes` have the lines.
  Kernel<T> whole_lines = nullptr;
};

template <class T>
struct Kernels {
  Simd simd;
  /// By radix; the entry 0 is for the larger primes.
  std::array<Butterflies<T>, largest_unrolled_radix + 1> butterflies{};

  /// By the logarithm of the length; see `in_registers`.
  std::array<Kernel<T>, 9> lines{};

  /// Transposes squares, with the `reads` from `entry` on.
  Kernel<T> transpose = nullptr;

  /// The same, after multiplying each by its twiddles, which are in the order of their use.
  Kernel<T> transpose_twiddled = nullptr;

  /// The same, and also by the number at `in + offset` that has the row's index.
  Kernel<T> transpose_twiddled_twice = nullptr;

  /// Copy `radix` elements, `offset` apart, number by number: from the lines at `reads` to a
  /// block's rows at `writes`, and the other way round.
  Kernel<T> gather = nullptr;
  Kernel<T> scatter = nullptr;

  /// out[k] = a[k] b[k], which may be in place.
  void (*multiply)(const T* a, const T* b, T* out, Index count) = nullptr;

  /// Between the transform of 2 h reals and that of the h complex numbers that they form in pairs.
  /// With e, o = in[k] +- conj(in[h - k]): out[k] = e + t[k] o, and out[h - k] = conj(e - t[k] o).
  /// `range` lies within 1 to h / 2. It does so for each of `lines`, and may be in place.
  void (*untangle)(const T* in, T* out, Index h, Range range, const T* t, Dimension lines,
                   Prefetcher* prefetcher) = nullptr;

  [[nodiscard]] const Butterflies<T>& of_radix(Index radix) const {
    return butterflies[simd.unrolls(radix) ? radix : 0];
  }

  /// Transforms a contiguous line at each site: a `split` and a `last` pass, in registers.
  [[nodiscard]] Kernel<T> in_registers(Index n) const {
    return lines[std::countr_zero(static_cast<std::size_t>(n))];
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

#pragma once

// A circular convolution that reads its signal once, writes its result once, and is otherwise on
// chip. Decimation in frequency leaves the spectrum with its digits reversed, and decimation in
// time takes it so, so nothing is ever reordered and every stage works in place. The way back is a
// forward transform of the conjugate, with the same tables.
//
// With a chirp on both sides this is Bluestein's transform of any length up to half of its own.

#include <array>
#include <cstdint>
#include <tuple>

#include "core/arithmetic.hpp"
#include "fft/gpu/butterflies.hpp"

namespace yoke::fft::gpu {

// Offsets within a line stay in 32 bits, which take half the registers.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

/// Lines of the caller's, with zeros after `length`. Each point may be multiplied by a chirp.
template <class Real>
struct Ends {
  const Complex<Real>* input = nullptr;
  Complex<Real>* output = nullptr;
  Index input_distance = 0;
  Index output_distance = 0;
  int length = 0;
  const Complex<Real>* chirp = nullptr;

  template <int N>
  YOKE_KERNEL_CODE void load(Index line, int first, int stride, Complex<Real> (&x)[N]) const {
    const Complex<Real>* const from = input + line * input_distance + first;
    if (chirp == nullptr) {
      YOKE_UNROLL
      for (int k = 0; k < N; ++k) x[k] = from[k * stride];
      return;
    }
    YOKE_UNROLL
    for (int k = 0; k < N; ++k)
      x[k] = k <= N / 2 && first + k * stride < length ? from[k * stride] : Complex<Real>{};
    YOKE_UNROLL
    for (int k = 0; k <= N / 2; ++k) {
      if (first + k * stride < length) x[k] = x[k] * chirp[first + k * stride];
    }
  }

  /// Of the conjugates of `x`.
  template <int N>
  YOKE_KERNEL_CODE void store(Index line, int first, int stride,
                              const Complex<Real> (&x)[N]) const {
    Complex<Real>* const to = output + line * output_distance + first;
    if (chirp == nullptr) {
      YOKE_UNROLL
      for (int k = 0; k < N; ++k) to[k * stride] = conj(x[k]);
      return;
    }
    Complex<Real> factors[N / 2 + 1];
    YOKE_UNROLL
    for (int k = 0; k <= N / 2; ++k)
      factors[k] = first + k * stride < length ? chirp[first + k * stride] : Complex<Real>{};
    YOKE_UNROLL
    for (int k = 0; k <= N / 2; ++k) {
      if (first + k * stride < length) to[k * stride] = conj(x[k]) * factors[k];
    }
  }
};

/// Where bins k and -k are. A real signal is convolved as a complex one of half the length, in
/// which Z[k] becomes A[k] Z[k] + B[k] conj(Z[-k]).
struct BinPair {
  std::uint16_t first;
  std::uint16_t second;
};

template <class Real>
struct Convolution {
  Ends<Real> ends;
  Index lines = 0;
  const Complex<Real>* twiddles = nullptr;  ///< each stage's table, but the last has none

  /// Line k uses row k % `filters`, a power of two. Within a row, bin 16 b + k of the reversed
  /// order is at k * size / 16 + b. With `pairs`, it has four rows of size / 2 + 1: A and B of
  /// either bin.
  const Complex<Real>* spectrum = nullptr;
  int filters = 1;
  const BinPair* pairs = nullptr;
};

template <int... Radices>
struct Size {
  static constexpr int stages = sizeof...(Radices) + 1;
  static constexpr std::array<int, stages> radices{Radices..., 16};
  static constexpr int points = (16 * ... * Radices);

  /// Between the points of one butterfly.
  static constexpr int stride(int stage) {
    return stage < 0 ? points : stride(stage - 1) / radix(stage);
  }
  static constexpr int radix(int stage) { return std::array<int, stages>{Radices..., 16}[stage]; }
  static constexpr int table_start(int stage) {
    return stage == 0 ? 0
                      : table_start(stage - 1) + twiddle_rows(radix(stage - 1)) * stride(stage - 1);
  }
};

/// The sizes that have a kernel, by their radices before a last one of 16.
using Sizes = std::tuple<Size<4>, Size<8>, Size<12>, Size<16>, Size<6, 4>, Size<2, 16>, Size<3, 16>,
                         Size<4, 16>, Size<5, 16>, Size<6, 16>, Size<8, 16>, Size<10, 16>,
                         Size<12, 16>, Size<16, 16>, Size<5, 4, 16>, Size<6, 4, 16>, Size<8, 4, 16>,
                         Size<9, 4, 16>, Size<10, 4, 16>, Size<12, 4, 16>>;

/// Calls `body(size)` with the one of them that has so many points.
template <class Body>
void with_size(int points, Body body) {
  std::apply([&](auto... size) { ((size.points == points ? body(size) : void()), ...); }, Sizes());
}

/// One thread's part in one line. No value outlives a phase, so a phase may run thread by thread.
template <class Real, class S>
class OnChip {
 public:
  static constexpr int threads = S::points / (S::points > 8192 ? 32 : 16);
  /// One spare in 17 keeps the last stage's threads on different banks.
  static constexpr int room = S::points / 16 * 17;

  YOKE_KERNEL_CODE OnChip(const Convolution<Real>& work, Index line, int thread,
                          Complex<Real>* shared)
      : work_(work), line_(line), thread_(thread), shared_(shared) {}

  /// Calls `phase(body, is_local)` for each in turn. The threads must wait for each other after it,
  /// but only in groups of 16 if it is local.
  template <class Phase>
  YOKE_KERNEL_CODE static void run(bool has_pairs, Phase phase) {
    run_from<0>(has_pairs, phase);
  }

 private:
  /// A stage forward, all the later ones, and the same stage back.
  template <int Stage, class Phase>
  YOKE_KERNEL_CODE static void run_from(bool has_pairs, Phase phase) {
    constexpr int last = S::stages - 1;
    constexpr bool ends_locally = S::radix(last - 1) == 16;
    if constexpr (Stage < last) {
      phase([](const OnChip& own) { own.forward<Stage>(); }, ends_locally && Stage == last - 1);
      run_from<Stage + 1>(has_pairs, phase);
      phase([](const OnChip& own) { own.backward<Stage>(); }, Stage == 0);
    } else if (has_pairs) {
      phase([](const OnChip& own) { own.transform_last(); }, false);
      phase([](const OnChip& own) { own.multiply_pairs(); }, false);
      phase([](const OnChip& own) { own.transform_last(); }, ends_locally);
    } else {
      phase([](const OnChip& own) { own.multiply(); }, ends_locally);
    }
  }

  /// Calls `body(butterfly, x)` for this thread's butterflies, with room for their points.
  template <int Stage, class Body>
  YOKE_KERNEL_CODE void for_each_butterfly(Body body) const {
    constexpr int radix = S::radix(Stage);
    constexpr int count = S::points / radix;
    YOKE_UNROLL
    for (int first = 0; first < count; first += threads) {
      Complex<Real> x[radix];
      const unsigned butterfly = thread_ + first;
      if (first + threads <= count || butterfly < count) body(butterfly, x);
    }
  }

  template <int Stage>
  [[nodiscard]] YOKE_KERNEL_CODE Complex<Real>& point(unsigned butterfly, int k) const {
    constexpr int stride = S::stride(Stage);
    constexpr int span = stride * S::radix(Stage);
    const unsigned first = butterfly / stride * span + butterfly % stride;
    return shared_[first + first / 16 + k * (stride + stride / 16)];
  }

  template <int Stage, int N>
  YOKE_KERNEL_CODE void read(unsigned butterfly, Complex<Real> (&x)[N]) const {
    YOKE_UNROLL
    for (int k = 0; k < N; ++k) x[k] = point<Stage>(butterfly, k);
  }

  template <int Stage, int N>
  YOKE_KERNEL_CODE void write(unsigned butterfly, const Complex<Real> (&x)[N]) const {
    YOKE_UNROLL
    for (int k = 0; k < N; ++k) point<Stage>(butterfly, k) = x[k];
  }

  template <int Stage, int N>
  YOKE_KERNEL_CODE void apply_twiddles(unsigned butterfly, Complex<Real> (&x)[N]) const {
    constexpr int stride = S::stride(Stage);
    constexpr int start = S::table_start(Stage);
    twiddle(x, work_.twiddles + start + butterfly % stride, stride);
  }

  template <int Stage>
  YOKE_KERNEL_CODE void forward() const {
    constexpr int stride = S::stride(Stage);
    for_each_butterfly<Stage>([&](unsigned butterfly, auto& x) {
      if constexpr (Stage == 0) {
        work_.ends.load(line_, static_cast<int>(butterfly), stride, x);
      } else {
        read<Stage>(butterfly, x);
      }
      transform(x);
      apply_twiddles<Stage>(butterfly, x);
      write<Stage>(butterfly, x);
    });
  }

  template <int Stage>
  YOKE_KERNEL_CODE void backward() const {
    constexpr int stride = S::stride(Stage);
    for_each_butterfly<Stage>([&](unsigned butterfly, auto& x) {
      read<Stage>(butterfly, x);
      apply_twiddles<Stage>(butterfly, x);
      transform(x);
      if constexpr (Stage == 0) {
        work_.ends.store(line_, static_cast<int>(butterfly), stride, x);
      } else {
        write<Stage>(butterfly, x);
      }
    });
  }

  /// The last stage forward, the product and the first stage back, all in registers.
  YOKE_KERNEL_CODE void multiply() const {
    const Complex<Real>* const filter =
        work_.spectrum + (static_cast<int>(line_) & (work_.filters - 1)) * S::points;
    for_each_butterfly<S::stages - 1>([&](unsigned butterfly, auto& x) {
      read<S::stages - 1>(butterfly, x);
      transform(x);
      YOKE_UNROLL
      for (int k = 0; k < 16; ++k) x[k] = conj(x[k] * (filter + butterfly)[k * (S::points / 16)]);
      transform(x);
      write<S::stages - 1>(butterfly, x);
    });
  }

  YOKE_KERNEL_CODE void transform_last() const {
    for_each_butterfly<S::stages - 1>([&](unsigned butterfly, auto& x) {
      read<S::stages - 1>(butterfly, x);
      transform(x);
      write<S::stages - 1>(butterfly, x);
    });
  }

  YOKE_KERNEL_CODE void multiply_pairs() const {
    constexpr int count = S::points / 2 + 1;
    for (int k = thread_; k < count; k += threads) {
      const BinPair pair = work_.pairs[k];
      const Complex<Real>* const factors = work_.spectrum + k;
      Complex<Real>& first = shared_[pair.first + pair.first / 16];
      Complex<Real>& second = shared_[pair.second + pair.second / 16];
      const Complex<Real> a = first;
      const Complex<Real> b = second;
      first = conj(factors[0] * a + factors[count] * conj(b));
      second = conj(factors[2 * count] * b + factors[3 * count] * conj(a));
    }
  }

  const Convolution<Real>& work_;
  Index line_;
  int thread_;
  Complex<Real>* shared_;
};

/// A stage of a convolution that is too long for the chip, in the device's memory. An item is a
/// butterfly, and each line of `stride` x Radix points leaves Radix of `stride`, or comes from
/// them.
template <class Real, int Radix>
struct OuterStage {
  Ends<Real> ends;
  Complex<Real>* parts;
  int stride;
  const Complex<Real>* twiddles;
  bool is_backward;

  YOKE_KERNEL_CODE void operator()(Index item) const {
    const unsigned line = static_cast<unsigned>(item) / stride;
    const auto first = static_cast<int>(static_cast<unsigned>(item) % stride);
    Complex<Real>* const own = parts + Index{line} * Radix * stride + first;
    Complex<Real> x[Radix];
    if (is_backward) {
      YOKE_UNROLL
      for (int k = 0; k < Radix; ++k) x[k] = conj(own[k * stride]);
      twiddle(x, twiddles + first, stride);
      transform(x);
      ends.store(line, first, stride, x);
    } else {
      ends.load(line, first, stride, x);
      transform(x);
      twiddle(x, twiddles + first, stride);
      YOKE_UNROLL
      for (int k = 0; k < Radix; ++k) own[k * stride] = x[k];
    }
  }
};

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

}  // namespace yoke::fft::gpu

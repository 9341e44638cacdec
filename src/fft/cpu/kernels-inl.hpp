// Highway includes this file once for each instruction set.
#if defined(YOKE_FFT_CPU_KERNELS) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_FFT_CPU_KERNELS
#undef YOKE_FFT_CPU_KERNELS
#else
#define YOKE_FFT_CPU_KERNELS
#endif

#include <array>
#include <utility>

#include "fft/cpu/lines-inl.hpp"
#include "fft/cpu/moves-inl.hpp"
#include "fft/cpu/passes-inl.hpp"

namespace yoke::fft::cpu::HWY_NAMESPACE {

template <class P, int N>
constexpr Kernel<typename P::Real> line_kernel() {
  if constexpr (P::simd.fits_registers(N)) return line_pass<P, N>;
  return nullptr;
}

template <class P, int... Logarithm>
constexpr auto line_kernels(std::integer_sequence<int, Logarithm...> /*logarithms*/) {
  return std::array{line_kernel<P, 1 << Logarithm>()...};
}

template <class P, int Radix>
constexpr Butterflies<typename P::Real> butterflies_of() {
  Butterflies<typename P::Real> loops;
  if constexpr (Radix == 0 || P::simd.unrolls(Radix)) {
    loops.twiddled = twiddled_pass<P, Radix>;
    loops.last = last_pass<P, Radix>;
  }
  if constexpr (P::simd.splits(Radix)) loops.split = split_pass<P, Radix>;
  if constexpr (P::simd.has_whole_lines(Radix)) loops.whole_lines = whole_lines_pass<P, Radix>;
  return loops;
}

template <class P, int... Radix>
constexpr Kernels<typename P::Real> kernels_of(std::integer_sequence<int, Radix...> /*radices*/) {
  return {P::simd,
          {butterflies_of<P, Radix>()...},
          line_kernels<P>(std::make_integer_sequence<int, 9>()),
          transpose<P, 0>,
          transpose<P, 1>,
          transpose<P, 2>,
          gather<P>,
          scatter<P>,
          multiply<P>,
          untangle<P>};
}

/// All the kernels, on packs of the type P.
template <class P>
inline constexpr auto kernels_on =
    kernels_of<P>(std::make_integer_sequence<int, largest_unrolled_radix + 1>());

}  // namespace yoke::fft::cpu::HWY_NAMESPACE

#endif

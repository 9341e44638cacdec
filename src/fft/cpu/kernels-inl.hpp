// Highway includes this file once for each instruction set.
#if defined(YOKE_FFT_CPU_KERNELS) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_FFT_CPU_KERNELS
#undef YOKE_FFT_CPU_KERNELS
#else
#define YOKE_FFT_CPU_KERNELS
#endif

#include <utility>

#include "fft/cpu/moves-inl.hpp"
#include "fft/cpu/passes-inl.hpp"

namespace yoke::fft::cpu::HWY_NAMESPACE {

template <class P, int... Radix>
constexpr Kernels<typename P::Real> kernels_of(std::integer_sequence<int, Radix...> /*radices*/) {
  return {P::width,
          {butterflies_of<P, Radix>()...},
          gather<P>,
          scatter<P>,
          scatter_twiddled<P>,
          multiply<P>,
          untangle<P>};
}

/// All the kernels, on packs of the type P.
template <class P>
inline constexpr auto kernels_on =
    kernels_of<P>(std::make_integer_sequence<int, largest_unrolled_radix + 1>());

}  // namespace yoke::fft::cpu::HWY_NAMESPACE

#endif

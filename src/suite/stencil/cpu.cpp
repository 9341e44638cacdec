#include "suite/stencil/cpu.hpp"

#include "suite/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/stencil/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include "suite/store-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::stencil::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using suite::HWY_NAMESPACE::store_to;

template <class T>
void sweep_row(const T* row, T* result, Index n, Index pitch, bool bypasses_cache) {
  constexpr hn::ScalableTag<T> reals;
  constexpr Index lanes = hn::MaxLanes(reals);
  const auto centre = hn::Set(reals, static_cast<T>(centre_weight));
  const auto edge = hn::Set(reals, static_cast<T>(edge_weight));
  const auto corner = hn::Set(reals, static_cast<T>(corner_weight));
  for (Index j = 0; j < n; j += lanes) {
    const T* const here = row + j;
    const T* const above = here - pitch;
    const T* const below = here + pitch;
    const auto edges = hn::Add(hn::Add(hn::Load(reals, above), hn::Load(reals, below)),
                               hn::Add(hn::LoadU(reals, here - 1), hn::LoadU(reals, here + 1)));
    const auto corners = hn::Add(hn::Add(hn::LoadU(reals, above - 1), hn::LoadU(reals, above + 1)),
                                 hn::Add(hn::LoadU(reals, below - 1), hn::LoadU(reals, below + 1)));
    auto next = hn::MulAdd(corner, corners,
                           hn::MulAdd(edge, edges, hn::Mul(centre, hn::Load(reals, here))));
    if (j + lanes > n) next = hn::IfThenElseZero(hn::FirstN(reals, n - j), next);
    store_to(result + j, next, bypasses_cache);
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace yoke::suite::stencil::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::stencil {

template <class T>
void sweep_row(const T* row, T* result, Index n, Index pitch, bool bypasses_cache) {
  YOKE_BEST_VERSION(sweep_row<T>)(row, result, n, pitch, bypasses_cache);
}

template void sweep_row(const float*, float*, Index, Index, bool);
template void sweep_row(const double*, double*, Index, Index, bool);

}  // namespace yoke::suite::stencil
#endif

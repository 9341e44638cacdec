#include "suite/stencil/cpu.hpp"

#include "core/simd.hpp"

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
using suite::HWY_NAMESPACE::prefetch_beyond;
using suite::HWY_NAMESPACE::store_to;

/// The weighted sums of a vector of cells and those above and below them.
template <class T, class Vector>
HWY_INLINE Vector weigh(const T* cells, Index pitch, Vector middle, Vector ends) {
  constexpr hn::ScalableTag<T> reals;
  return hn::MulAdd(ends, hn::Add(hn::Load(reals, cells - pitch), hn::Load(reals, cells + pitch)),
                    hn::Mul(middle, hn::Load(reals, cells)));
}

/// A column of three cells gives its own cell one sum, and both neighbours another. So every load
/// is aligned, and only that second sum moves between lanes.
template <class T>
void sweep_row(const T* row, T* result, Index n, Index pitch, bool bypasses_cache) {
  constexpr hn::ScalableTag<T> reals;
  constexpr hn::RebindToSigned<decltype(reals)> integers;
  constexpr Index lanes = hn::MaxLanes(reals);
  const auto centre = hn::Set(reals, static_cast<T>(centre_weight));
  const auto edge = hn::Set(reals, static_cast<T>(edge_weight));
  const auto corner = hn::Set(reals, static_cast<T>(corner_weight));
  const auto wrap = hn::Set(integers, lanes - 1);
  const auto from_left = hn::IndicesFromVec(reals, hn::And(hn::Iota(integers, lanes - 1), wrap));
  const auto from_right = hn::IndicesFromVec(reals, hn::And(hn::Iota(integers, 1), wrap));

  auto before = weigh(row - lanes, pitch, edge, corner);
  auto here = weigh(row, pitch, edge, corner);
  for (Index j = 0; j < n; j += lanes) {
    prefetch_beyond(row + pitch + j);
    const auto after = weigh(row + j + lanes, pitch, edge, corner);
    const auto left =
        hn::TableLookupLanes(hn::IfThenElse(hn::FirstN(reals, lanes - 1), here, before), from_left);
    const auto right =
        hn::TableLookupLanes(hn::IfThenElse(hn::FirstN(reals, 1), after, here), from_right);
    auto next = hn::Add(weigh(row + j, pitch, centre, edge), hn::Add(left, right));
    if (j + lanes > n) next = hn::IfThenElseZero(hn::FirstN(reals, n - j), next);
    store_to(result + j, next, bypasses_cache);
    before = here;
    here = after;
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

#include "suite/scan/cpu.hpp"

#include <bit>

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/scan/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include "suite/store-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::scan::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using suite::HWY_NAMESPACE::prefetch_beyond;
using suite::HWY_NAMESPACE::store_to;

template <class T>
T scan_and_sum(const Piece<T>& piece) {
  constexpr hn::ScalableTag<T> reals;
  constexpr hn::RebindToSigned<decltype(reals)> integers;
  constexpr int lanes = hn::MaxLanes(reals);
  using Reals = hn::Vec<decltype(reals)>;
  // Step s of the Hillis-Steele scan adds to each lane the one 2^s before it.
  constexpr int steps = std::countr_zero(unsigned{lanes});
  const auto last_lane = hn::IndicesFromVec(reals, hn::Set(integers, lanes - 1));

  const Index whole = round_down(piece.count, lanes);
  Reals carry = hn::Set(reals, piece.before);
  Reals ahead = hn::Zero(reals);
  for (Index k = 0; k < whole; k += lanes) {
    if (piece.next != nullptr) {
      prefetch_beyond(piece.next + k);
      ahead = hn::Add(ahead, hn::Load(reals, piece.next + k));
    }
    Reals sums = hn::Load(reals, piece.values + k);
#pragma GCC unroll 4
    for (int step = 0; step < steps; ++step) {
      const auto earlier = hn::Iota(integers, -(1 << step));
      const auto source = hn::IndicesFromVec(reals, hn::Max(earlier, hn::Zero(integers)));
      const auto is_first = hn::RebindMask(reals, hn::Lt(earlier, hn::Zero(integers)));
      sums = hn::Add(sums, hn::IfThenZeroElse(is_first, hn::TableLookupLanes(sums, source)));
    }
    store_to(piece.sums + k, hn::Add(sums, carry), piece.bypasses_cache);
    carry = hn::Add(carry, hn::TableLookupLanes(sums, last_lane));
  }
  hwy::FlushStream();
  T running = hn::GetLane(carry);
  for (Index k = whole; k < piece.count; ++k) piece.sums[k] = running += piece.values[k];
  return hn::GetLane(hn::SumOfLanes(reals, ahead));
}

}  // namespace
}  // namespace yoke::suite::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::scan {

template <class T>
T scan_and_sum(const Piece<T>& piece) {
  return YOKE_BEST_VERSION(scan_and_sum<T>)(piece);
}

template float scan_and_sum(const Piece<float>&);
template double scan_and_sum(const Piece<double>&);

}  // namespace yoke::suite::scan
#endif

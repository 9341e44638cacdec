#include "suite/qtc/growth.hpp"

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/qtc/growth.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::qtc::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::uint32_t number_mask = max_points - 1;

/// Copies those of `count` free points that are near enough to the new member, and returns their
/// least key. `from` may be `to`.
std::uint32_t admit(const Problem& problem, std::uint32_t member_key, const FreePoints& from,
                    FreePoints& to, Index& count) {
  constexpr hn::ScalableTag<std::uint32_t> words;
  const auto all = [&](std::uint32_t value) HWY_ATTR { return hn::Set(words, value); };
  const Point member = problem.points[member_key & number_mask];
  const auto beyond = all(problem.limit() + 1);
  const std::uint32_t* const old_keys = from.keys.data();
  const std::uint32_t* const old_points = from.packed_points.data();
  std::uint32_t* const new_keys = to.keys.data();
  std::uint32_t* const new_points = to.packed_points.data();

  auto least = all(FreePoints::no_key);
  Index kept = 0;
  for (Index k = 0, end = count; k < end; k += hn::MaxLanes(words)) {
    const auto old = hn::LoadU(words, old_keys + k);
    const auto at = hn::LoadU(words, old_points + k);
    const auto dx = (at & all(0xffff)) - all(member.x);
    const auto dy = hn::ShiftRight<16>(at) - all(member.y);
    const auto squared = hn::Min(dx * dx + dy * dy, beyond);
    const auto key = hn::Max(old, hn::ShiftLeft<number_bits>(squared) | (old & all(number_mask)));
    const auto stays = hn::AndNot(old == all(member_key), key < hn::ShiftLeft<number_bits>(beyond));
    least = hn::Min(least, hn::IfThenElse(stays, key, least));
    hn::CompressStore(at, stays, words, new_points + kept);
    kept += hn::CompressStore(key, stays, words, new_keys + kept);
  }
  hn::StoreU(all(FreePoints::no_key), words, new_keys + kept);
  count = kept;
  return hn::GetLane(hn::MinOfLanes(words, least));
}

void grow(const Problem& problem, const FreePoints& free, int seed, FreePoints& scratch,
          std::vector<std::uint16_t>& members) {
  members.clear();
  Index count = problem.size();
  for (std::uint32_t key = seed; key != FreePoints::no_key;) {
    members.push_back(key & number_mask);
    key = admit(problem, key, members.size() == 1 ? free : scratch, scratch, count);
  }
}

}  // namespace
}  // namespace yoke::suite::qtc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::qtc {

void grow(const Problem& problem, const FreePoints& free, int seed, FreePoints& scratch,
          std::vector<std::uint16_t>& members) {
  YOKE_BEST_VERSION(grow)(problem, free, seed, scratch, members);
}

}  // namespace yoke::suite::qtc
#endif

#include "core/streaming_copy.hpp"

// These come first, so that no instruction set is in force for them.
#include <hwy/cache_control.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/streaming_copy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::HWY_NAMESPACE {
namespace {

void stream(const std::byte* from, std::byte* to, Index bytes) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr Index line = 64;
  const hn::CappedTag<std::uint8_t, line> lanes;
  const auto address = reinterpret_cast<std::intptr_t>(to);
  const Index first = std::min(round_up(address, line) - address, bytes);
  const Index end = first + round_down(bytes - first, line);
  std::memcpy(to, from, first);
  for (Index k = first; k < end; k += static_cast<Index>(hn::Lanes(lanes))) {
    hn::Stream(hn::LoadU(lanes, reinterpret_cast<const std::uint8_t*>(from + k)), lanes,
               reinterpret_cast<std::uint8_t*>(to + k));
  }
  std::memcpy(to + end, from + end, bytes - end);
  hwy::FlushStream();
}

}  // namespace
}  // namespace yoke::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke {

void streaming_copy(const std::byte* from, std::byte* to, Index bytes) {
  YOKE_BEST_VERSION(stream)(from, to, bytes);
}

}  // namespace yoke
#endif

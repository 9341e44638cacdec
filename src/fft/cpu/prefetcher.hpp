#pragma once

#include <array>
#include <cstdint>

#include "core/prefetch.hpp"

namespace yoke::fft::cpu {

inline constexpr Index line_bytes = 64;  ///< of a cache line

/// `rows` runs of `bytes` each, which start `stride` bytes apart.
struct Region {
  Index rows = 0;
  Index stride = 0;
  Index bytes = 0;
};

/// Brings the arrays of a thread's next task to its second-level cache during the present one.
///
/// A transform touches memory only in its first pass and its last, and by rows that the processor's
/// own prefetching does not follow. So the requests are spread evenly over all the butterflies.
class Prefetcher {
 public:
  /// All that is added will have been asked for when `advance` has counted `work` elements.
  explicit Prefetcher(Index work) : work_(work) {}

  /// At most twice: for the input and for the output.
  void add(const void* start, Region region) {
    if (region.rows == 0) return;
    // A line that the region shares with the one before it has come with that.
    const auto first = reinterpret_cast<std::intptr_t>(start) + line_bytes - 1;
    streams_[count_++] = {first, first + region.bytes, region};
    rate_ += ceil_div(region.rows * ceil_div(region.bytes, pair_bytes) << rate_bits, work_);
  }

  [[nodiscard]] bool is_idle() const { return rate_ == 0; }

  [[gnu::always_inline]] void advance(Index elements) {
    Stream* stream = &streams_[current_];
    due_ += rate_ * elements;
    Index pairs = due_ >> rate_bits;
    due_ &= (1 << rate_bits) - 1;
    for (; pairs > 0; --pairs) {
      const auto* at = reinterpret_cast<const char*>(stream->at);
      prefetch_line(at);
      prefetch_line(at + line_bytes);
      stream->at += pair_bytes;
      if (stream->at < stream->row_end) continue;
      stream->row_end += stream->rest.stride;
      stream->at = stream->row_end - stream->rest.bytes;
      if (--stream->rest.rows > 0) continue;
      if (current_ + 1 == count_) {
        rate_ = 0;
        return;
      }
      stream = &streams_[++current_];
    }
  }

 private:
  static constexpr Index pair_bytes = 2 * line_bytes;
  static constexpr int rate_bits = 16;

  struct Stream {
    std::intptr_t at;
    std::intptr_t row_end;
    Region rest;
  };

  Index work_;
  Index rate_ = 0;                    ///< pairs of cache lines for each element, in fixed point
  Index due_ = (1 << rate_bits) - 1;  ///< the fraction of a pair that is carried over
  int current_ = 0;
  int count_ = 0;
  std::array<Stream, 2> streams_;
};

}  // namespace yoke::fft::cpu

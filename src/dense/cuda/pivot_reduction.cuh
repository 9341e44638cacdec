#pragma once

// The pivot reduction across the blocks of the strip kernel. It costs two L2 cache latencies.
//
// Each block posts its best row in its own message buffer and reads the keys of all the others.
// Every block then picks the same winner, and fetches its row. Two sets of buffers alternate, which
// is enough, since no block can post message k + 2 before every block has posted k + 1, having
// finished with k.

#include <cstdint>

#include "dense/cuda/launch.hpp"
#include "device/cuda/warp.cuh"

namespace yoke::lu::cuda {

using yoke::cuda::lane;
using yoke::cuda::warp;
using yoke::cuda::warp_max;
using yoke::cuda::warp_size;
using yoke::cuda::whole_warp;

/// A row's rank as a pivot. The greatest magnitude wins, and then the first row, as in LAPACK.
struct PivotKey {
  std::uint64_t magnitude;  ///< the bits of |a|, which order as the numbers do
  int row;

  __device__ static PivotKey none() { return {0, ElectionMailbox::no_row}; }
  __device__ static PivotKey of(double entry, int row) {
    return {static_cast<std::uint64_t>(__double_as_longlong(entry)) & ~(1ULL << 63), row};
  }

  [[nodiscard]] __device__ bool beats(const PivotKey& other) const {
    return magnitude > other.magnitude || (magnitude == other.magnitude && row < other.row);
  }
};

/// The lane with the best key, or the first of several that have none. The magnitudes' leading
/// words nearly always settle it.
__device__ inline int best_lane(const PivotKey& key) {
  const auto greatest = [](bool competes, unsigned value) {
    const unsigned maximum = warp_max(competes ? value : 0);
    return competes && value == maximum;
  };
  const bool leads = greatest(true, static_cast<unsigned>(key.magnitude >> 32));
  unsigned lanes = __ballot_sync(whole_warp, leads);
  if ((lanes & (lanes - 1)) != 0) {
    const bool still_leads = greatest(leads, static_cast<unsigned>(key.magnitude));
    lanes = __ballot_sync(whole_warp, greatest(still_leads, ~static_cast<unsigned>(key.row)));
  }
  return __ffs(static_cast<int>(lanes)) - 1;
}

__device__ inline void post(StampedValue& to, std::uint64_t data, std::uint32_t message) {
  const StampedValue value = StampedValue::of(data, message);
  asm volatile("st.relaxed.sys.global.v2.u64 [%0], {%1, %2};" ::"l"(&to), "l"(value.words[0]),
               "l"(value.words[1])
               : "memory");
}

__device__ inline StampedValue read(const StampedValue& from) {
  StampedValue copy{};
  asm volatile("ld.relaxed.sys.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(copy.words[0]), "=l"(copy.words[1])
               : "l"(&from)
               : "memory");
  return copy;
}

/// A pivot candidate: its key, and in lane c its entry c.
struct Candidate {
  PivotKey key;
  double entry;
};

/// The messages for one step. One whole warp of each block takes part.
class PivotReduction {
 public:
  __device__ PivotReduction(MessageBuffers buffers, int step)
      : result_(static_cast<StampedRow*>(buffers.memory)),
        message_(buffers.first_message + step),
        // All keys are contiguous, so that polling them touches few cache lines.
        keys_(static_cast<StampedValue*>(buffers.memory) +
              (1 + message_ % 2 * gridDim.x) * MessageBuffers::values_per_block),
        rows_(keys_ + 2 * Index{gridDim.x}) {}

  /// Posts the block's best row.
  __device__ void enter(const Candidate& own) const {
    if (gridDim.x == 1) return;
    if (lane() < 2) {
      post(keys_[2 * Index{blockIdx.x} + lane()], lane() == 0 ? own.key.magnitude : own.key.row,
           message_);
    }
    post(rows_[Index{blockIdx.x} * warp_size + lane()], __double_as_longlong(own.entry), message_);
  }

  /// Waits for those of all blocks, and returns the best.
  [[nodiscard]] __device__ Candidate winner(const Candidate& own) const {
    if (gridDim.x == 1) return own;
    PivotKey best = PivotKey::none();
    Index best_block = 0;
    for (Index block = lane(); block < gridDim.x; block += warp_size) {
      StampedValue magnitude{};
      StampedValue row{};
      do {
        magnitude = read(keys_[2 * block]);
        row = read(keys_[2 * block + 1]);
      } while (!magnitude.is(message_) || !row.is(message_));
      if (const PivotKey key{magnitude.data(), static_cast<int>(row.data())}; key.beats(best)) {
        best = key;
        best_block = block;
      }
    }
    const int its_lane = best_lane(best);
    const Index its_block = __shfl_sync(whole_warp, best_block, its_lane);
    const PivotKey key{__shfl_sync(whole_warp, best.magnitude, its_lane),
                       __shfl_sync(whole_warp, best.row, its_lane)};

    StampedValue entry{};
    do {
      entry = read(rows_[its_block * warp_size + lane()]);
    } while (!entry.is(message_));
    return {key, __longlong_as_double(static_cast<long long>(entry.data()))};
  }

  /// Where one block may post a row for all the others.
  [[nodiscard]] __device__ StampedRow& result() const { return *result_; }

 private:
  StampedRow* result_;
  std::uint32_t message_;
  StampedValue* keys_;
  StampedValue* rows_;
};

}  // namespace yoke::lu::cuda

#pragma once

// A block's stable counting sort of a tile by one digit. A warp has 512 consecutive entries, and a
// thread every 32nd of those.

#include <algorithm>

#include "sparse/transpose/cuda/block.cuh"
#include "sparse/transpose/cuda/tables.hpp"

namespace yoke::transpose::cuda {

constexpr int per_warp = items_per_thread * warp_size;

/// This thread's first entry in the tile.
__device__ __forceinline__ int first_item() {
  return warp() * per_warp + lane();
}

/// A key has the digit in its lowest 10 bits. The next 9 are 0 and get its rank in the warp, and
/// the rest are the caller's.
using Keys = unsigned[items_per_thread];
constexpr int key_user_shift = gpu::widest_digit + 9;

/// Finds the lanes whose keys have the same lowest bits as this one's, five bits at a time: lane v
/// works out which lanes have the value v, and each then asks the lane of its own value. The
/// hardware's own match takes a step for each different digit.
class PeerFinder {
 public:
  __device__ PeerFinder() {
#pragma unroll
    for (int bit = 0; bit < lane_bits; ++bit) flips_[bit] = computed((lane() >> bit & 1) - 1U);
  }

  template <int Bits>
  [[nodiscard]] __device__ __forceinline__ unsigned lanes_like(unsigned key) const {
    unsigned with_own_value = whole_warp;
#pragma unroll
    for (int bit = 0; bit < std::min(Bits, +lane_bits); ++bit)
      with_own_value &= lanes_with(key & 1U << bit) ^ flips_[bit];
    const unsigned peers = __shfl_sync(whole_warp, with_own_value, key);
    if constexpr (Bits <= lane_bits) {
      return peers;
    } else {
      // One instruction turns the lowest bits of a register into predicates.
      return peers & lanes_like<Bits - lane_bits>(computed(key >> lane_bits));
    }
  }

 private:
  static constexpr int lane_bits = 5;

  /// The compiler makes three times the instructions of `__ballot_sync`.
  static __device__ __forceinline__ unsigned lanes_with(unsigned bit) {
    unsigned lanes = 0;
    asm volatile(
        "{ .reg .pred is_set;"
        "  setp.ne.u32 is_set, %1, 0;"
        "  vote.sync.ballot.b32 %0, is_set, 0xffffffff; }"
        : "=r"(lanes)
        : "r"(bit));
    return lanes;
  }

  unsigned flips_[lane_bits];
};

/// The block has at least a thread for each four digits.
class Ranker {
 public:
  /// Of the shared memory that it needs, aligned to 16 bytes.
  static constexpr int bytes(int threads, int bits) {
    return threads / warp_size * bins_for(bits) * int{sizeof(std::uint16_t)};
  }

  __device__ Ranker(void* memory, int bits)
      : counts_(static_cast<std::uint16_t*>(memory)), bits_(bits), bins_(bins_for(bits)) {}

  /// Ranks the keys of the warps that have any of the first `size` entries. The other entries of
  /// those must have the last digit, and so get the last places. Ends with a barrier.
  template <int Batch = 8>
  __device__ __forceinline__ void rank(Keys& keys, int size) const {
#pragma unroll
    for (int k = 0; k < max_bins / 8; k += warp_size) {
      if (k + lane() < bins_ / 8) reinterpret_cast<uint4*>(&count_of(0))[k + lane()] = {};
    }
    __syncwarp();
    if (warp() * per_warp < size) {
      if (bits_ <= 5) {
        rank_in_warp<5>(keys);
      } else if (bits_ <= 8) {
        rank_in_warp<8>(keys);
      } else {
        rank_in_warp<gpu::widest_digit>(keys);
      }
    }
    __syncthreads();
    counts_to_places<Batch>();
    __syncthreads();
  }

  [[nodiscard]] static __device__ unsigned digit_of(unsigned key) { return key % max_bins; }

  // Places in the sorted tile.

  [[nodiscard]] __device__ unsigned place_of(unsigned key) const {
    return count_of(key) + (key >> gpu::widest_digit) % per_warp;
  }
  [[nodiscard]] __device__ unsigned start_of(unsigned digit) const { return counts_[digit]; }

 private:
  static constexpr int bins_for(int bits) { return bits < 3 ? 8 : 1 << bits; }

  /// This warp's, of a key's digit.
  [[nodiscard]] __device__ std::uint16_t& count_of(unsigned key) const {
    return counts_[warp() * bins_ | digit_of(key)];
  }

  template <int Bits>
  __device__ __forceinline__ void rank_in_warp(Keys& keys) const {
    const PeerFinder finder;
    const unsigned earlier_lanes = (1U << lane()) - 1;
#pragma unroll
    for (unsigned& key : keys) {
      std::uint16_t& count = count_of(key);
      const unsigned peers = finder.lanes_like<Bits>(key);
      const unsigned rank = count + __popc(peers & earlier_lanes);
      __syncwarp();
      if ((peers & ~1U << lane()) == 0) count = static_cast<std::uint16_t>(rank + 1);
      __syncwarp();
      key = computed(key + (rank << gpu::widest_digit));
    }
  }

  /// A thread adds four digits at once, as quarters of a word. The other warps wait for this, so it
  /// issues several loads at a time.
  template <int Batch>
  __device__ __forceinline__ void counts_to_places() const {
    __shared__ unsigned sums[max_bins / 4 / warp_size];
    constexpr std::uint64_t ones = 0x0001'0001'0001'0001;
    const bool has_digits = warp() * warp_size < bins_ / 4;
    std::uint64_t running = 0;
    unsigned before = 0;
    if (has_digits) {
      for_each_warp<Batch>([&](std::uint64_t counts, std::uint64_t*, bool) { running += counts; });
      running *= ones;
      const auto own = static_cast<unsigned>(running >> 48);
      before = sum_in_warp(own) - own;
      if (lane() == warp_size - 1) sums[warp()] = before + own;
    }
    if (bins_ / 4 > warp_size) __syncthreads();
    if (!has_digits) return;
    for (int w = 0; w < warp(); ++w) before += sums[w];
    std::uint64_t places = (running << 16) + before * ones;
    for_each_warp<Batch>([&](std::uint64_t counts, std::uint64_t* quad, bool exists) {
      if (exists) *quad = places;
      places += counts;
    });
  }

  /// Calls `body(counts, where, exists)` for each warp's counts of this thread's digits.
  template <int Batch, class Body>
  __device__ __forceinline__ void for_each_warp(Body body) const {
    const int step = bins_ / 4;
    auto* const quads = reinterpret_cast<std::uint64_t*>(counts_);
    const int end = threadIdx.x < step ? static_cast<int>(blockDim.x) / warp_size * step : 0;
#pragma unroll 1
    for (int first = static_cast<int>(threadIdx.x); first < end; first += Batch * step) {
      std::uint64_t loaded[Batch];
#pragma unroll
      for (int w = 0, k = first; w < Batch; ++w, k += step) loaded[w] = k < end ? quads[k] : 0;
#pragma unroll
      for (int w = 0, k = first; w < Batch; ++w, k += step) body(loaded[w], quads + k, k < end);
    }
  }

  std::uint16_t* counts_;  ///< by warp and digit
  int bits_;
  int bins_;
};

}  // namespace yoke::transpose::cuda

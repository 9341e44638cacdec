#pragma once

// The pivot reduction across the blocks of the strip kernel. It costs two L2 cache latencies.
//
// Each block posts its best row in its own message buffer and reads the keys of all the others.
// Every block then picks the same winner, and fetches its row. There is no barrier and no fence:
// each 8-byte word, which memory delivers whole, holds 4 bytes of data and the number of the
// message, so a reader polls the data itself. Two sets of buffers alternate, which is enough, since
// no block can post message k + 2 before every block has posted k + 1, having finished with k.

#include <climits>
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

  __device__ static PivotKey none() { return {0, INT_MAX}; }
  __device__ static PivotKey of(double entry, int row) {
    return {static_cast<std::uint64_t>(__double_as_longlong(entry)) & ~(1ULL << 63), row};
  }

  [[nodiscard]] __device__ bool beats(const PivotKey& other) const {
    return magnitude > other.magnitude || (magnitude == other.magnitude && row < other.row);
  }
};

/// The best of the lanes' keys, in every lane.
__device__ inline PivotKey best_in_warp(const PivotKey& key) {
  const auto own_high = static_cast<unsigned>(key.magnitude >> 32);
  const unsigned high = warp_max(own_high);
  const unsigned low = warp_max(own_high == high ? static_cast<unsigned>(key.magnitude) : 0);
  const std::uint64_t magnitude = std::uint64_t{high} << 32 | low;
  const unsigned row = ~warp_max(key.magnitude == magnitude ? ~static_cast<unsigned>(key.row) : 0);
  return {magnitude, static_cast<int>(row)};
}

/// The first lane for which `condition` holds.
__device__ inline int lane_where(bool condition) {
  return __ffs(static_cast<int>(__ballot_sync(whole_warp, condition))) - 1;
}

/// 64 bits of data in two words, each stamped with the number of the message.
struct alignas(16) StampedValue {
  std::uint64_t words[2];

  __device__ void post(std::uint64_t data, std::uint32_t message) {
    const std::uint64_t stamp = std::uint64_t{message} << 32;
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(this),
                 "l"(stamp | (data & 0xffffffff)), "l"(stamp | data >> 32)
                 : "memory");
  }

  [[nodiscard]] __device__ StampedValue read() const {
    StampedValue copy{};
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(copy.words[0]), "=l"(copy.words[1])
                 : "l"(this)
                 : "memory");
    return copy;
  }

  [[nodiscard]] __device__ bool is(std::uint32_t message) const {
    return words[0] >> 32 == message && words[1] >> 32 == message;
  }
  [[nodiscard]] __device__ std::uint64_t data() const {
    return words[1] << 32 | (words[0] & 0xffffffff);
  }
};

/// A pivot candidate: its key, and in lane c its entry c.
struct Candidate {
  PivotKey key;
  double entry;
};

/// One warp of each block calls this with the block's best row, and gets the grid's.
__device__ inline Candidate reduce_pivot(const Candidate& own, void* buffers,
                                         std::uint32_t message) {
  constexpr int values_per_block = 2 + warp_size;
  static_assert(MessageBuffers::bytes_per_block == 2 * values_per_block * sizeof(StampedValue));
  const Index blocks = gridDim.x;
  if (blocks == 1) return own;

  // All keys are contiguous, so that polling them touches few cache lines.
  StampedValue* const keys =
      static_cast<StampedValue*>(buffers) + message % 2 * blocks * values_per_block;
  StampedValue* const rows = keys + 2 * blocks;
  if (lane() < 2) {
    keys[2 * Index{blockIdx.x} + lane()].post(lane() == 0 ? own.key.magnitude : own.key.row,
                                              message);
  }
  rows[Index{blockIdx.x} * warp_size + lane()].post(__double_as_longlong(own.entry), message);

  PivotKey best = PivotKey::none();
  Index best_block = 0;
  for (Index block = lane(); block < blocks; block += warp_size) {
    StampedValue magnitude{};
    StampedValue row{};
    do {
      magnitude = keys[2 * block].read();
      row = keys[2 * block + 1].read();
    } while (!magnitude.is(message) || !row.is(message));
    if (const PivotKey key{magnitude.data(), static_cast<int>(row.data())}; key.beats(best)) {
      best = key;
      best_block = block;
    }
  }
  const PivotKey winner = best_in_warp(best);
  const Index winning_block =
      __shfl_sync(whole_warp, best_block, lane_where(best.row == winner.row));

  StampedValue entry{};
  do {
    entry = rows[winning_block * warp_size + lane()].read();
  } while (!entry.is(message));
  return {winner, __longlong_as_double(static_cast<long long>(entry.data()))};
}

}  // namespace yoke::lu::cuda

#pragma once

// How the block that moves a tile reads the tables.

#include "sparse/transpose/cuda/tables.hpp"

namespace yoke::transpose::cuda {

/// Copies the block's tile to shared memory, and returns whether there is work. The loads are
/// issued together, so their latencies overlap.
template <class Offset>
__device__ __forceinline__ bool load_tile(const Tables<Offset>& tables, Index segments,
                                          const int* fault, Tile& tile) {
  const auto* const parts = reinterpret_cast<const unsigned*>(tables.tiles + blockIdx.x);
  const unsigned part = parts[threadIdx.x % (sizeof(Tile) / 4)];
  const int tiles = tables.firsts[segments].tile;
  const int found = *fault;
  if (threadIdx.x < sizeof(Tile) / 4) reinterpret_cast<unsigned*>(&tile)[threadIdx.x] = part;
  return __syncthreads_or(found) == 0 && blockIdx.x < tiles;
}

/// From a place in the sorted tile to one in the output, for one digit. Its parts are not added
/// until they are needed.
template <class Offset>
class RunOffset {
 public:
  __device__ __forceinline__ void request(const Tables<Offset>& tables, const Tile& tile,
                                          gpu::Runs runs, int bits, unsigned digit) {
    const Index run = (tile.segment << bits) + digit;
    if (tile.is_alone || digit >> bits != 0 || run >= runs.count) return;
    // Its lowest bytes are all that a narrower offset needs of a start.
    const char* const start = static_cast<const char*>(runs.starts.data) + run * runs.starts.bytes;
    start_ = sizeof(Offset) == 4 ? *reinterpret_cast<const unsigned*>(start) : runs.starts.at(run);
    before_group_ = tables.before_group[(Index{tile.group} << bits) + digit];
    in_group_ = tables.in_group[(Index{blockIdx.x} << bits) + digit];
  }

  /// `place` is the digit's first in the sorted tile. A tile that is alone writes its run's start.
  __device__ __forceinline__ Offset complete(const Tile& tile, gpu::Runs runs, int bits,
                                             unsigned digit, unsigned place) const {
    if (!tile.is_alone) return start_ + before_group_ + in_group_ - place;
    if (const Index run = (tile.segment << bits) + digit; run < runs.count)
      runs.starts.set(run, tile.begin + place);
    return static_cast<Offset>(tile.begin);
  }

 private:
  Offset start_ = 0;
  Offset before_group_ = 0;
  unsigned in_group_ = 0;
};

}  // namespace yoke::transpose::cuda

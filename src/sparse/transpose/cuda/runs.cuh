#pragma once

// How each entry of a tile finds the run that it is in: its line, or its piece. The first entry of
// each run and every 32nd get a mark in shared memory, and the others take the nearest before them.

#include "sparse/transpose/cuda/block.cuh"
#include "sparse/transpose/cuda/tables.hpp"

namespace yoke::transpose::cuda {

/// Of a tile with an entry for each item of the block. A barrier must follow.
template <class Mark>
__device__ __forceinline__ void clear_marks(Mark* marks) {
#pragma unroll
  for (int k = 0; k < items_per_thread * sizeof(Mark) / sizeof(uint4); ++k)
    reinterpret_cast<uint4*>(marks)[k * blockDim.x + threadIdx.x] = {};
}

/// The starts have been checked, so their lowest 32 bits place them in the tile. `mark_of` counts
/// runs from the tile's first. If the marks `Rise`, each has the first entry of its 32 added.
/// No mark may be 0. A barrier must follow.
template <bool Rise, class Mark, class MarkOf>
__device__ __forceinline__ void mark_runs(Mark* marks, const Tile& tile, Field starts,
                                          MarkOf mark_of) {
  const unsigned stride = starts.bytes / 4;
  const unsigned* const lowest =
      static_cast<const unsigned*>(starts.data) + Index{tile.first_run} * stride;
  const unsigned runs = tile.end_run - tile.first_run;
  const auto first = static_cast<unsigned>(tile.begin);
#pragma unroll 1
  for (Index run = threadIdx.x; run < runs; run += blockDim.x) {
    const unsigned* const own = lowest + run * stride;
    const unsigned begin = run == 0 ? 0 : own[0] - first;
    const unsigned end = run + 1 == runs ? tile.size : own[stride] - first;
    const unsigned mark = mark_of(static_cast<unsigned>(run));
    const unsigned group = begin / warp_size * warp_size;
    if (begin < end) marks[begin] = mark + (Rise ? group : 0);
#pragma unroll Rise ? 8 : 1
    for (unsigned k = group + warp_size; k < end; k += warp_size) marks[k] = mark + (Rise ? k : 0);
  }
}

/// The lanes of a warp ask for 32 entries from a multiple of 32.
template <class Mark>
__device__ __forceinline__ unsigned mark_of(const Mark* marks, int entry) {
  const unsigned own = marks[entry];
  const unsigned marked = __ballot_sync(whole_warp, own != 0) & whole_warp >> (31 - lane());
  return __shfl_sync(whole_warp, own, 31 - __clz(marked));
}

__device__ __forceinline__ Tile tile_of_input(const Buckets& b, unsigned number) {
  const unsigned begin = number << b.tile_bits;
  const unsigned size = min(static_cast<unsigned>(b.entries) - begin, 1U << b.tile_bits);
  return {begin, static_cast<int>(size), b.first_lines[number], b.first_lines[number + 1] + 1};
}

/// For a tile of the buckets' records, as they would lie end to end.
__device__ __forceinline__ void mark_pieces(unsigned* marks, const Tile& tile,
                                            const Buckets& buckets) {
  mark_runs<true>(marks, tile, {buckets.piece_starts, 4}, [&](unsigned run) {
    const unsigned piece = tile.first_run + run;
    return buckets.piece_sources[piece] - buckets.piece_starts[piece] +
           static_cast<unsigned>(tile.begin) + warp_size;
  });
}

/// Where the record of such an entry is.
__device__ __forceinline__ unsigned source_of(const unsigned* marks, int entry) {
  return mark_of(marks, entry) - warp_size + lane();
}

constexpr int lines_per_thread = 8;

template <class Int>
__device__ __forceinline__ bool check_lines(const Int* starts, Index lines, Index thread,
                                            Index entries, int tile_bits, unsigned* first_lines) {
  const Index first = (thread - lane()) * lines_per_thread + lane();
  if (first >= lines) return true;
  const auto left = static_cast<int>(min(lines - first, Index{lines_per_thread * warp_size}));
  Int begins[lines_per_thread];
  Int ends[lines_per_thread];
  load_items(starts + first, left, begins);
  load_items(starts + first + 1, left, ends);
  if (thread == 0 && (starts[0] != 0 || starts[lines] != entries)) return false;
#pragma unroll
  for (int i = 0; i < lines_per_thread; ++i) {
    if (begins[i] < 0 || ends[i] < begins[i] || ends[i] > entries) return false;
    const auto line = static_cast<unsigned>(first + Index{i} * warp_size);
    if (begins[i] < ends[i] && ends[i] == entries)
      first_lines[((entries - 1) >> tile_bits) + 1] = line;
#pragma unroll 1
    for (Int tile = (ends[i] - 1) >> tile_bits; tile > (begins[i] - 1) >> tile_bits; --tile)
      first_lines[tile] = line;
  }
  return true;
}

/// Threads from 0 on check the starts of a matrix's lines, and note the line in which each tile
/// begins, and after those the last that has entries.
__device__ __forceinline__ void check_lines(gpu::Runs lines, Index thread, Index entries,
                                            int tile_bits, unsigned* first_lines, int* fault) {
  const auto check = [&](const auto* starts) {
    if (!check_lines(starts, lines.count, thread, entries, tile_bits, first_lines))
      *fault = gpu::malformed;
  };
  lines.starts.bytes == 4 ? check(static_cast<const std::int32_t*>(lines.starts.data))
                          : check(static_cast<const Index*>(lines.starts.data));
}

/// Loads a matrix's indices as `load_items` does. One that has more than 32 bits gets them all set.
__device__ __forceinline__ void load_indices(Field field, Index first, int left,
                                             unsigned (&indices)[items_per_thread]) {
  if (field.bytes == 4)
    return load_items(static_cast<const unsigned*>(field.data) + first, left, indices);
  constexpr int batch = 8;
#pragma unroll
  for (int done = 0; done < items_per_thread; done += batch) {
    std::uint64_t loaded[batch];
    load_items(static_cast<const std::uint64_t*>(field.data) + first + Index{done} * warp_size,
               left - done * warp_size, loaded);
#pragma unroll
    for (int i = 0; i < batch; ++i)
      indices[done + i] = loaded[i] >> 32 == 0 ? static_cast<unsigned>(loaded[i]) : ~0U;
  }
}

/// Of indices that were loaded from the field. The limit has 32 bits.
__device__ __forceinline__ bool are_below(const unsigned (&indices)[items_per_thread], Field field,
                                          Index limit) {
  unsigned greatest = 0;
#pragma unroll
  for (const unsigned index : indices) greatest = max(greatest, index);
  return greatest < limit && (field.bytes == 8 || static_cast<int>(greatest) >= 0);
}

}  // namespace yoke::transpose::cuda

// The kernels that transpose a matrix whose pattern is symmetric. See gpu/buckets.hpp.

#include "sparse/transpose/cuda/launch.cuh"
#include "sparse/transpose/cuda/rank.cuh"
#include "sparse/transpose/cuda/runs.cuh"
#include "sparse/transpose/cuda/values.cuh"

namespace yoke::transpose::cuda {
namespace {

/// The lowest 32 bits of an item, which is all of a start or an index that has been checked.
__device__ __forceinline__ unsigned lowest_at(Field field, unsigned k) {
  return __ldg(reinterpret_cast<const unsigned*>(static_cast<const char*>(field.data) +
                                                 std::uint64_t{k} * field.bytes));
}

__device__ __forceinline__ unsigned hash_of(unsigned line) {
  const unsigned product = line * 0x9e37'79b1;
  return product ^ product >> 15;
}

/// A block swaps the values of so few entries that it takes them all at once. Blocks that run at
/// the same time then read neighbouring lines, and find them in the cache.
constexpr int swap_threads = 256;
constexpr int swaps_per_thread = 4;
constexpr unsigned swap_tile = swap_threads * swaps_per_thread;

/// In place of the records: the line in which each such tile begins, and then the last line.
__device__ __forceinline__ unsigned* first_swapped_lines(const Buckets& b) {
  return b.records;
}

/// Checks a tile's indices, and adds to the imbalance and the disorder. Neither needs each entry's
/// line: the entries add their part as if all were in one, and each line then takes its part away.
__global__ void __launch_bounds__(large_tile / items_per_thread, resident_light_blocks)
    check_pattern(const __grid_constant__ Buckets b) {
  await_earlier_kernels();
  const Tile tile = tile_of_input(b, blockIdx.x);
  const auto begin = static_cast<unsigned>(tile.begin);
  const int left = tile.size - first_item();
  const int fault = *b.fault;
  const unsigned first = begin + warp() * per_warp;
  unsigned latest = left > 0 && first > 0 ? lowest_at(b.indices, first - 1) : 0;
  Keys indices;
  load_indices(b.indices, tile.begin + first_item(), left, indices);
  if (__syncthreads_or(fault) != 0) return;

  unsigned imbalance = 0;
  unsigned disorder = 0;
  if (!are_below(indices, b.indices, b.new_lines.count)) *b.fault = gpu::malformed;
#pragma unroll
  for (int i = 0; i < items_per_thread; ++i) {
    // The first lane's turn with the last lane's index comes an item later.
    const unsigned turned = __shfl_sync(whole_warp, indices[i], lane() - 1);
    disorder += i * warp_size < left && indices[i] <= (lane() == 0 ? latest : turned);
    latest = turned;
    imbalance += hash_of(indices[i]);
  }
#pragma unroll 2
  for (Index line = Index{tile.first_run} + threadIdx.x; line < tile.end_run; line += blockDim.x) {
    const unsigned start = lowest_at(b.lines.starts, line);
    const unsigned end = min(lowest_at(b.lines.starts, line + 1), begin + tile.size);
    if (start >= end) continue;
    imbalance -= (end - max(start, begin)) * hash_of(line);
#pragma unroll 1
    for (unsigned k = (max(start, begin) + swap_tile - 1) / swap_tile; k * swap_tile < end; ++k)
      first_swapped_lines(b)[k] = line;
    if (end == b.entries) first_swapped_lines(b)[(end - 1) / swap_tile + 1] = line;
    if (start >= begin)
      disorder -= lowest_at(b.indices, start) <= (start > 0 ? lowest_at(b.indices, start - 1) : 0);
  }
  // The disorder of a tile is not negative, so it carries nothing into the other half.
  const std::uint64_t both =
      sum_in_block((std::uint64_t{imbalance} << 32) + static_cast<int>(disorder)).total;
  if (threadIdx.x != 0) return;
  atomicAdd(&b.counts->imbalance, static_cast<unsigned>(both >> 32));
  if (static_cast<unsigned>(both) != 0) b.counts->disorder = 1;
}

/// A thread's search for the entries (j, i) of several entries (i, j) at once.
class Search {
 public:
  static constexpr int batch = swaps_per_thread;

  __device__ explicit Search(const Buckets& buckets) : b_(buckets) {}

  /// In a stencil, (j, i) is as far from the end of its line as (i, j) is from the start of its
  /// own.
  __device__ __forceinline__ void guess(int n, unsigned entry, unsigned i, unsigned j) {
    lines_[n] = i;
    begins_[n] = lowest_at(b_.lines.starts, j);
    sizes_[n] = lowest_at(b_.lines.starts, j + 1) - begins_[n];
    places_[n] = sizes_[n] - 1 - min(entry - lowest_at(b_.lines.starts, i), sizes_[n] - 1);
  }

  /// Returns whether all exist.
  __device__ __forceinline__ bool complete() {
    unsigned smallest = ~0U;
#pragma unroll
    for (const unsigned size : sizes_) smallest = min(smallest, size);
    if (smallest == 0) return false;
    int misses[batch];
    if (try_places(misses)) return true;
    // Neighbouring indices often differ by 1, as do those of a node's unknowns.
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      places_[n] = misses[n] < 0 ? places_[n] - min(-misses[n], places_[n])
                                 : min(places_[n] + misses[n], sizes_[n] - 1);
    }
    if (try_places(misses)) return true;
    bool all_exist = true;
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      if (misses[n] != 0) all_exist &= bisect(n, misses[n]);
    }
    return all_exist;
  }

  [[nodiscard]] __device__ unsigned found(int n) const { return begins_[n] + places_[n]; }

 private:
  /// `misses` are the indices that are wanted, less those that are there.
  __device__ __forceinline__ bool try_places(int (&misses)[batch]) const {
    int any = 0;
#pragma unroll
    for (int n = 0; n < batch; ++n)
      any |= misses[n] = static_cast<int>(lines_[n] - lowest_at(b_.indices, found(n)));
    return any == 0;
  }

  __device__ __forceinline__ bool bisect(int n, int miss) {
    unsigned low = 0;
    unsigned high = sizes_[n];
#pragma unroll 1
    while (miss != 0) {
      low = miss > 0 ? places_[n] + 1 : low;
      high = miss > 0 ? high : places_[n];
      if (low == high) return false;
      places_[n] = (low + high) / 2;
      miss = static_cast<int>(lines_[n] - lowest_at(b_.indices, found(n)));
    }
    return true;
  }

  const Buckets& b_;
  unsigned lines_[batch];
  unsigned begins_[batch];
  unsigned sizes_[batch];
  unsigned places_[batch];
};

/// For each of the thread's entries, which are `swap_threads` apart.
__device__ __forceinline__ void swap_entries(const Buckets& b, const Tile& tile,
                                             const unsigned (&entries)[Search::batch],
                                             const unsigned (&indices)[Search::batch],
                                             const unsigned* marks) {
  Search search(b);
#pragma unroll
  for (int n = 0; n < Search::batch; ++n) {
    const unsigned k = threadIdx.x + n * swap_threads;
    const unsigned mark = mark_of(marks, k);
    search.guess(n, entries[n], k < tile.size ? mark - 1 : tile.end_run - 1, indices[n]);
    if (b.new_indices.bytes == 4) {
      static_cast<std::uint32_t*>(b.new_indices.data)[entries[n]] = indices[n];
    } else {
      static_cast<std::uint64_t*>(b.new_indices.data)[entries[n]] = indices[n];
    }
  }
  if (!search.complete()) {
    b.reports->may_be_symmetric = false;
    return;
  }
  with_value_type(b.values, [&](auto value) {
    using Value = decltype(value);
    if constexpr (!std::is_empty_v<Value>) {
      Value loaded[Search::batch];
#pragma unroll
      for (int n = 0; n < Search::batch; ++n)
        loaded[n] = static_cast<const Value*>(b.values.data)[search.found(n)];
#pragma unroll
      for (int n = 0; n < Search::batch; ++n)
        static_cast<Value*>(b.new_values.data)[entries[n]] = loaded[n];
    }
  });
}

__global__ void __launch_bounds__(swap_threads, 2 * resident_light_blocks)
    swap_values(const __grid_constant__ Buckets b) {
  __shared__ unsigned marks[swap_tile];
  const unsigned begin = blockIdx.x * swap_tile;
  const unsigned size = min(static_cast<unsigned>(b.entries) - begin, swap_tile);
  await_earlier_kernels();
  const unsigned* const lines = first_swapped_lines(b) + blockIdx.x;
  const Tile tile{begin, static_cast<int>(size), lines[0], lines[1] + 1};
  const int fault = *b.fault;
  const bool is_balanced = (b.counts->imbalance | b.counts->disorder) == 0;
  unsigned entries[Search::batch];
  unsigned indices[Search::batch];
#pragma unroll
  for (int n = 0; n < Search::batch; ++n) {
    const unsigned k = threadIdx.x + n * swap_threads;
    marks[k] = 0;
    entries[n] = begin + min(k, size - 1);  // Threads past the end repeat the last entry.
    indices[n] = lowest_at(b.indices, entries[n]);
  }
  if (thread_in_grid() == 0) {
    b.reports->status = {fault};
    if (!is_balanced) b.reports->may_be_symmetric = false;
  }
  if (fault != 0 || !is_balanced) return;
  __syncthreads();
  mark_runs<false>(marks, tile, b.lines.starts,
                   [&](unsigned line) { return tile.first_run + line + 1; });
  __syncthreads();
  swap_entries(b, tile, entries, indices, marks);
  // The first and the last tile also have the empty lines at the ends.
  const Index end = blockIdx.x + 1 == gridDim.x ? b.lines.count + 1 : tile.end_run;
  for (Index line = (blockIdx.x == 0 ? 0 : Index{tile.first_run}) + threadIdx.x; line < end;
       line += swap_threads)
    b.new_lines.starts.set(line, lowest_at(b.lines.starts, line));
}

}  // namespace

void launch_swap_values(cudaStream_t stream, const Buckets& buckets) {
  launch("check a pattern", check_pattern, buckets.tiles(),
         (1 << buckets.tile_bits) / items_per_thread, 0, stream, buckets);
  launch("swap a matrix's values", swap_values, ceil_div(buckets.entries, swap_tile), swap_threads,
         0, stream, buckets);
}

}  // namespace yoke::transpose::cuda

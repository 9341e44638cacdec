// The kernels that fill a pass's tables.

#include <algorithm>

#include "device/cuda/status.hpp"
#include "transpose/cuda/fields.cuh"

namespace yoke::transpose::cuda {
namespace {

constexpr int threads = 256;

__device__ Range segment_of(const Pass& pass, Index segment) {
  if (pass.segments.starts.data == nullptr) return {0, pass.entries};
  return {pass.segments.starts.index_at(segment), pass.segments.starts.index_at(segment + 1)};
}

/// Checks the lines' starts, and notes the line in which each tile begins.
__global__ void __launch_bounds__(threads)
    find_first_lines(gpu::Runs lines, Index entries, int tile_size, unsigned* first_lines,
                     int* fault) {
  const Index line = Index{blockIdx.x} * threads + threadIdx.x;
  if (line >= lines.count) return;
  const Index begin = lines.starts.index_at(line);
  const Index end = lines.starts.index_at(line + 1);
  if (begin < 0 || end < begin || end > entries || (line == 0 && begin != 0)) {
    *fault = 1;
    return;
  }
  const int tile_bits = __ffs(tile_size) - 1;
  Index tile = (begin + tile_size - 1) >> tile_bits;
  for (; tile << tile_bits < end; ++tile) first_lines[tile] = static_cast<unsigned>(line);
  if (begin < end && end == entries) first_lines[tile] = static_cast<unsigned>(line);
}

/// One block numbers the tiles and groups. Both counts are summed at once, as halves of a word.
template <class Offset>
__global__ void __launch_bounds__(1024)
    cut_segments(const __grid_constant__ Pass pass, Tables<Offset> tables) {
  __shared__ std::uint64_t sums[warp_size];
  if (*pass.fault != 0) return;
  const auto counts = [&](Index segment) {
    const auto tiles = static_cast<unsigned>(
        (segment_of(pass, segment).size() + tables.tile_size - 1) >> (__ffs(tables.tile_size) - 1));
    return std::uint64_t{(tiles + tables.tiles_per_group - 1) / tables.tiles_per_group} << 32 |
           tiles;
  };
  const auto halves = [](std::uint64_t both) {
    return Firsts{static_cast<int>(both), static_cast<int>(both >> 32)};
  };
  const Range own = even_part(pass.segments.count, 1024, threadIdx.x);
  std::uint64_t total = 0;
  for (Index segment = own.begin; segment < own.end; ++segment) total += counts(segment);
  total = sum_before(total, sums);
  for (Index segment = own.begin; segment < own.end; total += counts(segment++)) {
    tables.firsts[segment] = halves(total);
  }
  if (threadIdx.x == blockDim.x - 1) tables.firsts[own.end] = halves(total);
}

/// The last segment whose first group is at most `group`. A warp narrows it down 32 times a step.
__device__ Index find_segment(const Firsts* firsts, Index segments, int group) {
  Index low = 0;
  for (Index span = segments; span > 1;) {
    span = ceil_div(span, warp_size);
    const Index probe = low + lane() * span;
    const bool is_before = probe < segments && firsts[probe].group <= group;
    low += (__popc(__ballot_sync(whole_warp, is_before)) - 1) * span;
  }
  return low;
}

/// The digits of a matrix's indices, which are checked on the way.
template <class Unsigned, int Count>
__device__ void load_checked_digits(const Pass& pass, Index first, int left,
                                    unsigned (&digits)[Count]) {
  const Unsigned* const indices =
      static_cast<const Unsigned*>(pass.fields[pass.key.first].data) + first;
  const int down = pass.shift - pass.fields[pass.key.first].shift;
  Unsigned greatest = 0;
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    const Unsigned index = i * warp_size < left ? __ldg(indices + i * warp_size) : 0;
    greatest = max(greatest, index);
    digits[i] = static_cast<unsigned>(index >> down) & ((1U << pass.bits) - 1);
  }
  const bool is_negative = static_cast<std::make_signed_t<Unsigned>>(greatest) < 0;
  if (left > 0 && (is_negative || static_cast<Index>(greatest) >= pass.key_limit)) *pass.fault = 1;
}

__device__ void count_tile(const Pass& pass, const Tile& tile, unsigned* counts) {
  constexpr int per_warp = items_per_thread * warp_size;
  for (int k = warp() * per_warp + lane(); k < tile.size; k += threads * items_per_thread) {
    unsigned digits[items_per_thread];
    if (pass.lines.count == 0) {
      load_digits(pass, tile.begin + k, tile.size - k, digits);
    } else if (pass.fields[pass.key.first].bytes == 4) {
      load_checked_digits<std::uint32_t>(pass, tile.begin + k, tile.size - k, digits);
    } else {
      load_checked_digits<std::uint64_t>(pass, tile.begin + k, tile.size - k, digits);
    }
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      if (k + i * warp_size < tile.size) atomicAdd(&counts[digits[i]], 1);
    }
  }
}

/// A block counts a group, one tile after another.
template <class Offset>
__global__ void __launch_bounds__(threads, 4)
    count_groups(const __grid_constant__ Pass pass, Tables<Offset> tables) {
  __shared__ unsigned counts[most_bins];
  const int group = static_cast<int>(blockIdx.x);
  if (__syncthreads_or(*pass.fault) != 0 || group >= tables.firsts[pass.segments.count].group)
    return;
  const Index segment = find_segment(tables.firsts, pass.segments.count, group);
  const Firsts firsts = tables.firsts[segment];
  const Range entries = segment_of(pass, segment);
  const int bins = 1 << pass.bits;
  for (int digit = threadIdx.x; digit < bins; digit += threads) counts[digit] = 0;

  const int first = (group - firsts.group) * tables.tiles_per_group;
  for (int k = first; k < first + tables.tiles_per_group; ++k) {
    const Index begin = entries.begin + Index{k} * tables.tile_size;
    if (begin >= entries.end) break;
    const Tile tile{begin, static_cast<int>(min(entries.end - begin, Index{tables.tile_size})),
                    group, segment};
    if (threadIdx.x == 0) tables.tiles[firsts.tile + k] = tile;
    std::uint16_t* const in_group = tables.in_group + (Index{firsts.tile + k} << pass.bits);
    for (int digit = threadIdx.x; digit < bins; digit += threads) {
      in_group[digit] = static_cast<std::uint16_t>(counts[digit]);
    }
    __syncthreads();
    count_tile(pass, tile, counts);
    __syncthreads();
  }
  Offset* const totals = tables.before_group + (Index{group} << pass.bits);
  for (int digit = threadIdx.x; digit < bins; digit += threads) totals[digit] = counts[digit];
}

/// Turns each group's counts into those of the earlier groups, and leaves each digit's total where
/// its start will be. Threads along x have a digit each, and those along y share its groups.
template <class Offset>
__global__ void __launch_bounds__(1024)
    sum_groups(const __grid_constant__ Pass pass, Tables<Offset> tables) {
  __shared__ Offset sums[1024];
  if (*pass.fault != 0) return;
  const Index run = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  Range groups;
  if (run < pass.sorted.count) {
    const Firsts* const firsts = tables.firsts + (run >> pass.bits);
    const int each = (firsts[1].group - firsts[0].group + blockDim.y - 1) / blockDim.y;
    groups.begin = firsts[0].group + threadIdx.y * each;
    groups.end = min(groups.begin + each, Index{firsts[1].group});
  }
  Offset* const counts = tables.before_group + (run & ((1 << pass.bits) - 1));
  Offset sum = 0;
  if (blockDim.y > 1) {
    for (Index group = groups.begin; group < groups.end; ++group) sum += counts[group << pass.bits];
    sums[threadIdx.y * blockDim.x + threadIdx.x] = sum;
    __syncthreads();
    sum = 0;
    for (unsigned y = 0; y < threadIdx.y; ++y) sum += sums[y * blockDim.x + threadIdx.x];
  }
  constexpr int batch = 8;
  for (Index first = groups.begin; first < groups.end; first += batch) {
    Offset own[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i)
      own[i] = first + i < groups.end ? counts[(first + i) << pass.bits] : 0;
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (first + i < groups.end) counts[(first + i) << pass.bits] = sum;
      sum += own[i];
    }
  }
  if (run < pass.sorted.count && threadIdx.y == blockDim.y - 1) pass.sorted.starts.set(run, sum);
}

/// A block turns the totals of a segment's digits into their starts.
__global__ void __launch_bounds__(threads) sum_digits(const __grid_constant__ Pass pass) {
  __shared__ Index sums[threads / warp_size];
  if (*pass.fault != 0) return;
  constexpr int each = most_bins / threads;
  const Index first = (Index{blockIdx.x} << pass.bits) + threadIdx.x * each;
  const Index end = min((Index{blockIdx.x} + 1) << pass.bits, pass.sorted.count);
  Index totals[each];
  Index sum = 0;
#pragma unroll
  for (int i = 0; i < each; ++i) {
    totals[i] = first + i < end ? pass.sorted.starts.index_at(first + i) : 0;
    sum += totals[i];
  }
  Index start = segment_of(pass, blockIdx.x).begin + sum_before(sum, sums);
#pragma unroll
  for (int i = 0; i < each; ++i) {
    if (first + i < end) pass.sorted.starts.set(first + i, start);
    start += totals[i];
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) pass.sorted.starts.set(pass.sorted.count, pass.entries);
}

}  // namespace

template <class Offset>
void launch_count(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables) {
  if (pass.lines.count > 0) {
    find_first_lines<<<ceil_div(pass.lines.count, threads), threads, 0, stream>>>(
        pass.lines, pass.entries, tables.tile_size, tables.first_lines, pass.fault);
  }
  cut_segments<<<1, 1024, 0, stream>>>(pass, tables);
  count_groups<<<tables.most_groups, threads, 0, stream>>>(pass, tables);
  const dim3 block = pass.segments.count == 1 ? dim3(32, 32) : dim3(threads);
  sum_groups<<<ceil_div(pass.sorted.count, block.x), block, 0, stream>>>(pass, tables);
  sum_digits<<<pass.segments.count, threads, 0, stream>>>(pass);
  yoke::cuda::check(cudaGetLastError(), "launch the counting of a sort");
}

template void launch_count(cudaStream_t, const Pass&, const Tables<std::uint32_t>&);
template void launch_count(cudaStream_t, const Pass&, const Tables<std::uint64_t>&);

}  // namespace yoke::transpose::cuda

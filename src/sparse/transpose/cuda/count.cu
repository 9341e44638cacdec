// The kernels that fill a pass's tables.

#include <algorithm>

#include "device/cuda/status.hpp"
#include "sparse/transpose/cuda/fields.cuh"

namespace yoke::transpose::cuda {
namespace {

constexpr int threads = 256;

__device__ Range segment_of(const Pass& pass, Index segment) {
  if (pass.segments.starts.data == nullptr) return {0, pass.entries};
  return {pass.segments.starts.index_at(segment), pass.segments.starts.index_at(segment + 1)};
}

/// For one segment, which needs no cutting. Checks the starts of the lines, if there are any, and
/// notes the line in which each tile begins.
template <class Offset>
__global__ void __launch_bounds__(threads)
    start_segment(gpu::Runs lines, Index entries, Tables<Offset> tables, int* fault) {
  const int tile_bits = __ffs(tables.tile_size) - 1;
  const Index line = Index{blockIdx.x} * threads + threadIdx.x;
  if (line == 0) {
    const auto tiles = static_cast<int>((entries + tables.tile_size - 1) >> tile_bits);
    tables.firsts[0] = {};
    tables.firsts[1] = {tiles, (tiles + tables.tiles_per_group - 1) / tables.tiles_per_group};
  }
  if (line >= lines.count) return;
  const Index begin = lines.starts.index_at(line);
  const Index end = lines.starts.index_at(line + 1);
  if (begin < 0 || end < begin || end > entries || (line == 0 && begin != 0) ||
      (line + 1 == lines.count && end != entries)) {
    *fault = gpu::malformed;
    return;
  }
  Index tile = (begin + tables.tile_size - 1) >> tile_bits;
  for (; tile << tile_bits < end; ++tile) tables.first_lines[tile] = static_cast<unsigned>(line);
  if (begin < end && end == entries) tables.first_lines[tile] = static_cast<unsigned>(line);
}

/// A block of 1024 calls `write(k, sum)` for each k up to and with `count`, with the sum of the
/// earlier `read(k)`.
template <class Read, class Write>
__device__ void scan(Index count, Read read, Write write) {
  constexpr int each = 4;
  __shared__ std::uint64_t sums[warp_size];
  __shared__ std::uint64_t total;
  std::uint64_t carried = 0;
  for (Index chunk = 0; chunk <= count; chunk += Index{1024} * each) {
    const Index first = chunk + Index{threadIdx.x} * each;
    std::uint64_t items[each];
    std::uint64_t sum = 0;
#pragma unroll
    for (int i = 0; i < each; ++i) sum += items[i] = first + i < count ? read(first + i) : 0;
    sum = carried + sum_before(sum, sums);
#pragma unroll
    for (int i = 0; i < each; sum += items[i++]) {
      if (first + i <= count) write(first + i, sum);
    }
    if (threadIdx.x == 1023) total = sum;
    __syncthreads();
    carried = total;
  }
}

/// One block numbers the tiles and groups; a tile that is alone is in none. Both counts are summed
/// at once, as halves of a word.
template <class Offset>
__global__ void __launch_bounds__(1024)
    cut_segments(gpu::Runs segments, Tables<Offset> tables, const int* fault) {
  if (*fault != 0) return;
  const auto read = [&](Index segment) {
    const Index size = segments.starts.index_at(segment + 1) - segments.starts.index_at(segment);
    const auto tiles =
        static_cast<unsigned>((size + tables.tile_size - 1) >> (__ffs(tables.tile_size) - 1));
    const unsigned groups =
        tiles == 1 ? 0 : (tiles + tables.tiles_per_group - 1) / tables.tiles_per_group;
    return std::uint64_t{groups} << 32 | tiles;
  };
  scan(segments.count, read, [&](Index segment, std::uint64_t both) {
    tables.firsts[segment] = {static_cast<int>(both), static_cast<int>(both >> 32)};
  });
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

/// The digits of a matrix's indices, which are checked on the way. `window` grows to hold their
/// runs.
template <class Unsigned, int Count>
__device__ void load_checked_digits(const Pass& pass, Index first, int left,
                                    unsigned (&digits)[Count], Window& window) {
  const Unsigned* const indices = static_cast<const Unsigned*>(pass.fields[0].data) + first;
  const int down = pass.shift - pass.fields[0].shift;
  Unsigned least = ~Unsigned{0};
  Unsigned greatest = 0;
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    const Unsigned index = __ldg(indices + (i * warp_size < left ? i * warp_size : 0));
    least = min(least, index);
    greatest = max(greatest, index);
    digits[i] = static_cast<unsigned>(index >> down) & ((1U << pass.bits) - 1);
  }
  const bool is_negative = static_cast<std::make_signed_t<Unsigned>>(greatest) < 0;
  if (is_negative || static_cast<Index>(greatest) >= pass.key_limit) *pass.fault = gpu::malformed;
  window = {min(window.least, static_cast<unsigned>(least >> down)),
            max(window.greatest, static_cast<unsigned>(greatest >> down))};
}

/// Returns the runs that this thread's entries go to, if they are a matrix's.
__device__ Window count_tile(const Pass& pass, const Tile& tile, unsigned* counts) {
  constexpr int per_warp = items_per_thread * warp_size;
  Window window{~0U, 0};
  for (int k = warp() * per_warp + lane(); k < tile.size; k += threads * items_per_thread) {
    unsigned digits[items_per_thread];
    if (pass.lines.count == 0) {
      load_digits(pass, tile.begin + k, tile.size - k, digits);
    } else if (pass.fields[0].bytes == 4) {
      load_checked_digits<std::uint32_t>(pass, tile.begin + k, tile.size - k, digits, window);
    } else {
      load_checked_digits<std::uint64_t>(pass, tile.begin + k, tile.size - k, digits, window);
    }
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      if (i * warp_size < tile.size - k) atomicAdd(&counts[digits[i]], 1);
    }
  }
  return window;
}

__device__ void widen(Window& shared, Window own) {
  own = {~yoke::cuda::warp_max(~own.least), yoke::cuda::warp_max(own.greatest)};
  if (lane() != 0) return;
  atomicMin(&shared.least, own.least);
  atomicMax(&shared.greatest, own.greatest);
}

/// A block counts a group, one tile after another.
template <class Offset>
__global__ void __launch_bounds__(threads, 4)
    count_groups(const __grid_constant__ Pass pass, Tables<Offset> tables) {
  __shared__ unsigned counts[max_bins];
  __shared__ Window window;
  const int group = static_cast<int>(blockIdx.x);
  const int groups = tables.firsts[pass.segments.count].group;
  const int bins = 1 << pass.bits;
  for (int digit = threadIdx.x; digit < bins; digit += threads) counts[digit] = 0;
  if (threadIdx.x == 0) window = {~0U, 0};
  if (__syncthreads_or(*pass.fault) != 0 || group >= groups) return;
  const Index segment = find_segment(tables.firsts, pass.segments.count, group);
  const Firsts firsts = tables.firsts[segment];
  const Range entries = segment_of(pass, segment);

  const int first = (group - firsts.group) * tables.tiles_per_group;
  const auto tile_at = [&](int k) {
    const Index begin = entries.begin + Index{k} * tables.tile_size;
    return Tile{begin, segment, static_cast<int>(min(entries.end - begin, Index{tables.tile_size})),
                group};
  };
  for (int k = first; k < first + tables.tiles_per_group && tile_at(k).size > 0; ++k) {
    const Tile tile = tile_at(k);
    std::uint16_t* const in_group = tables.in_group + (Index{firsts.tile + k} << pass.bits);
    for (int digit = threadIdx.x; digit < bins; digit += threads)
      in_group[digit] = static_cast<std::uint16_t>(counts[digit]);
    __syncthreads();
    const Window own = count_tile(pass, tile, counts);
    if (pass.is_windowed()) widen(window, own);
    __syncthreads();
    if (pass.is_windowed() && window.greatest - window.least >= bins) {
      *pass.fault = gpu::wider_than_window;
      return;
    }
  }
  if (threadIdx.x == 0) tables.windows[group] = window;
  if (Tile tile = tile_at(first + threadIdx.x);
      threadIdx.x < tables.tiles_per_group && tile.size > 0) {
    const int number = firsts.tile + first + threadIdx.x;
    if (pass.is_windowed()) tile.window = window.least;
    if (pass.lines.count > 0) {
      tile.first_line = tables.first_lines[number];
      tile.last_line = tables.first_lines[number + 1];
    }
    tables.tiles[number] = tile;
  }
  Offset* const totals = tables.before_group + (Index{group} << pass.bits);
  for (int digit = threadIdx.x; digit < bins; digit += threads) totals[digit] = counts[digit];
}

/// Turns the counts that some groups have for a run into those of the groups before, given `sum`
/// for the first of them, and returns the total. Unless it `Writes`, it only adds up.
template <bool Writes, class Offset>
__device__ Offset sum_groups(const Pass& pass, const Tables<Offset>& tables, Index run, int first,
                             int end, Offset sum) {
  constexpr int batch = 8;
  Offset* const counts = tables.before_group + (run & ((1 << pass.bits) - 1));
  const auto has_run = [&](int group) {
    if (group >= end || !pass.is_windowed()) return group < end;
    const Window window = tables.windows[group];
    return window.least <= run && run <= window.greatest;
  };
  for (; first < end; first += batch) {
    Offset own[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i)
      own[i] = has_run(first + i) ? counts[Index{first + i} << pass.bits] : 0;
#pragma unroll
    for (int i = 0; i < batch; sum += own[i++]) {
      if (Writes && own[i] != 0) counts[Index{first + i} << pass.bits] = sum;
    }
  }
  return sum;
}

/// For one segment. Leaves each run's total where its start will be. Threads along x have a run
/// each, and those along y share its groups.
template <class Offset>
__global__ void __launch_bounds__(1024)
    sum_runs(const __grid_constant__ Pass pass, Tables<Offset> tables) {
  __shared__ Offset sums[warp_size][warp_size];
  const int groups = tables.firsts[1].group;
  if (*pass.fault != 0) return;
  const Index run = Index{blockIdx.x} * warp_size + threadIdx.x;
  const int each = (groups + warp_size - 1) / warp_size;
  const int first = static_cast<int>(threadIdx.y) * each;
  int end = min(first + each, groups);
  if (pass.is_windowed()) {
    // Most warps have no group that reaches these runs. The lanes test the groups in parallel.
    bool reaches = false;
    for (int group = first + threadIdx.x; group < end; group += warp_size) {
      const Window window = tables.windows[group];
      reaches |=
          window.least / warp_size <= blockIdx.x && blockIdx.x <= window.greatest / warp_size;
    }
    if (!__any_sync(whole_warp, reaches)) end = 0;
  }
  if (run >= pass.sorted.count) end = 0;
  const Offset own = sums[threadIdx.y][threadIdx.x] =
      sum_groups<false>(pass, tables, run, first, end, Offset{0});
  __syncthreads();
  Offset before = 0;
  for (unsigned y = 0; y < threadIdx.y; ++y) before += sums[y][threadIdx.x];
  if (own != 0) sum_groups<true>(pass, tables, run, first, end, before);
  if (run < pass.sorted.count && threadIdx.y == warp_size - 1)
    pass.sorted.starts.set(run, before + own);
}

/// One block turns those totals into starts.
__global__ void __launch_bounds__(1024) totals_to_starts(gpu::Runs runs, const int* fault) {
  if (*fault != 0) return;
  scan(
      runs.count, [&](Index run) { return runs.starts.at(run); },
      [&](Index run, std::uint64_t start) { runs.starts.set(run, start); });
}

/// Both at once for many segments, each of which has a block.
template <class Offset>
__global__ void __launch_bounds__(threads)
    sum_segments(const __grid_constant__ Pass pass, Tables<Offset> tables) {
  static_assert(max_bins == 2 * threads);
  __shared__ Offset sums[threads / warp_size];
  const Firsts first = tables.firsts[blockIdx.x];
  const Firsts end = tables.firsts[blockIdx.x + 1];
  const Range entries = segment_of(pass, blockIdx.x);
  if (*pass.fault != 0) return;
  if (blockIdx.x == 0 && threadIdx.x == 0) pass.sorted.starts.set(pass.sorted.count, pass.entries);
  if (end.tile - first.tile == 1) {
    Tile tile{entries.begin, blockIdx.x, static_cast<int>(entries.size())};
    tile.is_alone = 1;
    if (threadIdx.x == 0) tables.tiles[first.tile] = tile;
    return;
  }
  const Index run = (Index{blockIdx.x} << pass.bits) + 2 * Index{threadIdx.x};
  const Index end_run = min((Index{blockIdx.x} + 1) << pass.bits, pass.sorted.count);
  const auto total = [&](Index own) {
    return sum_groups<true>(pass, tables, own, first.group, own < end_run ? end.group : 0,
                            Offset{0});
  };
  const Offset even = total(run);
  const Index start = entries.begin + sum_before(even + total(run + 1), sums);
  if (run < end_run) pass.sorted.starts.set(run, start);
  if (run + 1 < end_run) pass.sorted.starts.set(run + 1, start + even);
}

}  // namespace

template <class Offset>
void launch_count(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables) {
  if (pass.segments.count == 1) {
    start_segment<<<pass.lines.count / threads + 1, threads, 0, stream>>>(pass.lines, pass.entries,
                                                                          tables, pass.fault);
  } else {
    cut_segments<<<1, 1024, 0, stream>>>(pass.segments, tables, pass.fault);
  }
  count_groups<<<tables.max_groups, threads, 0, stream>>>(pass, tables);
  if (pass.segments.count == 1) {
    sum_runs<<<ceil_div(pass.sorted.count, warp_size), dim3(warp_size, warp_size), 0, stream>>>(
        pass, tables);
    totals_to_starts<<<1, 1024, 0, stream>>>(pass.sorted, pass.fault);
  } else {
    sum_segments<<<pass.segments.count, threads, 0, stream>>>(pass, tables);
  }
  yoke::cuda::check(cudaGetLastError(), "launch the counting of a sort");
}

template void launch_count(cudaStream_t, const Pass&, const Tables<std::uint32_t>&);
template void launch_count(cudaStream_t, const Pass&, const Tables<std::uint64_t>&);

}  // namespace yoke::transpose::cuda

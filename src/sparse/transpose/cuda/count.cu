// The kernels that fill a pass's tables.

#include <algorithm>

#include "sparse/transpose/cuda/launch.cuh"
#include "sparse/transpose/cuda/runs.cuh"
#include "sparse/transpose/cuda/words.cuh"

namespace yoke::transpose::cuda {
namespace {

constexpr int threads = 256;

/// For one segment of all the entries, which needs no cutting.
template <class Offset>
__global__ void __launch_bounds__(threads)
    start_segment(gpu::Runs lines, Index entries, Tables<Offset> tables, int* fault) {
  await_earlier_kernels();
  const int tile_bits = __ffs(tables.tile_size) - 1;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    const auto tiles = static_cast<int>((entries + tables.tile_size - 1) >> tile_bits);
    tables.firsts[0] = {};
    tables.firsts[1] = {tiles, (tiles + tables.tiles_per_group - 1) / tables.tiles_per_group};
  }
  check_lines(lines, thread_in_grid(), entries, tile_bits, tables.first_lines, fault);
}

/// Numbers the tiles and groups; a tile that is alone is in none. Both counts are summed at once,
/// as halves of a word.
template <class Offset, class Source>
__global__ void __launch_bounds__(scan_threads)
    cut_segments(const __grid_constant__ Segments pass, Tables<Offset> tables,
                 const __grid_constant__ Source source) {
  await_earlier_kernels();
  if (*pass.fault != 0) return;
  const auto read = [&](Index segment) -> std::uint64_t {
    const Index size = pass.segment(segment).size();
    if (size <= tables.tile_size) return size > 0;
    const auto tiles = static_cast<unsigned>(ceil_div(size, tables.tile_size));
    return std::uint64_t{(tiles - 1) / tables.tiles_per_group + 1} << 32 | tiles;
  };
  const auto write = [&](Index segment, std::uint64_t both, std::uint64_t own) {
    const Firsts firsts{static_cast<int>(both), static_cast<int>(both >> 32)};
    tables.firsts[segment] = firsts;
    if (own == 1) tables.tiles[firsts.tile] = source.alone(pass, segment);
  };
  const std::uint64_t total = scan_in_grid(pass.segments.count, read, write);
  if (blockIdx.x + 1 == gridDim.x && threadIdx.x == 0) write(pass.segments.count, total, 0);
}

/// Calls `load(k, digits)` for the entries k, k + 32 and so on, until the tile is counted.
template <class Load>
__device__ __forceinline__ void count_digits(const Tile& tile, unsigned* counts, Load load) {
  for (int k = first_item(); k - lane() < tile.size; k += threads * items_per_thread) {
    Keys digits;
    load(k, digits);
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      if (i * warp_size < tile.size - k) atomicAdd(&counts[digits[i]], 1);
    }
  }
}

/// Where a pass's digits are in its first word.
struct WordSource {
  int shift;
  int field_count;
  std::array<Field, gpu::widest_digit> fields;
  bool has_lines;
  Index key_limit;

  __device__ Tile alone(const Segments& pass, Index segment) const {
    const Range entries = pass.segment(segment);
    return {entries.begin, static_cast<int>(entries.size()), 0, 0, 0, segment, 1};
  }

  /// Also completes the tile. `first_lines` are its own and the next one's.
  __device__ void count(const Segments& pass, Tile& tile, const unsigned* first_lines,
                        unsigned* counts) const {
    if (has_lines) {
      tile.first_run = first_lines[0];
      tile.end_run = first_lines[1] + 1;
    }
    count_digits(tile, counts, [&](int k, Keys& digits) {
      if (has_lines) {
        load_checked(pass.fault, tile.begin + k, tile.size - k, digits);
      } else {
        load(tile.begin + k, tile.size - k, digits);
      }
#pragma unroll
      for (unsigned& digit : digits) digit &= (1U << pass.bits) - 1;
    });
  }

  __device__ void load_checked(int* fault, Index first, int left, Keys& digits) const {
    load_indices(fields[0], first, left, digits);
    if (!are_below(digits, fields[0], key_limit)) *fault = gpu::malformed;
#pragma unroll
    for (unsigned& digit : digits) digit >>= shift - fields[0].shift;
  }

  /// Only the bits of the key that are in the digit are kept in registers.
  __device__ void load(Index first, int left, Keys& digits) const {
#pragma unroll
    for (unsigned& digit : digits) digit = 0;
    for (int f = 0; f < field_count; ++f) {
      const Field field = fields[f];
      const int down = max(shift - field.shift, 0);
      const int up = max(field.shift - shift, 0);
      with_items(field, [&](const auto* array, auto stride) {
        std::decay_t<decltype(*array)> loaded[items_per_thread];
        load_items<stride()>(array + first * stride, left, loaded);
#pragma unroll
        for (int i = 0; i < items_per_thread; ++i)
          digits[i] |= static_cast<unsigned>(loaded[i] >> down) << up;
      });
    }
  }
};

/// Where they are in the records of buckets.
struct RecordSource {
  Buckets buckets;

  __device__ Tile alone(const Segments& /*pass*/, Index bucket) const {
    return tile_of_bucket(buckets, bucket);
  }

  __device__ void count(const Segments& pass, Tile& tile, const unsigned* /*first_lines*/,
                        unsigned* counts) const {
    __shared__ uint4 memory[large_tile / 4];
    auto* const marks = reinterpret_cast<unsigned*>(memory);
    const Range pieces{buckets.first_pieces[tile.segment], buckets.first_pieces[tile.segment + 1]};
    const auto piece_of = [&](Index entry) {
      return static_cast<unsigned>(
          last_reached(pieces, [&](Index piece) { return buckets.piece_starts[piece] <= entry; }));
    };
    tile.first_run = piece_of(tile.begin);
    tile.end_run = piece_of(tile.begin + tile.size - 1) + 1;
    for (int k = 0; k < tile.size; k += threads * items_per_thread) clear_marks(marks + k);
    __syncthreads();
    mark_pieces(marks, tile, buckets);
    __syncthreads();
    count_digits(tile, counts, [&](int k, Keys& digits) {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i) {
        const unsigned source = source_of(marks, k + i * warp_size);
        digits[i] = i * warp_size < tile.size - k ? __ldg(buckets.records + source) : 0;
      }
#pragma unroll
      for (unsigned& digit : digits) digit &= (1U << pass.bits) - 1;
    });
  }
};

/// A block counts a group, one tile after another.
template <class Offset, class Source>
__global__ void __launch_bounds__(threads, 4)
    count_groups(const __grid_constant__ Segments pass, Tables<Offset> tables,
                 const __grid_constant__ Source source) {
  __shared__ unsigned counts[max_bins];
  await_earlier_kernels();
  const int group = static_cast<int>(blockIdx.x);
  const int groups = tables.firsts[pass.segments.count].group;
  const int bins = 1 << pass.bits;
  for (int digit = threadIdx.x; digit < bins; digit += threads) counts[digit] = 0;
  if (__syncthreads_or(*pass.fault) != 0 || group >= groups) return;
  const Index segment = last_reached({0, pass.segments.count},
                                     [&](Index k) { return tables.firsts[k].group <= group; });
  const Firsts firsts = tables.firsts[segment];
  const Range entries = pass.segment(segment);

  const int first = (group - firsts.group) * tables.tiles_per_group;
  for (int k = first; k < first + tables.tiles_per_group; ++k) {
    const Index begin = entries.begin + Index{k} * tables.tile_size;
    if (begin >= entries.end) break;
    const Index number = firsts.tile + k;
    for (int digit = threadIdx.x; digit < bins; digit += threads)
      tables.in_group[(number << pass.bits) + digit] = static_cast<std::uint16_t>(counts[digit]);
    __syncthreads();
    const auto size = static_cast<int>(min(entries.end - begin, Index{tables.tile_size}));
    Tile tile{begin, size, 0, 0, group, segment, 0};
    source.count(pass, tile, tables.first_lines + number, counts);
    if (threadIdx.x == 0) tables.tiles[number] = tile;
    __syncthreads();
  }
  Offset* const totals = tables.before_group + (Index{group} << pass.bits);
  for (int digit = threadIdx.x; digit < bins; digit += threads) totals[digit] = counts[digit];
}

/// Turns the counts that some groups have for `Digits` digits, `threads` apart, into those of the
/// groups before. `sums` are for the first group, and become the totals. Unless it `Writes`, it
/// only adds up.
template <bool Writes, int Digits, class Offset>
__device__ void sum_groups(Offset* counts, int bits, int digit, int first, int end,
                           Offset (&sums)[Digits]) {
  constexpr int batch = (Digits == 1 ? 64 : 128) / (Digits * sizeof(Offset));
  for (; first < end; first += batch) {
    const auto for_each_count = [&](auto body) {
#pragma unroll
      for (int i = 0; i < batch; ++i) {
#pragma unroll
        for (int d = 0; d < Digits; ++d) {
          if (first + i < end && (digit + d * threads) >> bits == 0)
            body(i, d, counts[(Index{first + i} << bits) + digit + Index{d} * threads]);
        }
      }
    };
    Offset own[batch][Digits];
    for_each_count([&](int i, int d, Offset count) { own[i][d] = count; });
    for_each_count([&](int i, int d, Offset& count) {
      if (Writes) count = sums[d];
      sums[d] += own[i][d];
    });
  }
}

/// The blocks along x share the segments. Each calls `body(segment, groups)` for those of its own
/// for which `is_chosen(tiles, groups)`. Most are not, so its threads look at them in parallel.
template <int Threads, class IsChosen, class Body>
__device__ void for_chosen_segments(const Firsts* firsts, Index segments, IsChosen is_chosen,
                                    Body body) {
  __shared__ unsigned chosen[Threads / warp_size];
  for (Index first = blockIdx.x; first < segments; first += Index{gridDim.x} * Threads) {
    const Index own = first + Index{gridDim.x} * threadIdx.x;
    const unsigned lanes = __ballot_sync(
        whole_warp, own < segments && is_chosen(firsts[own + 1].tile - firsts[own].tile,
                                                firsts[own + 1].group - firsts[own].group));
    if (lane() == 0) chosen[warp()] = lanes;
    if (__syncthreads_or(lanes) == 0) continue;
    const unsigned word = lane() < Threads / warp_size ? chosen[lane()] : 0;
    for (unsigned warps = __ballot_sync(whole_warp, word != 0); warps != 0; warps &= warps - 1) {
      const int w = __ffs(warps) - 1;
      for (unsigned left = __shfl_sync(whole_warp, word, w); left != 0; left &= left - 1) {
        const Index segment = first + Index{gridDim.x} * (w * warp_size + __ffs(left) - 1);
        body(segment, Range{firsts[segment].group, firsts[segment + 1].group});
        __syncthreads();
      }
    }
  }
}

/// One thread would take too long over the groups of a segment with more.
constexpr int few_groups = 32;

/// For the segments with many groups. Leaves each run's total where its start will be. A block has
/// 32 digits, and its warps share the groups.
template <class Offset>
__global__ void __launch_bounds__(1024)
    sum_long_segments(const __grid_constant__ Segments pass, Tables<Offset> tables) {
  __shared__ Offset sums[warp_size][warp_size + 1];
  await_earlier_kernels();
  if (*pass.fault != 0) return;
  const int digit = static_cast<int>(blockIdx.y) * warp_size + lane();
  const auto sum_segment = [&](Index segment, Range groups) {
    const int each = (static_cast<int>(groups.size()) + warp_size - 1) / warp_size;
    const int first = static_cast<int>(groups.begin) + warp() * each;
    const int end = min(first + each, static_cast<int>(groups.end));
    Offset sum[1] = {};
    sum_groups<false>(tables.before_group, pass.bits, digit, first, end, sum);
    sums[lane()][warp()] = sum[0];
    __syncthreads();
    Offset& of_warp = sums[warp()][lane()];
    of_warp = sum_in_warp(of_warp) - of_warp;
    __syncthreads();
    sum[0] = sums[lane()][warp()];
    sum_groups<true>(tables.before_group, pass.bits, digit, first, end, sum);
    const Index run = (segment << pass.bits) + digit;
    if (warp() == warp_size - 1 && digit >> pass.bits == 0 && run < pass.sorted.count)
      pass.sorted.starts.set(run, sum[0]);
  };
  for_chosen_segments<1024>(
      tables.firsts, pass.segments.count, [](int, int groups) { return groups > few_groups; },
      sum_segment);
}

/// Does the same for the other segments, and turns all totals into starts.
template <class Offset>
__global__ void __launch_bounds__(threads)
    sum_segments(const __grid_constant__ Segments pass, Tables<Offset> tables) {
  constexpr int digits = max_bins / threads;
  await_earlier_kernels();
  if (*pass.fault != 0) return;
  if (blockIdx.x == 0 && threadIdx.x == 0) pass.sorted.starts.set(pass.sorted.count, pass.entries);
  const auto sum_segment = [&](Index segment, Range groups) {
    const Index first_run = (segment << pass.bits) + threadIdx.x;
    const Index end_run = min((segment + 1) << pass.bits, pass.sorted.count);
    auto start = static_cast<Offset>(pass.segment(segment).begin);
    Offset totals[digits] = {};
    if (groups.size() <= few_groups) {
      sum_groups<true>(tables.before_group, pass.bits, threadIdx.x, groups.begin, groups.end,
                       totals);
    } else {
#pragma unroll
      for (int d = 0; d < digits; ++d) {
        if (const Index run = first_run + Index{d} * threads; run < end_run)
          totals[d] = pass.sorted.starts.at(run);
      }
    }
#pragma unroll
    for (int d = 0; d < digits; ++d) {
      if (d * threads >> pass.bits != 0) break;
      if (d > 0) __syncthreads();
      const auto [before, total] = sum_in_block(totals[d]);
      if (const Index run = first_run + Index{d} * threads; run < end_run)
        pass.sorted.starts.set(run, start + before);
      start += total;
    }
  };
  for_chosen_segments<threads>(
      tables.firsts, pass.segments.count,
      [](int tiles, int groups) { return tiles != 1 || groups != 0; }, sum_segment);
}

/// After the segments have been cut.
template <class Offset, class Source>
void count_and_sum(cudaStream_t stream, const Segments& pass, const Tables<Offset>& tables,
                   const Source& source) {
  const Index segments = pass.segments.count;
  launch("count digits", count_groups<Offset, Source>, tables.max_groups, threads, 0, stream, pass,
         tables, source);
  if (tables.max_groups > few_groups) {
    const dim3 blocks(std::min<Index>(segments, 16), ceil_div(1 << pass.bits, warp_size));
    launch("sum a sort's counts", sum_long_segments<Offset>, blocks, 1024, 0, stream, pass, tables);
  }
  launch("sum a sort's counts", sum_segments<Offset>, std::min<Index>(segments, 1024), threads, 0,
         stream, pass, tables);
}

template <class Offset, class Source>
void launch_cut(cudaStream_t stream, const Segments& pass, const Tables<Offset>& tables,
                const Source& source) {
  launch("cut a sort's segments", cut_segments<Offset, Source>, scan_blocks(pass.segments.count),
         scan_threads, 0, stream, pass, tables, source);
}

}  // namespace

template <class Offset>
void launch_count(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables) {
  const Segments& segments = pass;
  WordSource source{
      pass.shift, pass.key.end - pass.key.first, {}, pass.lines.count > 0, pass.key_limit};
  std::copy_n(&pass.fields.at(pass.key.first), source.field_count, source.fields.begin());
  if (pass.segments.count == 1 && pass.listed == nullptr) {
    launch("start a sort", start_segment<Offset>,
           pass.lines.count / (threads * lines_per_thread) + 1, threads, 0, stream, pass.lines,
           pass.entries, tables, pass.fault);
  } else {
    launch_cut(stream, segments, tables, source);
  }
  count_and_sum(stream, segments, tables, source);
}

void launch_count(cudaStream_t stream, const Segments& segments, const Tables<unsigned>& tables,
                  const Buckets& buckets) {
  launch_cut(stream, segments, tables, RecordSource{buckets});
  count_and_sum(stream, segments, tables, RecordSource{buckets});
}

template void launch_count(cudaStream_t, const Pass&, const Tables<std::uint32_t>&);
template void launch_count(cudaStream_t, const Pass&, const Tables<std::uint64_t>&);

}  // namespace yoke::transpose::cuda

// The kernel that sorts each tile on chip, and writes its runs to their places.

#include "device/cuda/status.hpp"
#include "transpose/cuda/fields.cuh"

namespace yoke::transpose::cuda {
namespace {

using gpu::Word;

constexpr int per_warp = items_per_thread * warp_size;

template <int Threads, class Offset>
struct Shared {
  static constexpr int warps = Threads / warp_size;
  static constexpr int tile_size = Threads * items_per_thread;

  union {
    std::uint16_t counts[warps * most_bins];  ///< by warp and digit, while ranking
    std::uint64_t wide[tile_size];            ///< a word of each entry, in the input's order
    std::uint32_t narrow[tile_size];
  };
  Offset offsets[most_bins];   ///< from a place in the sorted tile to one in the output, by digit
  unsigned sorted[tile_size];  ///< the digit of the entry at each place, and above it its number
  unsigned sums[warps];
};

/// Asks for all that the tile will read, so that it arrives in the cache during the ranking.
__device__ void prefetch([[maybe_unused]] const Pass& pass, [[maybe_unused]] const Tile& tile) {
#if __CUDA_ARCH__ >= 900
  if (threadIdx.x >= pass.word_count) return;
  const Fields sources = pass.words[threadIdx.x].sources;
  for (int f = sources.first; f < sources.end; ++f) {
    const Field field = pass.fields[f];
    const auto begin = reinterpret_cast<std::uintptr_t>(field.data) + tile.begin * field.bytes;
    const auto first = static_cast<Index>(round_up(begin, 16));
    const auto bytes =
        static_cast<int>(round_down(begin + (tile.size - 1) * field.bytes, 16) - first);
    if (bytes > 0)
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(bytes));
  }
#endif
}

/// The lanes that have the same digit as this one. The compiler makes twice the instructions of the
/// same in C++, and the hardware's own match takes a step for each different digit.
__device__ __forceinline__ unsigned lanes_with(unsigned digit) {
#if VARIANT == 1
  return __match_any_sync(whole_warp, digit);
#endif
  unsigned peers = whole_warp;
#pragma unroll
  for (int bit = 0; bit < gpu::widest_digit; ++bit) {
    unsigned alike = 0;
    asm volatile(
        "{ .reg .pred is_set;"
        "  setp.lt.s32 is_set, %1, 0;"
        "  vote.sync.ballot.b32 %0, is_set, 0xffffffff;"
        "  @!is_set not.b32 %0, %0; }"
        : "=r"(alike)
        : "r"(digit << (31 - bit)));
    peers &= alike;
  }
  return peers;
}

/// A block's work on a tile. A warp has 512 consecutive entries, and a thread every 32nd of those.
template <int Threads, class Offset>
class TileSorter {
 public:
  __device__ TileSorter(const Pass& pass, const Tables<Offset>& tables,
                        Shared<Threads, Offset>& shared)
      : pass_(pass),
        tables_(tables),
        shared_(shared),
        tile_(tables.tiles[blockIdx.x]),
        first_(warp() * per_warp + lane()),
        row_(max(1 << pass.bits, 8)) {}

  __device__ void run() {
    prefetch(pass_, tile_);
    rank();
    for (int w = 0; w < pass_.word_count; ++w) {
      const Word word = pass_.words[w];
      __syncthreads();
      if (word.has_lines) mark_lines();
      if (word.is_wide) {
        move(word, shared_.wide);
      } else {
        move(word, shared_.narrow);
      }
    }
  }

 private:
  static constexpr int warps = Threads / warp_size;
  static constexpr int tile_size = Threads * items_per_thread;

  [[nodiscard]] __device__ bool warp_has_entries() const { return warp() * per_warp < tile_.size; }

  /// Finds each entry's place in the sorted tile. Those past its end take the last digit, and so
  /// the last places.
  __device__ void rank() {
    unsigned keys[items_per_thread];  // the digit, and above it the rank
    load_digits(pass_, tile_.begin + first_, tile_.size - first_, keys);
    std::uint16_t* const counts = shared_.counts + warp() * row_;
    for (int k = lane(); k < row_ / 8; k += warp_size) reinterpret_cast<uint4*>(counts)[k] = {};
    __syncwarp();
    if (warp_has_entries()) {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i) {
        const unsigned digit =
            first_ + i * warp_size < tile_.size ? keys[i] : (1U << pass_.bits) - 1;
#if VARIANT == 2
        const unsigned rank =
            atomicAdd(reinterpret_cast<unsigned*>(counts) + digit / 2, 1U << digit % 2 * 16) >>
            digit % 2 * 16;
#else
        const unsigned peers = lanes_with(digit);
        const unsigned rank = counts[digit] + __popc(peers & ((1U << lane()) - 1));
        __syncwarp();
        if (peers >> lane() == 1) counts[digit] = static_cast<std::uint16_t>(rank + 1);
#endif
        __syncwarp();
        keys[i] = rank << 16 | digit;
      }
    }
    __syncthreads();
    sum_counts();
    __syncthreads();
    if (!warp_has_entries()) return;
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      const unsigned digit = keys[i] & 0xffff;
      shared_.sorted[(keys[i] >> 16) + counts[digit]] = (first_ + i * warp_size) << 16 | digit;
    }
  }

  /// Turns each warp's counts into places. A thread adds four digits at once, as quarters of a
  /// word.
  __device__ void sum_counts() {
    constexpr int each = most_bins / 4 / Threads;
    constexpr std::uint64_t ones = 0x0001000100010001;  // A product with it has the running sums.
    auto* const counts = reinterpret_cast<std::uint64_t*>(shared_.counts);
    const int quads = row_ / 4;
    const int first = static_cast<int>(threadIdx.x) * each;
    std::uint64_t totals[each] = {};
    unsigned sum = 0;
#pragma unroll
    for (int q = 0; q < each; ++q) {
      if (first + q >= quads) break;
#pragma unroll
      for (int w = 0; w < warps; ++w) totals[q] += counts[w * quads + first + q];
      sum += static_cast<unsigned>(totals[q] * ones >> 48);
    }
    unsigned start = sum_before(sum, shared_.sums);
#pragma unroll
    for (int q = 0; q < each; ++q) {
      if (totals[q] == 0) continue;
      std::uint64_t places = (totals[q] << 16 | start) * ones;
      note_offsets(4 * (first + q), places);
#pragma unroll
      for (int w = 0; w < warps; ++w) {
        std::uint64_t& slot = counts[w * quads + first + q];
        const std::uint64_t count = slot;
        slot = places;
        places += count;
      }
      start = static_cast<unsigned>(places >> 48);
    }
  }

  __device__ void note_offsets(int first_digit, std::uint64_t places) {
    const std::uint16_t* const in_group = tables_.in_group + (Index{blockIdx.x} << pass_.bits);
    const Offset* const before_group = tables_.before_group + (Index{tile_.group} << pass_.bits);
    const Index first_run = tile_.segment << pass_.bits;
    const int last =
        static_cast<int>(min(pass_.sorted.count - first_run, Index{1} << pass_.bits)) - 1;
    Offset offsets[4];
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const int digit = min(first_digit + k, last);
      offsets[k] = static_cast<Offset>(pass_.sorted.starts.index_at(first_run + digit)) +
                   __ldg(before_group + digit) + __ldg(in_group + digit);
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      shared_.offsets[first_digit + k] =
          offsets[k] - static_cast<Offset>(places >> 16 * k & 0xffff);
    }
  }

  /// Leaves 1 + its line at each entry that is the first of a line or of a warp, and 0 elsewhere.
  __device__ void mark_lines() {
    std::uint32_t* const marks = shared_.narrow;
    for (int k = threadIdx.x; k < tile_size / 4; k += Threads)
      reinterpret_cast<uint4*>(marks)[k] = {};
    const Index first = tables_.first_lines[blockIdx.x];
    const Index last = tables_.first_lines[blockIdx.x + 1];
    __syncthreads();
    for (Index line = first + threadIdx.x; line <= last; line += Threads) {
      const auto place = [&](Index k) {
        return static_cast<int>(
            min(max(pass_.lines.starts.index_at(k) - tile_.begin, Index{0}), Index{tile_.size}));
      };
      const int end = place(line + 1);
      for (int k = place(line); k < end; k = (k | (per_warp - 1)) + 1) {
        marks[k] = static_cast<std::uint32_t>(line + 1);
      }
    }
    __syncthreads();
  }

  /// Each entry takes the nearest mark at or before it. `latest` is that of the entry before.
  template <class Item, int Count>
  __device__ void add_lines(int first, unsigned& latest, Item (&items)[Count]) const {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const unsigned own = shared_.narrow[first + i * warp_size];
      const unsigned marked = __ballot_sync(whole_warp, own != 0) & whole_warp >> (31 - lane());
      const unsigned nearest = __shfl_sync(whole_warp, own, 31 - __clz(marked | 1));
      const unsigned mark = max(nearest, latest);
      items[i] |= mark - 1;
      latest = __shfl_sync(whole_warp, mark, warp_size - 1);
    }
  }

  template <class Item>
  __device__ void move(const Word& word, Item* words) {
    constexpr int batch = items_per_thread * 4 / sizeof(Item);  // that the registers can hold
    unsigned latest_mark = 0;
#pragma unroll 1
    for (int done = 0; done < items_per_thread && warp_has_entries(); done += batch) {
      const int first = first_ + done * warp_size;
      Item items[batch] = {};
      load_fields(pass_, word.sources, tile_.begin + first, tile_.size - first, items);
      if (sizeof(Item) == 4 && word.has_lines) add_lines(first, latest_mark, items);
#pragma unroll
      for (int i = 0; i < batch; ++i) words[first + i * warp_size] = items[i];
    }
    __syncthreads();
    for (int f = word.targets.first; f < word.targets.end; ++f) store(pass_.fields[f], words);
  }

  template <class Item>
  __device__ void store(Field field, const Item* words) const {
    const auto mask = static_cast<Item>(field.mask());
    with_items(field, [&](auto* array, auto stride) {
      using Stored = std::decay_t<decltype(*array)>;
#pragma unroll 4
      for (int k = threadIdx.x; k < tile_.size; k += Threads) {
        const unsigned entry = shared_.sorted[k];
        const Offset target = shared_.offsets[entry & 0xffff] + k;
        __stcg(array + static_cast<Index>(target) * stride,
               static_cast<Stored>(words[entry >> 16] >> field.shift & mask));
      }
    });
  }

  const Pass& pass_;
  const Tables<Offset>& tables_;
  Shared<Threads, Offset>& shared_;
  const Tile tile_;
  const int first_;  ///< this thread's first entry in the tile
  const int row_;    ///< counts for each warp
};

template <int Threads, class Offset>
__global__ void __launch_bounds__(Threads, 1024 / Threads)
    move_tiles(const __grid_constant__ Pass pass, const __grid_constant__ Tables<Offset> tables) {
  extern __shared__ uint4 memory[];
  if (*pass.fault != 0 || blockIdx.x >= tables.firsts[pass.segments.count].tile) return;
  TileSorter<Threads, Offset>(pass, tables, *reinterpret_cast<Shared<Threads, Offset>*>(memory))
      .run();
}

template <int Threads, class Offset>
void launch(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables) {
  constexpr int bytes = sizeof(Shared<Threads, Offset>);
  yoke::cuda::check(cudaFuncSetAttribute(move_tiles<Threads, Offset>,
                                         cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
                    "reserve shared memory for a sort");
  move_tiles<Threads><<<tables.most_tiles, Threads, bytes, stream>>>(pass, tables);
  yoke::cuda::check(cudaGetLastError(), "launch a pass of a sort");
}

}  // namespace

int largest_tile() {
  int device = 0;
  int bytes = 0;
  yoke::cuda::check(cudaGetDevice(&device), "name the current GPU");
  yoke::cuda::check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                    "measure shared memory");
  return (bytes >= int{sizeof(Shared<512, std::uint64_t>)} ? 512 : 256) * items_per_thread;
}

template <class Offset>
void launch_move(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables) {
  if (tables.tile_size == 512 * items_per_thread) return launch<512>(stream, pass, tables);
  launch<256>(stream, pass, tables);
}

template void launch_move(cudaStream_t, const Pass&, const Tables<std::uint32_t>&);
template void launch_move(cudaStream_t, const Pass&, const Tables<std::uint64_t>&);

}  // namespace yoke::transpose::cuda

// The kernel that sorts each tile on chip, and writes its runs to their places.

#include "device/cuda/prefetch.cuh"
#include "device/cuda/status.hpp"
#include "sparse/transpose/cuda/fields.cuh"

namespace yoke::transpose::cuda {
namespace {

using gpu::Word;

constexpr int per_warp = items_per_thread * warp_size;

template <int Threads, class Offset>
struct Shared {
  static constexpr int warps = Threads / warp_size;
  static constexpr int tile_size = Threads * items_per_thread;

  union {  // a word of each entry, in the input's order
    std::uint64_t wide[tile_size];
    std::uint32_t narrow[tile_size];
  };
  union {
    std::uint16_t counts[warps][max_bins];  ///< while ranking
    unsigned sorted[tile_size];  ///< the digit of the entry at each place, and above it its number
  };
  Offset offsets[max_bins];  ///< from a place in the sorted tile to one in the output, by digit
  unsigned sums[warps];
  Tile tile;
};

/// A store that goes past the first cache. Clang has no name for it.
template <class Item>
__device__ __forceinline__ void store_once(Item* target, Item item) {
#ifdef __NVCC__
  __stcg(target, item);
#else
  *target = item;
#endif
}

/// The lanes that have the same digit as this one. The compiler makes twice the instructions of the
/// same in C++, and the hardware's own match takes a step for each different digit.
__device__ __forceinline__ unsigned lanes_with(unsigned digit) {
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
///
/// Only two blocks fit on the chip, so each hides its own latencies: a word is on its way into
/// registers while the one before leaves shared memory. A block takes only one tile: blocks that
/// stay for more drift apart, and the cache then no longer joins their writes.
template <int Threads, class Offset>
class TileSorter {
 public:
  using Items = std::uint64_t[items_per_thread];
  using Keys = unsigned[items_per_thread];

  __device__ TileSorter(const Pass& pass, const Tables<Offset>& tables,
                        Shared<Threads, Offset>& shared)
      : pass_(pass), tables_(tables), shared_(shared), first_(warp() * per_warp + lane()) {}

  __device__ void run() {
    if (!find_tile()) return;
    Items items;
    request(pass_.words[0], items);
    sort(items);
    for (int w = 1; w < pass_.word_count; ++w) {
      request(pass_.words[w], items);
      store(pass_.words[w - 1]);
      __syncthreads();
      complete(pass_.words[w], items);
      keep(pass_.words[w], items);
      __syncthreads();
    }
    store(pass_.words[pass_.word_count - 1]);
  }

 private:
  static constexpr int warps = Threads / warp_size;
  static constexpr int tile_size = Threads * items_per_thread;

  /// The parts of the offsets of this thread's digits. They are not added until they are needed.
  struct Offsets {
    static constexpr int count = max_bins / Threads;
    Offset start[count];
    Offset before_group[count];
    unsigned in_group[count];
  };

  [[nodiscard]] __device__ const Tile& tile() const { return shared_.tile; }
  [[nodiscard]] __device__ bool warp_has_entries() const { return warp() * per_warp < tile().size; }
  [[nodiscard]] __device__ unsigned last_digit() const { return (1U << pass_.bits) - 1; }

  /// Returns whether there is work. The loads are issued together, so their latencies overlap.
  __device__ bool find_tile() {
    const auto* const parts = reinterpret_cast<const unsigned*>(tables_.tiles + blockIdx.x);
    const unsigned part = parts[threadIdx.x % (sizeof(Tile) / 4)];
    const int tiles = tables_.firsts[pass_.segments.count].tile;
    const int fault = *pass_.fault;
    if (threadIdx.x < sizeof(Tile) / 4)
      reinterpret_cast<unsigned*>(&shared_.tile)[threadIdx.x] = part;
    __syncthreads();
    return fault == 0 && blockIdx.x < tiles;
  }

  /// Has the tile's part of some fields brought to the cache.
  __device__ void prefetch(Fields fields) const {
    const int f = fields.first + threadIdx.x;
    if (f >= fields.end) return;
    const Field field = pass_.fields[f];
    yoke::cuda::prefetch(static_cast<const char*>(field.data) + tile().begin * field.bytes,
                         (tile().size - 1) * field.bytes);
  }

  /// Leaves the first word in shared memory, and the order in which to store it.
  __device__ __forceinline__ void sort(Items& items) {
    if (pass_.lines.count > 0) mark_lines();
    complete(pass_.words[0], items);
    if (pass_.lines.count > 0) add_lines(items);
    const int left = tile().size - first_;
    Keys keys;
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      keys[i] = (i * warp_size < left ? static_cast<unsigned>(items[i] >> pass_.shift) : ~0U) &
                last_digit();
    }
    keep(pass_.words[0], items);
    const Offsets offsets = fetch_offsets();
    rank_in_warp(keys);
    if (pass_.word_count > 1 && pass_.prefetches) prefetch(pass_.words[1].sources);
#pragma unroll
    for (int k = 0; k < Offsets::count; ++k) {
      shared_.offsets[threadIdx.x + k * Threads] =
          offsets.start[k] + offsets.before_group[k] + offsets.in_group[k];
    }
    list_in_order(keys);
  }

  /// Starts to load a word's first field, and has the others brought to the cache.
  __device__ __forceinline__ void request(const Word& word, Items& items) const {
    prefetch({static_cast<std::uint8_t>(word.sources.first + 1), word.sources.end});
    const int left = tile().size - first_;
    with_items(pass_.fields[word.sources.first], [&](const auto* array, auto stride) {
      array += (tile().begin + first_) * stride;
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i)
        items[i] = i * warp_size < left ? __ldg(array + i * warp_size * stride) : 0;
    });
  }

  __device__ __forceinline__ void complete(const Word& word, Items& items) const {
    if (const int shift = pass_.fields[word.sources.first].shift; shift != 0) {
#pragma unroll
      for (std::uint64_t& item : items) item <<= shift;
    }
    for (int f = word.sources.first + 1; f < word.sources.end; ++f) add(pass_.fields[f], items);
  }

  __device__ __forceinline__ void add(Field field, Items& items) const {
    with_items(field, [&](const auto* array, auto stride) {
      using Stored = std::decay_t<decltype(*array)>;
      constexpr int batch = sizeof(Stored) == 8 ? 4 : 8;  // that the registers have room for
      const int left = tile().size - first_;
      array += (tile().begin + first_) * stride;
#pragma unroll
      for (int done = 0; done < items_per_thread; done += batch) {
        Stored loaded[batch];
#pragma unroll
        for (int i = 0; i < batch; ++i)
          loaded[i] =
              (done + i) * warp_size < left ? __ldg(array + (done + i) * warp_size * stride) : 0;
#pragma unroll
        for (int i = 0; i < batch; ++i) items[done + i] |= std::uint64_t{loaded[i]} << field.shift;
      }
    });
  }

  [[nodiscard]] __device__ __forceinline__ Offsets fetch_offsets() const {
    Offsets offsets{};
    const Tile& own = tile();
#pragma unroll
    for (int k = 0; k < Offsets::count; ++k) {
      const unsigned digit = threadIdx.x + k * Threads;
      const Index run =
          (own.segment << pass_.bits) + own.window + ((digit - own.window) & last_digit());
      if (own.is_alone || digit > last_digit() || run >= pass_.sorted.count) continue;
      // Its lowest bytes are all that a narrower offset needs of a start.
      const char* const start =
          static_cast<const char*>(pass_.sorted.starts.data) + run * pass_.sorted.starts.bytes;
      offsets.start[k] = sizeof(Offset) == 4 ? *reinterpret_cast<const unsigned*>(start)
                                             : pass_.sorted.starts.at(run);
      offsets.before_group[k] = tables_.before_group[(Index{own.group} << pass_.bits) + digit];
      offsets.in_group[k] = tables_.in_group[(Index{blockIdx.x} << pass_.bits) + digit];
    }
    return offsets;
  }

  /// Leaves 1 + its line at the first entry of each line and of each warp, and 0 elsewhere.
  __device__ __forceinline__ void mark_lines() {
    unsigned* const marks = shared_.sorted;
    for (int k = threadIdx.x; k < tile_size / 4; k += Threads)
      reinterpret_cast<uint4*>(marks)[k] = {};
    __syncthreads();
    const auto place = [&](Index line) {
      return static_cast<int>(
          min(max(pass_.lines.starts.index_at(line) - tile().begin, Index{0}), Index{tile().size}));
    };
    for (Index line = Index{tile().first_line} + threadIdx.x; line <= tile().last_line;
         line += Threads) {
      const int end = place(line + 1);
      for (int k = place(line); k < end; k = (k | (per_warp - 1)) + 1)
        marks[k] = static_cast<unsigned>(line + 1);
    }
    __syncthreads();
  }

  /// Each entry takes the nearest mark at or before it.
  __device__ __forceinline__ void add_lines(Items& items) {
    const unsigned* const marks = shared_.sorted;
    unsigned latest = 0;
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      const unsigned own = marks[first_ + i * warp_size];
      const unsigned marked = __ballot_sync(whole_warp, own != 0) & whole_warp >> (31 - lane());
      const unsigned mark = max(__shfl_sync(whole_warp, own, 31 - __clz(marked | 1)), latest);
      items[i] |= mark - 1;
      latest = __shfl_sync(whole_warp, mark, warp_size - 1);
    }
    __syncthreads();
  }

  __device__ __forceinline__ void keep(const Word& word, const Items& items) {
    if (word.is_wide) {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i) shared_.wide[first_ + i * warp_size] = items[i];
    } else {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i)
        shared_.narrow[first_ + i * warp_size] = static_cast<std::uint32_t>(items[i]);
    }
  }

  /// A key is the digit, and gains above it the number of the warp's earlier entries with that
  /// digit. Entries past the tile's end have the last digit, and so will have the last places.
  __device__ __forceinline__ void rank_in_warp(Keys& keys) {
    std::uint16_t* const counts = shared_.counts[warp()];
    for (int k = lane(); k < max_bins / 8; k += warp_size) reinterpret_cast<uint4*>(counts)[k] = {};
    __syncwarp();
    if (warp_has_entries()) {
#pragma unroll
      for (unsigned& key : keys) {
        const unsigned peers = lanes_with(key);
        const unsigned rank = counts[key] + __popc(peers & ((1U << lane()) - 1));
        __syncwarp();
        if (peers >> lane() == 1) counts[key] = static_cast<std::uint16_t>(rank + 1);
        __syncwarp();
        key |= rank << 16;
      }
    }
  }

  __device__ __forceinline__ void list_in_order(Keys& keys) {
    const std::uint16_t* const counts = shared_.counts[warp()];
    __syncthreads();
    counts_to_places();
    __syncthreads();
#pragma unroll
    for (unsigned& key : keys) key += unsigned{counts[key & 0xffff]} << 16;
    __syncthreads();
    if (warp_has_entries()) {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i) {
        shared_.sorted[keys[i] >> 16] = (first_ + i * warp_size) << 16 | (keys[i] & 0xffff);
      }
    }
    __syncthreads();
  }

  /// A thread adds two digits at once, as halves of a word.
  __device__ __forceinline__ void counts_to_places() {
    const bool has_digits = threadIdx.x < max_bins / 2;
    const auto pair = [&](int w) -> unsigned& {
      return reinterpret_cast<unsigned*>(shared_.counts[w])[threadIdx.x];
    };
    unsigned counts[warps];
    unsigned totals = 0;
#pragma unroll
    for (int w = 0; w < warps; ++w) totals += counts[w] = has_digits ? pair(w) : 0;
    const unsigned start = sum_before((totals & 0xffff) + (totals >> 16), shared_.sums);
    if (!has_digits) return;
    unsigned places = (totals + start) << 16 | start;
    note_place(2 * threadIdx.x, start);
    note_place(2 * threadIdx.x + 1, places >> 16);
#pragma unroll
    for (int w = 0; w < warps; places += counts[w++]) pair(w) = places;
  }

  __device__ __forceinline__ void note_place(unsigned digit, unsigned place) {
    if (!tile().is_alone) {
      shared_.offsets[digit] -= place;
      return;
    }
    shared_.offsets[digit] = static_cast<Offset>(tile().begin);
    const Index run = (tile().segment << pass_.bits) + digit;
    if (digit <= last_digit() && run < pass_.sorted.count)
      pass_.sorted.starts.set(run, tile().begin + place);
  }

  __device__ __forceinline__ void store(const Word& word) const {
    for (int f = word.targets.first; f < word.targets.end; ++f) {
      word.is_wide ? store(pass_.fields[f], shared_.wide) : store(pass_.fields[f], shared_.narrow);
    }
  }

  template <class Item>
  __device__ __forceinline__ void store(Field field, const Item* words) const {
    with_items(field, [&](auto* array, auto stride) {
      using Stored = std::decay_t<decltype(*array)>;
      const auto mask = static_cast<Stored>(field.mask());
      const int size = tile().size;
#pragma unroll 4
      for (int k = threadIdx.x; k < size; k += Threads) {
        const unsigned entry = shared_.sorted[k];
        const Offset target = shared_.offsets[entry & 0xffff] + k;
        store_once(array + static_cast<Index>(target) * stride,
                   static_cast<Stored>(words[entry >> 16] >> field.shift & mask));
      }
    });
  }

  const Pass& pass_;
  const Tables<Offset>& tables_;
  Shared<Threads, Offset>& shared_;
  const int first_;  ///< this thread's first entry in the tile
};

template <int Threads, class Offset>
__global__ void __launch_bounds__(Threads, 1024 / Threads)
    move_tiles(const __grid_constant__ Pass pass, const __grid_constant__ Tables<Offset> tables) {
  extern __shared__ uint4 memory[];
  TileSorter<Threads, Offset>(pass, tables, *reinterpret_cast<Shared<Threads, Offset>*>(memory))
      .run();
}

template <int Threads, class Offset>
void launch(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables) {
  constexpr int bytes = sizeof(Shared<Threads, Offset>);
  yoke::cuda::check(cudaFuncSetAttribute(move_tiles<Threads, Offset>,
                                         cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
                    "reserve shared memory for a sort");
  move_tiles<Threads><<<tables.max_tiles, Threads, bytes, stream>>>(pass, tables);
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

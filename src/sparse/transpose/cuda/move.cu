// The kernel that sorts each tile of a pass on chip, and writes its runs to their places.

#include "sparse/transpose/cuda/launch.cuh"
#include "sparse/transpose/cuda/runs.cuh"
#include "sparse/transpose/cuda/tables.cuh"
#include "sparse/transpose/cuda/words.cuh"

namespace yoke::transpose::cuda {
namespace {

template <int Threads, class Offset>
struct Shared {
  KeptWords<Threads> kept;
  /// The digit of the entry at each place, and above it its number. Before that, the lines' marks
  /// and then the ranker's counts.
  unsigned sorted[Threads * items_per_thread];
  Offset offsets[max_bins];  ///< from a place in the sorted tile to one in the output, by digit
  Tile tile;
};

/// A block takes only one tile: blocks that stay for more drift apart, and the cache then no longer
/// joins their writes.
template <int Threads, class Offset, bool Checks>
class TileMover {
 public:
  __device__ TileMover(const Pass& pass, const Tables<Offset>& tables,
                       Shared<Threads, Offset>& shared)
      : pass_(pass), tables_(tables), shared_(shared), words_(pass, shared.tile, shared.kept) {}

  __device__ void run() {
    if (!load_tile(tables_, pass_.segments.count, pass_.fault, shared_.tile)) return;
    Keys keys;
    const bool is_right = load_first_word(keys);
    if (Checks && !is_right) *pass_.fault = gpu::malformed;
    // The digits of a bad word may not be those that were counted.
    if (Checks && __syncthreads_or(!is_right) != 0) return;
    sort(keys);
    const auto destination_of = [&](int k, int size) {
      k = min(k, size - 1);
      const unsigned entry = shared_.sorted[k];
      return Destination<Offset>{entry >> 16, shared_.offsets[entry & 0xffff] + k};
    };
    if (!words_.template move<Checks>(0, destination_of)) *pass_.fault = gpu::malformed;
  }

 private:
  static constexpr int digits_per_thread = ceil_div(max_bins, Threads);

  [[nodiscard]] __device__ const Tile& tile() const { return shared_.tile; }

  __device__ __forceinline__ bool load_first_word(Keys& keys) {
    Items items;
    words_.request(pass_.words[0], items);
    if (!Checks && pass_.lines.count > 0) {
      clear_marks(shared_.sorted);
      __syncthreads();
      mark_runs<false>(shared_.sorted, tile(), pass_.lines.starts,
                       [&](unsigned line) { return tile().first_run + line + 1; });
      __syncthreads();
    }
    const bool is_right = words_.template complete<Checks>(pass_.words[0], items);
    if (!Checks && pass_.lines.count > 0) {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i)
        items[i] |= mark_of(shared_.sorted, first_item() + i * warp_size) - 1;
      __syncthreads();
    }
    const int left = tile().size - first_item();
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      keys[i] = (i * warp_size < left ? static_cast<unsigned>(items[i] >> pass_.shift) : ~0U) &
                ((1U << pass_.bits) - 1);
    }
    words_.keep(pass_.words[0], items);
    return is_right;
  }

  /// Leaves the order in which to store the words.
  __device__ __forceinline__ void sort(Keys& keys) {
    RunOffset<Offset> offsets[digits_per_thread];
#pragma unroll
    for (int k = 0; k < digits_per_thread; ++k)
      offsets[k].request(tables_, tile(), pass_.sorted, pass_.bits, threadIdx.x + k * Threads);
    const Ranker ranker(shared_.sorted, pass_.bits);
    ranker.rank(keys, tile().size);
    if (pass_.word_count > 1 && pass_.prefetches) words_.prefetch(pass_.words[1].sources);
#pragma unroll
    for (int k = 0; k < digits_per_thread; ++k) {
      if (const unsigned digit = threadIdx.x + k * Threads; digit >> pass_.bits == 0) {
        shared_.offsets[digit] =
            offsets[k].complete(tile(), pass_.sorted, pass_.bits, digit, ranker.start_of(digit));
      }
    }
#pragma unroll
    for (unsigned& key : keys) key = ranker.place_of(key) << 16 | Ranker::digit_of(key);
    __syncthreads();
    if (warp() * per_warp < tile().size) {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i)
        shared_.sorted[keys[i] >> 16] = (first_item() + i * warp_size) << 16 | (keys[i] & 0xffff);
    }
    __syncthreads();
  }

  const Pass& pass_;
  const Tables<Offset>& tables_;
  Shared<Threads, Offset>& shared_;
  const WordMover<Threads, 4, Tile> words_;
};

template <int Threads, class Offset, bool Checks>
__global__ void __launch_bounds__(Threads, resident_entries / items_per_thread / Threads)
    move_tiles(const __grid_constant__ Pass pass, const __grid_constant__ Tables<Offset> tables) {
  extern __shared__ uint4 memory[];
  await_earlier_kernels();
  TileMover<Threads, Offset, Checks>(pass, tables,
                                     *reinterpret_cast<Shared<Threads, Offset>*>(memory))
      .run();
}

template <int Threads, class Offset>
void launch_tiles(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables) {
  launch(
      "move the entries of a sort",
      pass.checks_sources ? move_tiles<Threads, Offset, true> : move_tiles<Threads, Offset, false>,
      tables.max_tiles, Threads, sizeof(Shared<Threads, Offset>), stream, pass, tables);
}

}  // namespace

int largest_tile() {
  int device = 0;
  int bytes = 0;
  yoke::cuda::check(cudaGetDevice(&device), "name the current GPU");
  yoke::cuda::check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                    "measure shared memory");
  return bytes > int{sizeof(Shared<large_tile / items_per_thread, std::uint64_t>)} ? large_tile
                                                                                   : small_tile;
}

template <class Offset>
void launch_move(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables) {
  if (tables.tile_size == large_tile)
    return launch_tiles<large_tile / items_per_thread>(stream, pass, tables);
  launch_tiles<small_tile / items_per_thread>(stream, pass, tables);
}

template void launch_move(cudaStream_t, const Pass&, const Tables<std::uint32_t>&);
template void launch_move(cudaStream_t, const Pass&, const Tables<std::uint64_t>&);

}  // namespace yoke::transpose::cuda

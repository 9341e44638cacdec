// The kernel that sorts a bucket's records on chip, and writes its lines. See gpu/buckets.hpp.

#include "sparse/transpose/cuda/launch.cuh"
#include "sparse/transpose/cuda/rank.cuh"
#include "sparse/transpose/cuda/runs.cuh"
#include "sparse/transpose/cuda/tables.cuh"
#include "sparse/transpose/cuda/values.cuh"

namespace yoke::transpose::cuda {
namespace {

/// An entry's place in the input, and its record without that.
struct alignas(8) Sorted {
  unsigned entry;
  unsigned key;
};

static_assert(Buckets{}.line_shift() == key_user_shift);

/// Its threads are as many as the longest of the short buckets needs.
class BucketMerger {
 public:
  /// Of shared memory.
  static constexpr int bytes(int tile_size, int bits) {
    return tile_size * int{sizeof(Sorted)} + Ranker::bytes(tile_size / items_per_thread, bits) +
           (int{sizeof(unsigned)} << bits);
  }

  __device__ BucketMerger(const Buckets& buckets, const Tables<unsigned>& tables, const Tile& tile,
                          void* memory)
      : b_(buckets),
        tables_(tables),
        tile_(tile),
        sorted_(static_cast<Sorted*>(memory)),
        offsets_(reinterpret_cast<unsigned*>(
            reinterpret_cast<std::byte*>(sorted_ + tables.tile_size) +
            Ranker::bytes(static_cast<int>(blockDim.x), buckets.bits))) {}

  __device__ __forceinline__ void run() const {
    sort();
    if (tile_.size == 0) return;
    with_value_type(b_.values, [&](auto value) {
      if (b_.new_indices.bytes == 4) {
        write<std::uint32_t, decltype(value)>();
      } else {
        write<std::uint64_t, decltype(value)>();
      }
    });
  }

 private:
  __device__ __forceinline__ void sort() const {
    auto* const marks = reinterpret_cast<unsigned*>(sorted_);
    mark_pieces(marks, tile_, b_);
    __syncthreads();
    const bool has_entries = warp() * per_warp < tile_.size;
    Keys keys;
    Keys entries;
    if (has_entries) {
      const int left = tile_.size - first_item();
      const unsigned* const records = computed(b_.records);
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i) {
        entries[i] = source_of(marks, first_item() + i * warp_size);
        keys[i] = i * warp_size < left ? __ldg(records + entries[i]) : ~0U;
      }
      const unsigned kept = ~0U << b_.line_shift() | ((1U << b_.bits) - 1);
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i) {
        entries[i] = b_.entry_of(keys[i], entries[i]);
        keys[i] &= kept;
      }
    }
    const Ranker ranker(sorted_ + tables_.tile_size, b_.bits);
    ranker.rank(keys, tile_.size);
    if (has_entries) {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i)
        sorted_[ranker.place_of(keys[i])] = {entries[i], keys[i]};
    }
    for (unsigned digit = threadIdx.x; digit >> b_.bits == 0; digit += blockDim.x) {
      RunOffset<unsigned> offset;
      offset.request(tables_, tile_, b_.new_lines, b_.bits, digit);
      offsets_[digit] =
          offset.complete(tile_, b_.new_lines, b_.bits, digit, ranker.start_of(digit));
    }
    __syncthreads();
  }

  /// Values are gathered in the output's order. Neighbouring lines of the output have their values
  /// side by side in the input, so the first cache has most of them.
  template <class Int, class Value>
  __device__ __forceinline__ void write() const {
    constexpr int batch = sizeof(Value) > 8 ? 4 : 8;
    constexpr bool has_values = !std::is_empty_v<Value>;
    const auto* const values = static_cast<const Value*>(b_.values.data);
    auto* const new_values = static_cast<Value*>(b_.new_values.data);
    auto* const new_indices = static_cast<Int*>(b_.new_indices.data);
    const unsigned size = tile_.size;
    const int step = static_cast<int>(blockDim.x);
    // A warp's stores begin at a multiple of 32 entries.
    const int own_first = static_cast<int>(threadIdx.x - tile_.begin % warp_size);
    unsigned greatest_key = 0;
#pragma unroll 1
    for (int first = own_first; first < static_cast<int>(size); first += batch * step) {
      [[maybe_unused]] Value loaded[batch];
      unsigned keys[batch];
      unsigned first_lines[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const auto [entry, key] = sorted_[min(static_cast<unsigned>(first + i * step), size - 1)];
        keys[i] = key;
        if constexpr (has_values) loaded[i] = values[entry];
        first_lines[i] = __ldg(b_.first_lines + (entry >> b_.tile_bits));
      }
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const unsigned k = first + i * step;
        const unsigned place = place_of(k, keys[i]);
        const unsigned line = first_lines[i] + (keys[i] >> b_.line_shift());
        greatest_key = max(greatest_key, keys[i]);
        if (k < size) new_indices[place] = line;
        if constexpr (has_values) {
          if (k < size) new_values[place] = loaded[i];
        }
      }
    }
    if (greatest_key >> b_.line_shift() == b_.far_line()) correct_far_lines(own_first);
  }

  __device__ __forceinline__ void correct_far_lines(int own_first) const {
#pragma unroll 1
    for (int k = own_first; k < tile_.size; k += static_cast<int>(blockDim.x)) {
      if (k < 0 || sorted_[k].key >> b_.line_shift() != b_.far_line()) continue;
      b_.new_indices.set(place_of(k, sorted_[k].key), b_.search_line(sorted_[k].entry));
    }
  }

  [[nodiscard]] __device__ unsigned place_of(unsigned k, unsigned key) const {
    return offsets_[Ranker::digit_of(key)] + k;
  }

  const Buckets& b_;
  const Tables<unsigned>& tables_;
  const Tile& tile_;
  Sorted* sorted_;     ///< and before that the pieces' marks. The ranker's counts follow.
  unsigned* offsets_;  ///< from a place in the sorted tile to one in the output, by digit
};

__global__ void __launch_bounds__(large_tile / items_per_thread, 2)
    merge_buckets(const __grid_constant__ Buckets b,
                  const __grid_constant__ Tables<unsigned> tables) {
  extern __shared__ uint4 memory[];
  __shared__ Tile tile;
  clear_marks(reinterpret_cast<unsigned*>(memory));
  await_earlier_kernels();
  if (tables.tiles == nullptr) {
    if (threadIdx.x == 0) tile = tile_of_bucket(b, blockIdx.x);
    if (threadIdx.x == 0 && blockIdx.x == 0) b.new_lines.starts.set(b.new_lines.count, b.entries);
    __syncthreads();
  } else if (!load_tile(tables, b.count, b.fault, tile)) {
    return;
  }
  BucketMerger(b, tables, tile, memory).run();
}

}  // namespace

void launch_merge(cudaStream_t stream, const Buckets& buckets, const Tables<unsigned>& tables) {
  launch("merge the pieces", merge_buckets, tables.max_tiles, tables.tile_size / items_per_thread,
         BucketMerger::bytes(tables.tile_size, buckets.bits), stream, buckets, tables);
}

}  // namespace yoke::transpose::cuda

// The kernels that cut a matrix into pieces. See gpu/buckets.hpp.

#include "sparse/transpose/cuda/launch.cuh"
#include "sparse/transpose/cuda/rank.cuh"
#include "sparse/transpose/cuda/runs.cuh"

namespace yoke::transpose::cuda {
namespace {

using gpu::Reports;

/// A block finds the pieces of fewer buckets at once.
constexpr int number_bits = 9;
constexpr unsigned max_numbers = 1 << number_bits;

constexpr int slot_bits = gpu::widest_digit;
constexpr unsigned slots = 1 << slot_bits;

/// Whether a tile has entries in clearly more buckets than a block finds at once.
__device__ bool is_scattered(const Buckets& b, Index tile) {
  constexpr int words = 512;
  __shared__ unsigned seen[words];
  const Index first = (tile << b.tile_bits) + first_item();
  Keys indices;
  load_indices(b.indices, first, static_cast<int>(min(b.entries - first, Index{per_warp})),
               indices);
  for (int k = threadIdx.x; k < words; k += blockDim.x) seen[k] = 0;
  __syncthreads();
#pragma unroll
  for (const unsigned index : indices) {
    const unsigned bucket = index >> b.bits;
    atomicOr(seen + bucket % words, 1U << bucket / words % 32);
  }
  __syncthreads();
  unsigned buckets = 0;
  for (int k = threadIdx.x; k < words; k += blockDim.x) buckets += __popc(seen[k]);
  return sum_in_block(buckets).total >= max_numbers;
}

constexpr int sampling_blocks = Reports::sampled_tiles + 1;

/// Checks the starts, clears the counts, and takes the samples.
__global__ void __launch_bounds__(large_tile / items_per_thread)
    probe_matrix(const __grid_constant__ Buckets b) {
  await_earlier_kernels();
  if (blockIdx.x < Reports::sampled_tiles) {
    const bool found = is_scattered(b, b.tiles() * blockIdx.x / Reports::sampled_tiles);
    if (threadIdx.x == 0) b.reports->is_tile_scattered[blockIdx.x] = found;
  } else if (blockIdx.x < sampling_blocks) {
    const bool samples = threadIdx.x < b.sampled_entries;
    const int steps = sum_in_block(samples ? b.sample_symmetry(threadIdx.x) : 0).total;
    if (threadIdx.x == 0) b.reports->may_be_symmetric = steps <= b.max_sampled_steps;
    if (threadIdx.x == 0) *b.counts = {};
  } else {
    const Index thread = thread_in_grid() - Index{sampling_blocks} * blockDim.x;
    check_lines(b.lines, thread, b.entries, b.tile_bits, b.first_lines, b.fault);
  }
  for (Index bucket = thread_in_grid(); bucket < b.count; bucket += grid_threads())
    b.sizes[bucket] = 0;
}

/// Numbers the buckets that a tile has, from 1: a hash table. A slot never changes hands, so all
/// entries of a bucket find the same one, or none. One that is too late has the number 0.
struct BucketTable {
  static constexpr unsigned unused = ~1U;
  /// Is for the index with all bits set, and has the number 0.
  static constexpr unsigned spare_slot = slots - 1;

  unsigned buckets[slots];
  std::uint16_t numbers[slots];
  unsigned count;

  __device__ void clear(int bucket_bits) {
#pragma unroll 1
    for (unsigned slot = threadIdx.x; slot < slots; slot += blockDim.x) {
      buckets[slot] = slot == spare_slot ? ~0U >> bucket_bits : unused;
      numbers[slot] = 0;
    }
    if (threadIdx.x == 0) count = 0;
  }

  [[nodiscard]] __device__ unsigned bucket_in(unsigned slot) const {
    return *static_cast<const volatile unsigned*>(buckets + slot);
  }
};

__shared__ BucketTable table;

/// Or the spare one. The buckets of a band do not collide; others step through the slots by a hash
/// of their own.
__device__ __noinline__ unsigned find_slot(unsigned bucket) {
  constexpr int max_probes = 16;
  const unsigned step = bucket * 0x9e37'79b1 >> (32 - slot_bits) | 1;
  unsigned slot = bucket % slots;
#pragma unroll 1
  for (int probe = 0; probe < max_probes; ++probe, slot = (slot + step) % slots) {
    unsigned holder = table.bucket_in(slot);
    if (holder == table.unused) holder = atomicCAS(table.buckets + slot, table.unused, bucket);
    if (holder == table.unused) {
      if (const unsigned number = atomicAdd(&table.count, 1) + 1; number < max_numbers)
        table.numbers[slot] = number;
    }
    if (holder == table.unused || holder == bucket) return slot;
  }
  return table.spare_slot;
}

/// A block's work on a tile. The entries whose buckets get no number wait for a repeat.
///
/// Its steps are short and each waits for the one before, so it needs many warps. An entry
/// therefore has only one register: a key, with its bucket's slot or number, and the lowest bits of
/// its index.
class TileSplitter {
 public:
  using LineMark = std::uint16_t;

  /// Of shared memory.
  static constexpr int bytes(int tile_size) {
    return tile_size * int{sizeof(unsigned) + sizeof(LineMark)} +
           Ranker::bytes(tile_size / items_per_thread, number_bits);
  }

  __device__ TileSplitter(const Buckets& buckets, void* memory)
      : b_(buckets), records_(static_cast<unsigned*>(memory)) {}

  __device__ __forceinline__ void run() {
    unsigned written = blockIdx.x << b_.tile_bits;
    const auto left =
        static_cast<int>(min(static_cast<unsigned>(b_.entries) - written, tile_size()));
    const int items = (left - first_item() + warp_size - 1) / warp_size;
    waiting_ = (1U << min(max(items, 0), items_per_thread)) - 1;
    // Other blocks write these, so any of this one's threads may be the first to see it.
    for (bool is_over = *b_.fault != 0 || b_.counts->is_too_scattered != 0;;) {
      Keys keys;
      if (!find_buckets(is_over, keys) || !write_pieces(keys, written)) return;
      // A few scattered lines may be in any matrix, but if there are many, passes are quicker.
      is_over = threadIdx.x == 0 && atomicAdd(&b_.counts->repeats, 1) > b_.tiles() / 16 + 16;
      if (is_over) b_.counts->is_too_scattered = 1;
      __syncthreads();
    }
  }

 private:
  [[nodiscard]] __device__ unsigned tile_size() const { return 1U << b_.tile_bits; }
  [[nodiscard]] __device__ LineMark* marks() const {
    return reinterpret_cast<LineMark*>(records_ + tile_size());
  }

  /// Also marks the lines. Returns false if there is a fault, or no use in going on.
  __device__ __forceinline__ bool find_buckets(bool is_over, Keys& keys) {
    const Tile tile = tile_of_input(b_, blockIdx.x);
    load_indices(b_.indices, tile.begin + first_item(), tile.size - first_item(), keys);
    table.clear(b_.bits);
    clear_marks(marks());
    if (__syncthreads_or(is_over) != 0) return false;
    mark_runs<false>(marks(), tile, b_.lines.starts,
                     [&](unsigned line) { return min(line, b_.far_line()) + 1; });
    const bool is_in_range = are_below(keys, b_.indices, b_.new_lines.count);
    if (!is_in_range) *b_.fault = gpu::malformed;
    const bool lacks_slot = !find_slots(keys);
    if (__syncthreads_or(!is_in_range) != 0) return false;
#pragma unroll
    for (unsigned& key : keys) key = computed(key / slots * slots | table.numbers[key % slots]);
    if (table.count < max_numbers && !lacks_slot) {
      waiting_ = 0;
    } else {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i) waiting_ &= ~(unsigned{keys[i] % slots != 0} << i);
    }
    return true;
  }

  /// Turns indices into keys, and returns whether all have found a slot.
  __device__ __forceinline__ bool find_slots(Keys& keys) const {
    if (waiting_ != (1U << items_per_thread) - 1) {
#pragma unroll
      for (int i = 0; i < items_per_thread; ++i) {
        if ((waiting_ >> i & 1) == 0) keys[i] = ~0U;
      }
    }
    bool all_found = true;
#pragma unroll
    for (unsigned& key : keys) {
      const unsigned bucket = key >> b_.bits;
      unsigned slot = bucket % slots;
      if (table.bucket_in(slot) != bucket) {
        slot = find_slot(bucket);
        all_found &= slot != table.spare_slot;
      }
      key = computed((key << key_user_shift) + slot);
    }
    return all_found;
  }

  /// Writes the records from `written` on, and advances that. Returns whether any entries wait.
  __device__ __forceinline__ bool write_pieces(Keys& keys, unsigned& written) {
    __shared__ unsigned first_piece;
    const unsigned pieces = min(table.count, max_numbers - 1);
    // For an address that all lanes share, the compiler would wait for the answer at once.
    const unsigned taken =
        threadIdx.x == 0 ? atomicAdd(&b_.counts->pieces + computed(threadIdx.x), pieces) : 0;
    const Ranker ranker(marks() + tile_size(), 32 - __clz(pieces));
    ranker.rank<4>(keys, tile_size());
    const unsigned in_bucket = (1U << b_.bits) - 1;
    const unsigned one_line = 1U << b_.line_shift();
    const unsigned first = (first_item() << b_.bits) - one_line;
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      records_[ranker.place_of(keys[i])] =
          mark_of(marks(), first_item() + i * warp_size) * one_line + first +
          i * (warp_size << b_.bits) + (keys[i] >> key_user_shift & in_bucket);
    }
    if (threadIdx.x == 0) first_piece = taken;
    const bool any_wait = __syncthreads_or(waiting_) != 0;

    const unsigned skipped = ranker.start_of(1);
    const unsigned source = written - skipped;
    copy_records(b_.records, source, skipped);
#pragma unroll 1
    for (unsigned slot = threadIdx.x; slot < slots; slot += blockDim.x) {
      const unsigned number = table.numbers[slot];
      if (number == 0) continue;
      const unsigned begin = ranker.start_of(number);
      const unsigned end = number == pieces ? tile_size() : ranker.start_of(number + 1);
      note(first_piece + number - 1, {table.buckets[slot], source + begin, end - begin});
    }
    written += tile_size() - skipped;
    return any_wait;
  }

  __device__ __forceinline__ void copy_records(unsigned* to, unsigned origin,
                                               unsigned first) const {
    if (first == 0) {  // which is a whole tile, and so aligned
#pragma unroll
      for (int i = 0; i < items_per_thread / 4; ++i) {
        const unsigned k = i * blockDim.x + threadIdx.x;
        reinterpret_cast<uint4*>(to + origin)[k] = reinterpret_cast<const uint4*>(records_)[k];
      }
    } else {
#pragma unroll 1
      for (unsigned k = first + threadIdx.x; k < tile_size(); k += blockDim.x)
        to[origin + k] = records_[k];
    }
  }

  __device__ void note(unsigned number, gpu::Piece piece) const {
    if (number >= b_.max_pieces) {
      b_.counts->is_too_scattered = 1;
      return;
    }
    b_.found[number] = piece;
    atomicAdd(reinterpret_cast<unsigned long long*>(b_.sizes + piece.bucket),
              1ULL << 32 | piece.size);
  }

  const Buckets& b_;
  unsigned* records_;     ///< of the tile. Its marks and the ranker's counts follow.
  unsigned waiting_ = 0;  ///< a bit for each of this thread's entries
};

__global__ void __launch_bounds__(large_tile / items_per_thread, resident_light_blocks)
    split_tiles(const __grid_constant__ Buckets buckets) {
  extern __shared__ uint4 memory[];
  await_earlier_kernels();
  TileSplitter(buckets, memory).run();
}

/// Finds where each bucket's entries and pieces start, and reports to the host.
__global__ void __launch_bounds__(scan_threads) sum_buckets(const __grid_constant__ Buckets b) {
  __shared__ unsigned longest_in_block;
  if (threadIdx.x == 0) longest_in_block = 0;
  await_earlier_kernels();
  const bool reports = blockIdx.x + 1 == gridDim.x;
  gpu::Status status{*b.fault};
  status.tally.is_too_scattered = b.counts->is_too_scattered != 0;
  if (status.fault == 0 && !status.tally.is_too_scattered) {
    unsigned longest_short = 0;
    std::uint64_t long_ones = 0;  // their entries, and above that their number
    const auto read = [&](Index bucket) {
      const std::uint64_t both = b.sizes[bucket];
      const auto size = static_cast<unsigned>(both);
      long_ones += size > b.longest_short ? 1ULL << 32 | size : 0;
      longest_short = max(longest_short, size > b.longest_short ? 0 : size);
      return both;
    };
    const auto write = [&](Index bucket, std::uint64_t both, std::uint64_t /*own*/) {
      b.starts[bucket] = static_cast<unsigned>(both);
      b.first_pieces[bucket] = static_cast<unsigned>(both >> 32);
    };
    const std::uint64_t total = scan_in_grid(b.count, read, write);
    if (!reports) return;
    if (threadIdx.x == 0) {
      write(b.count, total, 0);
      b.piece_starts[total >> 32] = static_cast<unsigned>(total);
    }
    longest_short = yoke::cuda::warp_max(longest_short);
    if (lane() == 0) atomicMax(&longest_in_block, longest_short);
    __syncthreads();
    long_ones = sum_in_block(long_ones).total;
    status.tally = {static_cast<Index>(long_ones >> 32), static_cast<unsigned>(long_ones),
                    longest_in_block};
  }
  if (reports && threadIdx.x == 0) b.reports->status = status;
}

}  // namespace

void launch_probe(cudaStream_t stream, const Buckets& buckets) {
  const int threads = (1 << buckets.tile_bits) / items_per_thread;
  const Index blocks = ceil_div(buckets.lines.count, Index{threads} * lines_per_thread);
  launch("check a matrix's starts", probe_matrix, sampling_blocks + blocks, threads, 0, stream,
         buckets);
}

void launch_split(cudaStream_t stream, const Buckets& buckets) {
  const int tile_size = 1 << buckets.tile_bits;
  launch("split a matrix", split_tiles, buckets.tiles(), tile_size / items_per_thread,
         TileSplitter::bytes(tile_size), stream, buckets);
  launch("sum the buckets", sum_buckets, scan_blocks(buckets.count), scan_threads, 0, stream,
         buckets);
}

}  // namespace yoke::transpose::cuda

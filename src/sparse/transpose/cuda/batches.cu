// The kernel that finishes short runs: a block sorts a batch on chip, from its lowest digit up.

#include "sparse/transpose/cuda/launch.cuh"
#include "sparse/transpose/cuda/words.cuh"

namespace yoke::transpose::cuda {
namespace {

using gpu::Batch;
using gpu::BatchSort;

/// With wider digits only one large block would fit on a multiprocessor.
constexpr int batch_digit = 9;

template <int Threads>
struct BatchMemory {
  KeptWords<Threads> kept;
  std::byte counts[Ranker::bytes(Threads, batch_digit)];
  std::uint16_t order[Threads * items_per_thread];  ///< the entry at each place, so far
  Batch batch;
};

/// Reorders the entries stably by a digit of the word that is kept.
template <int Threads>
__device__ __forceinline__ void sort_by_digit(BatchMemory<Threads>& shared, bool is_wide, int shift,
                                              int bits) {
  const int size = shared.batch.size;
  const bool has_entries = warp() * per_warp < size;
  Keys keys;
  if (has_entries) {
    const int left = size - first_item();
#pragma unroll
    for (int i = 0; i < items_per_thread; ++i) {
      const unsigned entry = shared.order[first_item() + i * warp_size];
      const std::uint64_t word = is_wide ? shared.kept.wide[entry] : shared.kept.narrow[entry];
      const unsigned digit = i * warp_size < left ? static_cast<unsigned>(word >> shift) : ~0U;
      keys[i] = entry << key_user_shift | (digit & ((1U << bits) - 1));
    }
  }
  const Ranker ranker(shared.counts, bits);
  ranker.rank(keys, size);
  if (has_entries) {
#pragma unroll
    for (const unsigned key : keys)
      shared.order[ranker.place_of(key)] = static_cast<std::uint16_t>(key >> key_user_shift);
  }
  __syncthreads();
}

template <int Threads>
__global__ void __launch_bounds__(Threads, resident_entries / items_per_thread / Threads)
    sort_batches(const __grid_constant__ BatchSort sort) {
  extern __shared__ uint4 memory[];
  auto& shared = *reinterpret_cast<BatchMemory<Threads>*>(memory);
  await_earlier_kernels();
  if (threadIdx.x == 0) shared.batch = sort.batches[blockIdx.x];
  for (int k = threadIdx.x; k < Threads * items_per_thread / 2; k += Threads)
    reinterpret_cast<unsigned*>(shared.order)[k] = (2 * k + 1) << 16 | 2 * k;
  if (__syncthreads_or(*sort.fault) != 0) return;

  const WordMover<Threads, 8, Batch> words(sort, shared.batch, shared.kept);
  for (int w = sort.key_words - 1; w >= 0; --w) {
    Items items;
    words.request(sort.words[w], items);
    words.template complete<false>(sort.words[w], items);
    words.keep(sort.words[w], items);
    __syncthreads();
    const int end = sort.key[w].end + (w == 0 ? shared.batch.digit_bits : 0);
    for (int low = sort.key[w].low; low < end;) {
      const int digits = (end - low + batch_digit - 1) / batch_digit;
      const int bits = (end - low) / digits;
      sort_by_digit(shared, sort.words[w].is_wide, low, bits);
      low += bits;
    }
  }
  words.template move<false>(shared.batch.begin, [&](int k, int /*size*/) {
    return Destination<int>{shared.order[k], k};
  });
}

template <int Threads>
void launch_batches(cudaStream_t stream, const BatchSort& sort) {
  launch("sort short runs", sort_batches<Threads>, sort.count, Threads,
         sizeof(BatchMemory<Threads>), stream, sort);
}

}  // namespace

void launch_batch_sort(cudaStream_t stream, const BatchSort& sort, int tile_size) {
  if (tile_size == large_tile) return launch_batches<large_tile / items_per_thread>(stream, sort);
  launch_batches<small_tile / items_per_thread>(stream, sort);
}

}  // namespace yoke::transpose::cuda

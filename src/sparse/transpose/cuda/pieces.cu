// The kernels that list a matrix's pieces by bucket and tile. See gpu/buckets.hpp.

#include <algorithm>

#include "sparse/transpose/cuda/block.cuh"
#include "sparse/transpose/cuda/launch.cuh"

namespace yoke::transpose::cuda {
namespace {

using gpu::Piece;

constexpr int piece_threads = 512;

/// A bucket with more pieces is crowded.
constexpr unsigned few_pieces = 128;

/// Each bucket's count of pieces runs down again as they take their places.
__global__ void __launch_bounds__(piece_threads) group_pieces(const __grid_constant__ Buckets b) {
  await_earlier_kernels();
  if (*b.fault != 0 || b.counts->is_too_scattered != 0) return;
  for (Index k = thread_in_grid(); k < b.counts->pieces; k += grid_threads()) {
    const Piece piece = b.found[k];
    const unsigned first = b.first_pieces[piece.bucket];
    const unsigned place =
        atomicSub(reinterpret_cast<unsigned*>(b.sizes + piece.bucket) + 1, 1) - 1;
    b.grouped[first + place] = piece;
    if (place == few_pieces) b.crowded[atomicAdd(&b.counts->crowded, 1)] = piece.bucket;
  }
}

/// A block orders the pieces of a bucket. No two are from one tile, so a piece's rank is the number
/// of bits before its own in a bitmap of the tiles.
__device__ void order_crowded(const Buckets& b, unsigned bucket) {
  constexpr unsigned window = piece_threads * 32;
  __shared__ unsigned bitmap[piece_threads];
  __shared__ unsigned before[piece_threads];
  const unsigned first = b.first_pieces[bucket];
  const unsigned end = b.first_pieces[bucket + 1];
  for (unsigned first_tile = 0, next = first; next < end; first_tile += window) {
    const auto for_each_in_window = [&](auto body) {
#pragma unroll 4
      for (unsigned k = first + threadIdx.x; k < end; k += piece_threads) {
        const Piece piece = b.grouped[k];
        const unsigned tile = (piece.source >> b.tile_bits) - first_tile;
        if (tile < window) body(piece, tile / 32, 1U << tile % 32);
      }
      __syncthreads();
    };
    bitmap[threadIdx.x] = 0;
    __syncthreads();
    for_each_in_window([&](Piece, unsigned word, unsigned bit) { atomicOr(bitmap + word, bit); });
    const BlockSum<unsigned> bits = sum_in_block<unsigned>(__popc(bitmap[threadIdx.x]));
    before[threadIdx.x] = next + bits.before;
    next += bits.total;
    __syncthreads();
    for_each_in_window([&](Piece piece, unsigned word, unsigned bit) {
      const unsigned rank = before[word] + __popc(bitmap[word] & (bit - 1));
      b.piece_starts[rank] = piece.size;
      b.piece_sources[rank] = piece.source;
    });
  }
  // The sizes become starts. A thread has several neighbours, for there may be one for each tile.
  const Range own = even_part(end - first, piece_threads, threadIdx.x);
  unsigned* const sizes = b.piece_starts + first;
  unsigned start = 0;
#pragma unroll 8
  for (Index k = own.begin; k < own.end; ++k) start += sizes[k];
  start = sum_in_block(start).before + static_cast<unsigned>(b.starts[bucket]);
#pragma unroll 8
  for (Index k = own.begin; k < own.end; ++k) {
    const unsigned size = sizes[k];
    sizes[k] = start;
    start += size;
  }
}

/// Where a bucket has few pieces, each compares itself with all the others.
__global__ void __launch_bounds__(piece_threads) order_pieces(const __grid_constant__ Buckets b) {
  await_earlier_kernels();
  if (*b.fault != 0 || b.counts->is_too_scattered != 0) return;
  for (unsigned k = blockIdx.x; k < b.counts->crowded; k += gridDim.x)
    order_crowded(b, b.crowded[k]);
  for (Index k = thread_in_grid(); k < b.counts->pieces; k += grid_threads()) {
    const Piece piece = b.grouped[k];
    const unsigned first = b.first_pieces[piece.bucket];
    const unsigned end = b.first_pieces[piece.bucket + 1];
    if (end - first > few_pieces) continue;
    unsigned rank = first;
    auto start = static_cast<unsigned>(b.starts[piece.bucket]);
#pragma unroll 4
    for (unsigned other = first; other < end; ++other) {
      const Piece earlier = b.grouped[other];
      if (earlier.source >= piece.source) continue;
      ++rank;
      start += earlier.size;
    }
    b.piece_starts[rank] = start;
    b.piece_sources[rank] = piece.source;
  }
}

}  // namespace

void launch_order_pieces(cudaStream_t stream, const Buckets& buckets, int multiprocessors) {
  const Index blocks =
      std::min(ceil_div(buckets.max_pieces, piece_threads), Index{4} * multiprocessors);
  launch("group the pieces", group_pieces, blocks, piece_threads, 0, stream, buckets);
  launch("order the pieces", order_pieces, blocks, piece_threads, 0, stream, buckets);
}

}  // namespace yoke::transpose::cuda

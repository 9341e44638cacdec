#pragma once

#include <cuda_runtime_api.h>

#include "sparse/transpose/cuda/tables.hpp"
#include "sparse/transpose/gpu/maps.hpp"

namespace yoke::transpose::cuda {

/// The largest tile that the current device has shared memory for.
int largest_tile();

template <class Offset>
void launch_count(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables);
template <class Offset>
void launch_move(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables);

void launch_batch_sort(cudaStream_t stream, const gpu::BatchSort& sort, int tile_size);

void launch_probe(cudaStream_t stream, const Buckets& buckets);
void launch_swap_values(cudaStream_t stream, const Buckets& buckets);
void launch_split(cudaStream_t stream, const Buckets& buckets);
void launch_order_pieces(cudaStream_t stream, const Buckets& buckets, int multiprocessors);

/// For segments that are the buckets.
void launch_count(cudaStream_t stream, const Segments& segments, const Tables<unsigned>& tables,
                  const Buckets& buckets);

/// If the tables have no tiles, each bucket is one.
void launch_merge(cudaStream_t stream, const Buckets& buckets, const Tables<unsigned>& tables);

void launch_survey(cudaStream_t stream, const gpu::Survey& survey, int multiprocessors);
void launch_map(cudaStream_t stream, Index count, const gpu::Map& map);

}  // namespace yoke::transpose::cuda

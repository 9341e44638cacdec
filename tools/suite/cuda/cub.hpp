#pragma once

// CUB's calls. With null scratch each only sets `bytes`.

#include <cuda_runtime_api.h>

#include <cstdint>

#include "core/arithmetic.hpp"

namespace yoke::suite::cuda {

template <class T>
cudaError_t cub_sum(void* scratch, std::size_t& bytes, cudaStream_t stream, const T* values,
                    T* total, Index count);

template <class T>
cudaError_t cub_scan(void* scratch, std::size_t& bytes, cudaStream_t stream, const T* values,
                     T* sums, Index count);

cudaError_t cub_sort(void* scratch, std::size_t& bytes, cudaStream_t stream,
                     const std::uint32_t* keys, const std::uint32_t* values,
                     std::uint32_t* sorted_keys, std::uint32_t* sorted_values, Index count);

}  // namespace yoke::suite::cuda

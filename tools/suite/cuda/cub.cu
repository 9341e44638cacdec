#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "suite/cuda/cub.hpp"

namespace yoke::suite::cuda {

// CUB is tuned for counts of 32 bits, and the suite has no larger ones.

template <class T>
cudaError_t cub_sum(void* scratch, std::size_t& bytes, cudaStream_t stream, const T* values,
                    T* total, Index count) {
  return cub::DeviceReduce::Sum(scratch, bytes, values, total, static_cast<int>(count), stream);
}

template <class T>
cudaError_t cub_scan(void* scratch, std::size_t& bytes, cudaStream_t stream, const T* values,
                     T* sums, Index count) {
  return cub::DeviceScan::InclusiveSum(scratch, bytes, values, sums, static_cast<int>(count),
                                       stream);
}

cudaError_t cub_sort(void* scratch, std::size_t& bytes, cudaStream_t stream,
                     const std::uint32_t* keys, const std::uint32_t* values,
                     std::uint32_t* sorted_keys, std::uint32_t* sorted_values, Index count) {
  return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, values, sorted_values,
                                         static_cast<int>(count), 0, 32, stream);
}

template cudaError_t cub_sum(void*, std::size_t&, cudaStream_t, const float*, float*, Index);
template cudaError_t cub_sum(void*, std::size_t&, cudaStream_t, const double*, double*, Index);
template cudaError_t cub_scan(void*, std::size_t&, cudaStream_t, const float*, float*, Index);
template cudaError_t cub_scan(void*, std::size_t&, cudaStream_t, const double*, double*, Index);

}  // namespace yoke::suite::cuda

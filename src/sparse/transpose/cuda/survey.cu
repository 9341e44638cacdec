// The kernel that checks a tensor's coordinates and learns their order, in one reading.

#include <algorithm>

#include "device/cuda/status.hpp"
#include "sparse/transpose/cuda/block.cuh"
#include "sparse/transpose/cuda/launch.hpp"

namespace yoke::transpose::cuda {
namespace {

using gpu::Survey;

constexpr int threads = 256;
constexpr int each = 8;

/// Compares the entries `first`, `first` + 32 and so on with those before them. `modes` has those
/// that differ, and in its upper half those that fall. Returns whether all are in range.
template <class Int>
__device__ bool compare(const Survey& survey, int mode, Index first, unsigned (&modes)[each]) {
  using Unsigned = std::make_unsigned_t<Int>;
  const Unsigned* const array = static_cast<const Unsigned*>(survey.coordinates[mode].data) + first;
  const unsigned bit = mode < Survey::tracked_modes ? 1U << mode : 0;
  Unsigned at[each];
  Unsigned before[each];
  if (first > 0 && first + Index{each} * warp_size <= survey.entries) {
#pragma unroll
    for (int i = 0; i < each; ++i) {
      at[i] = __ldg(array + i * warp_size);
      before[i] = __ldg(array + i * warp_size - 1);
    }
  } else {
#pragma unroll
    for (int i = 0; i < each; ++i) {
      const Index k = first + Index{i} * warp_size;
      at[i] = k < survey.entries ? array[k - first] : 0;
      before[i] = k < survey.entries && k > 0 ? array[k - first - 1] : at[i];
    }
  }
  Unsigned greatest = 0;
#pragma unroll
  for (int i = 0; i < each; ++i) {
    if (at[i] != before[i]) modes[i] |= bit;
    if (at[i] < before[i]) modes[i] |= bit << 16;
    greatest = max(greatest, at[i]);
  }
  return static_cast<Int>(greatest) >= 0 && static_cast<Index>(greatest) < survey.shape[mode];
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
constexpr int resident_blocks = 4;  // its multiprocessors hold only 1024 threads
#else
constexpr int resident_blocks = 5;
#endif

__global__ void __launch_bounds__(threads, resident_blocks)
    survey_entries(const __grid_constant__ Survey survey) {
  __shared__ unsigned falling[1 << Survey::tracked_modes];
  const int sets = 1 << min(survey.order, int{Survey::tracked_modes});
  // As far as there is room, each lane has its own copy of a set, so that their atomics do not
  // meet.
  const int copies = min((1 << Survey::tracked_modes) / sets, int{warp_size});
  for (int k = threadIdx.x; k < sets * copies; k += threads) falling[k] = 0;
  __syncthreads();
  bool is_in_range = true;
  bool has_stopped = false;
  for (Index first = (Index{blockIdx.x} * threads + Index{warp()} * warp_size) * each + lane();
       first < survey.entries && !has_stopped; first += Index{gridDim.x} * threads * each) {
    unsigned modes[each] = {};
    for (int mode = 0; mode < survey.order; ++mode) {
      is_in_range &= survey.coordinates[mode].bytes == 4
                         ? compare<std::int32_t>(survey, mode, first, modes)
                         : compare<Index>(survey, mode, first, modes);
    }
    unsigned fallen = 0;
#pragma unroll
    for (const unsigned pair : modes) {
      fallen |= pair >> 16;
      if (pair >> 16 != 0)
        atomicOr(&falling[(pair & 0xffff) * copies + (lane() & (copies - 1))], pair >> 16);
    }
    has_stopped = survey.may_stop && fallen + 1 == sets;
  }
  if (__syncthreads_or(has_stopped) != 0 && threadIdx.x == 0) survey.findings->has_stopped = 1;
  if (!is_in_range) survey.findings->is_out_of_range = 1;
  for (int k = threadIdx.x; k < sets; k += threads) {
    unsigned fallen = 0;
    for (int copy = 0; copy < copies; ++copy) fallen |= falling[k * copies + copy];
    if (fallen != 0) atomicOr(&survey.findings->falling[k], fallen);
  }
}

}  // namespace

void launch_survey(cudaStream_t stream, const Survey& survey, int multiprocessors) {
  const Index blocks = std::min(ceil_div(survey.entries, Index{threads} * each),
                                Index{resident_blocks} * multiprocessors);
  survey_entries<<<blocks, threads, 0, stream>>>(survey);
  yoke::cuda::check(cudaGetLastError(), "launch the survey of a tensor");
}

}  // namespace yoke::transpose::cuda

// A program for the small systems of a batch. A block has a group of them, with one in each lane,
// and its warps share the assignments of each level.

#include "device/cuda/status.hpp"
#include "sparse/numeric/cuda/launch.hpp"
#include "sparse/numeric/cuda/scalar.cuh"

namespace yoke::sparse::cuda {
namespace {

static_assert(batch::lanes == warp_size);

constexpr int warps = 12;

/// The terms whose loads are in flight together.
constexpr int burst = 4;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
constexpr int max_resident_blocks = 2;  // Turing holds 1024 threads
#else
constexpr int max_resident_blocks = 3;
#endif

template <class S>
__global__ void __launch_bounds__(warps* warp_size, sizeof(S) > 8 ? 2 : max_resident_blocks)
    run_program(batch::Run<S> run) {
  const Index system = Index{blockIdx.x} * warp_size + lane();
  const S* const slots = run.slots_of(system);
  for (int level = 0; level < run.levels; ++level) {
    const int end = system < run.systems ? run.level_starts[level + 1] : 0;
    for (int k = run.level_starts[level] + warp(); k < end; k += warps) {
      const batch::Assignment step = run.assignments[k];
      S sum = run.start(step, system);
      for (int first = step.first_term; first < step.end_term; first += burst) {
        S products[burst];
#pragma unroll
        for (int t = 0; t < burst; ++t)
          products[t] = run.product(slots, run.terms[min(first + t, step.end_term - 1)]);
#pragma unroll
        for (int t = 0; t < burst; ++t) {
          if (first + t < step.end_term) sum = sum - products[t];
        }
      }
      run.finish(step, system, sum);
    }
    __syncthreads();
  }
}

}  // namespace

template <class T>
void launch_program(cudaStream_t stream, const batch::Run<T>& run) {
  run_program<<<static_cast<unsigned>(ceil_div(run.systems, warp_size)), warps * warp_size, 0,
                stream>>>(retyped<batch::Run<OnDevice<T>>>(run));
  yoke::cuda::check(cudaGetLastError(), "launch a batch's program");
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template void launch_program(cudaStream_t, const batch::Run<T>&);
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)

}  // namespace yoke::sparse::cuda

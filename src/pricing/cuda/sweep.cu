#include <algorithm>

#include "device/cuda/status.hpp"
#include "pricing/cuda/sweep.hpp"
#include "pricing/node_by_node.hpp"
#include "pricing/sweep.hpp"

namespace yoke::pricing::cuda {
namespace {

using yoke::cuda::check;

constexpr int max_threads = 512;
constexpr int nodes_per_thread = 2 * nodes_at_once;
constexpr int terms_size = sizeof(Terms) / sizeof(double);
static_assert(terms_size <= 32, "one warp loads them");

struct Block {
  template <class Body>
  __device__ __forceinline__ void each(int begin, int end, Body body) const {
    const int stride = static_cast<int>(blockDim.x);
#pragma unroll 1
    for (int j = begin + static_cast<int>(threadIdx.x); j < end; j += stride) body(j);
    __syncthreads();
  }
};

/// The grid stays in shared memory from maturity to today, and so do the terms, which would take a
/// third of the registers.
template <bool staged>
__global__ void __launch_bounds__(max_threads)
    sweep_tasks(const Terms* __restrict__ book, const Task* __restrict__ tasks,
                SweepResult* results) {
  extern __shared__ double shared[];
  const Task task = tasks[blockIdx.x];
  if (threadIdx.x < terms_size)
    shared[threadIdx.x] = reinterpret_cast<const double*>(book + task.contract)[threadIdx.x];
  __syncthreads();
  const SweepResult result = sweep<staged>(*reinterpret_cast<const Terms*>(shared), task,
                                           NodeByNode<Block>{}, shared + terms_size);
  if (threadIdx.x == 0) results[blockIdx.x] = result;
}

}  // namespace

int prepare_sweeps() {
  int device = 0;
  int bytes = 0;
  check(cudaGetDevice(&device), "find the current device");
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
        "find the size of shared memory");
  for (const auto kernel : {sweep_tasks<false>, sweep_tasks<true>}) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
          "give the pricing kernel its shared memory");
  }
  return std::min(max_workspace_size, bytes / static_cast<int>(sizeof(double)) - terms_size);
}

void launch_sweeps(cudaStream_t stream, const Sweeps& sweeps, int multiprocessors) {
  // Every warp repeats a step's scalar work, so few are best, unless the device has room to spare.
  const int needed = (sweeps.nodes - 1) / (32 * nodes_per_thread) + 1;
  const int useful = (sweeps.nodes - 1) / (32 * nodes_at_once) + 1;
  const int spare = multiprocessors * (max_threads / 32) / sweeps.count;
  const int threads = std::min(max_threads, 32 * std::clamp(spare, needed, useful));
  const auto kernel = sweeps.is_staged ? sweep_tasks<true> : sweep_tasks<false>;
  kernel<<<sweeps.count, threads, (terms_size + sweeps.workspace) * sizeof(double), stream>>>(
      sweeps.terms, sweeps.tasks, sweeps.results);
  check(cudaGetLastError(), "launch the pricing kernel");
}

}  // namespace yoke::pricing::cuda

#include <algorithm>

#include "bsde/book/node_by_node.hpp"
#include "bsde/book/sweep.hpp"
#include "bsde/cuda/sweep.hpp"
#include "device/cuda/status.hpp"

namespace yoke::bsde::cuda {
namespace {

using yoke::cuda::check;

constexpr int most_threads = 512;
constexpr int nodes_per_thread = 4;

struct Block {
  template <class Body>
  __device__ __forceinline__ void each(int begin, int end, Body body) const {
    const int stride = static_cast<int>(blockDim.x);
#pragma unroll 1
    for (int j = begin + static_cast<int>(threadIdx.x); j < end; j += stride) body(j);
    __syncthreads();
  }
};

/// The grid stays in shared memory from maturity to today.
__global__ void __launch_bounds__(most_threads)
    sweep_tasks(const Terms* __restrict__ book, const Task* __restrict__ tasks,
                SweepResult* results) {
  extern __shared__ double workspace[];
  const Task task = tasks[blockIdx.x];
  const Terms terms = book[task.contract];
  const SweepResult result = sweep(terms, task, NodeByNode<Block>{}, workspace);
  if (threadIdx.x == 0) results[blockIdx.x] = result;
}

}  // namespace

int prepare_sweeps() {
  int device = 0;
  int bytes = 0;
  check(cudaGetDevice(&device), "find the current device");
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
        "find the size of shared memory");
  check(cudaFuncSetAttribute(sweep_tasks, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
        "give the pricing kernel its shared memory");
  return std::min(most_nodes, bytes / static_cast<int>(row_count * sizeof(double)) - 2 * margin);
}

void launch_sweeps(cudaStream_t stream, const Terms* terms, const Task* tasks, SweepResult* results,
                   int count, int nodes) {
  const int warps = (nodes - 1) / (32 * nodes_per_thread) + 1;
  const int threads = std::min(most_threads, 32 * warps);
  sweep_tasks<<<count, threads, workspace_size(nodes) * sizeof(double), stream>>>(terms, tasks,
                                                                                  results);
  check(cudaGetLastError(), "launch the pricing kernel");
}

}  // namespace yoke::bsde::cuda

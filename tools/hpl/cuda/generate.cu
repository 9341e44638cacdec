#include "device/cuda/status.hpp"
#include "hpl/cuda/launch.hpp"
#include "hpl/sequence.hpp"

namespace yoke::hpl::cuda {
namespace {

constexpr int threads = 256;
constexpr Index rows_per_thread = 512;  // enough to pay for the jump to the first

/// The sequence runs down the columns, so a thread goes down one, and a warp writes along a row.
__global__ void __launch_bounds__(threads)
    generate(Index n, Index row, Index column, Matrix block) {
  const Index j = Index{blockIdx.x} * threads + threadIdx.x;
  if (j >= block.cols) return;
  constexpr Jump next_row = Jump::by(1);
  const Range rows = even_part(block.rows, gridDim.y, blockIdx.y);
  std::uint64_t state = state_at(n, row + rows.begin, column + j);
  for (Index i = rows.begin; i < rows.end; ++i, state = next_row(state)) {
    block(i, j) = value_of(state);
  }
}

}  // namespace

void launch_generate(cudaStream_t stream, Index n, Index row, Index column, Matrix block) {
  const dim3 grid(ceil_div(block.cols, threads), ceil_div(block.rows, rows_per_thread));
  generate<<<grid, threads, 0, stream>>>(n, row, column, block);
  yoke::cuda::check(cudaGetLastError(), "launch the generator");
}

}  // namespace yoke::hpl::cuda

#pragma once

#include <algorithm>

#include "device/cuda/prefetch.cuh"
#include "device/cuda/status.hpp"
#include "fft/cuda/launch.hpp"

namespace yoke::fft::cuda {

template <class Real, class S>
struct Block {
  using Line = gpu::OnChip<Real, S>;

  static constexpr int lines = Line::threads >= 128 ? 1 : round_up(ceil_div(128, Line::threads), 2);
  static constexpr int threads = lines * Line::threads;
  static constexpr int shared_bytes = lines * Line::room * sizeof(gpu::Complex<Real>);
  /// So many fit in the registers if a thread has 128 for doubles and 64 for floats. A block takes
  /// whole warps, and some GPUs hold only 1024 threads.
  static constexpr int resident =
      std::max<int>((sizeof(Real) == 8 ? 512 : 1024) / round_up(threads, 32), 1);
  static constexpr bool has_lines_within_warps = 32 % Line::threads == 0;
};

template <class Real, class S>
__global__ void __launch_bounds__(Block<Real, S>::threads, Block<Real, S>::resident)
    convolve(const __grid_constant__ gpu::Convolution<Real> work, int lines_ahead) {
  using B = Block<Real, S>;
  extern __shared__ double2 memory[];
  const unsigned slot = threadIdx.x / B::Line::threads;
  const auto thread = static_cast<int>(threadIdx.x % B::Line::threads);
  const Index line = Index{blockIdx.x} * B::lines + slot;
  // Few blocks fit on the chip, and they spend most of their time not loading. So each asks for
  // the line of a later one.
  if (thread == 0 && lines_ahead > 0 && line + lines_ahead < work.lines) {
    yoke::cuda::prefetch(work.ends.input + (line + lines_ahead) * work.ends.input_distance,
                         work.ends.length * sizeof(gpu::Complex<Real>));
  }
  const typename B::Line own(work, line, thread,
                             reinterpret_cast<gpu::Complex<Real>*>(memory) + slot * B::Line::room);
  B::Line::run(work.pairs != nullptr, [&](auto phase, bool is_local) {
    if (B::lines == 1 || line < work.lines) phase(own);
    if (is_local || B::has_lines_within_warps) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  });
}

template <class Real>
void launch(cudaStream_t stream, int points, const gpu::Convolution<Real>& work) {
  gpu::with_size(points, [&](auto size) {
    using B = Block<Real, decltype(size)>;
    const auto kernel = convolve<Real, decltype(size)>;
    yoke::cuda::check(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, B::shared_bytes),
        "reserve shared memory for a transform");
    constexpr Index bytes_ahead = 1 << 20;
    kernel<<<ceil_div(work.lines, B::lines), B::threads, B::shared_bytes, stream>>>(
        work,
        static_cast<int>(bytes_ahead / (work.ends.length * Index{sizeof(gpu::Complex<Real>)})));
    yoke::cuda::check(cudaGetLastError(), "launch a transform");
  });
}

}  // namespace yoke::fft::cuda

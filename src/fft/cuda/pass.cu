// The kernel that takes any pass.

#include "device/cuda/status.hpp"
#include "fft/cuda/block.cuh"
#include "fft/cuda/launch.hpp"

namespace yoke::fft::cuda {
namespace {

template <class Real>
__global__ void __launch_bounds__(gpu::max_general_threads(sizeof(Real)), 1)
    run_any(const __grid_constant__ gpu::PassForm form,
            const __grid_constant__ gpu::PassData data) {
  Block<Real>(form, data).run_any();
}

}  // namespace

void launch_pass(cudaStream_t stream, const gpu::Pass& pass, const gpu::PassData& data) {
  const auto kernel = pass.real_bytes == sizeof(float) ? run_any<float> : run_any<double>;
  yoke::cuda::check(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, pass.chip_bytes),
      "reserve shared memory for a transform");
  kernel<<<pass.blocks(data), pass.form.threads, pass.shared_bytes, stream>>>(pass.form, data);
  yoke::cuda::check(cudaGetLastError(), "launch a transform");
}

}  // namespace yoke::fft::cuda

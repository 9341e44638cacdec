#include "fft/cuda/convolve.cuh"

namespace yoke::fft::cuda {

void launch_convolution(cudaStream_t stream, int points, const gpu::Convolution<double>& work) {
  launch(stream, points, work);
}

}  // namespace yoke::fft::cuda

#pragma once

#include <cuda_runtime_api.h>

#include "fft/gpu/maps.hpp"

namespace yoke::fft::cuda {

void launch_convolution(cudaStream_t stream, int points, const gpu::Convolution<float>& work);
void launch_convolution(cudaStream_t stream, int points, const gpu::Convolution<double>& work);
void launch_map(cudaStream_t stream, Index count, const gpu::Map& map);

}  // namespace yoke::fft::cuda

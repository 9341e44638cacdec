#pragma once

#include <memory>

#include "dense/emulation/kernels.hpp"
#include "device/cuda/cublas.hpp"

namespace yoke::lu::cuda {

std::unique_ptr<EmulationKernels> make_emulation(device::Device& device,
                                                 yoke::cuda::CublasHandles& cublas);

}  // namespace yoke::lu::cuda

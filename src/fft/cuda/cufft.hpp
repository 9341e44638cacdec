#pragma once

#include "fft/engine.hpp"

namespace yoke::fft::cuda {

/// `gpu::Kernels::vendor_transform`.
std::unique_ptr<Executable> plan_with_cufft(device::Device& device, const Problem& problem);

}  // namespace yoke::fft::cuda

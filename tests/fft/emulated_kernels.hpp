#pragma once

#include <memory>

#include "fft/gpu/kernels.hpp"

namespace yoke::test {

/// The GPU's own kernels, run thread by thread on a simulated device with a small chip. The CPU's
/// engine stands in for the vendor's.
std::unique_ptr<fft::gpu::Kernels> make_emulated_kernels(device::Device& device);

}  // namespace yoke::test

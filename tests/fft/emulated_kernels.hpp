#pragma once

#include <functional>

#include "device/device.hpp"
#include "fft/gpu/launch.hpp"

namespace yoke::test {

/// Gives a simulated device the GPU's own kernels, run task by task on a small chip. The CPU's
/// engine stands in for the vendor's. If it has `on_compiling`, every problem is planned as a large
/// one is, and that is told of each pass.
void emulate_fft_kernels(device::Device& device,
                         std::function<void(const fft::gpu::Pass&)> on_compiling = {});

}  // namespace yoke::test

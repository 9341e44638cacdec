#pragma once

// Host loops with the effect of a GPU's kernels. A device that has them loads no module.

#include "device/device.hpp"

namespace yoke::sparse::gpu {
void install_plain_kernels(device::Device& device);
}

namespace yoke::transpose::gpu {
void install_plain_kernels(device::Device& device);
}

#pragma once

#include <memory>

#include "device/opencl/device.hpp"
#include "device/opencl/memory.hpp"

namespace yoke::opencl {

/// An in-order queue with profiling. `pinned` is the host memory that a copy need not wait for.
std::unique_ptr<Queue> make_queue(Device& device, const Buffers& pinned);

}  // namespace yoke::opencl

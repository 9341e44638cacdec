#pragma once

#include <memory>

#include "fft/engine.hpp"

namespace yoke::fft::opencl {

/// Complex and real transforms whose lengths are powers of two, by kernels that compile for both
/// OpenCL and CUDA. Other problems get a `DeviceError`. Each array must be aligned as complex
/// numbers, and be a part of the device's workspace or an allocation of its own.
std::unique_ptr<Engine> make_engine(device::Device& device);

}  // namespace yoke::fft::opencl

#pragma once

// Copies a job from the host's memory to an OpenCL device, runs it, and copies the result back. Its
// contents have been checked. It must fit the device whole, or else these throw `MemoryError`.

#include "sparse/transpose/call.hpp"
#include "sparse/transpose/job.hpp"

namespace yoke::transpose::opencl {

void run(const Call& call, device::Device& device, const MatrixJob& job);
void run(const Call& call, device::Device& device, const TensorJob& job);

/// `sources` are those of a plan that was made there.
void gather(const Call& call, device::Device& device, IndexArray sources, Index entries,
            const MovedValues& values);

}  // namespace yoke::transpose::opencl

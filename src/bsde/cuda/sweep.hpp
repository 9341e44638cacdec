#pragma once

#include <cuda_runtime_api.h>

#include "bsde/book/terms.hpp"

namespace yoke::bsde::cuda {

/// Lets a block have all the shared memory of the current device, and returns the nodes that fit.
int prepare_sweeps();

/// One block for each of `count` tasks, of which none has more than `nodes` nodes.
void launch_sweeps(cudaStream_t stream, const Terms* terms, const Task* tasks, SweepResult* results,
                   int count, int nodes);

}  // namespace yoke::bsde::cuda

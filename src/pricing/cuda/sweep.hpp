#pragma once

#include <cuda_runtime_api.h>

#include "pricing/terms.hpp"

namespace yoke::pricing::cuda {

/// Lets a block have all the shared memory of the current device, and returns the doubles that fit.
int prepare_sweeps();

/// A `Run`, in the device's memory.
struct Sweeps {
  const Terms* terms;
  const Task* tasks;
  SweepResult* results;
  int count;
  int nodes;
  int workspace;
  bool is_staged;
};

/// One block for each task.
void launch_sweeps(cudaStream_t stream, const Sweeps& sweeps, int multiprocessors);

}  // namespace yoke::pricing::cuda

#pragma once

#include "cli/invocation.hpp"

namespace yoke::cli {

/// Prints the CPUs, the BLAS, and the GPUs or why there are none, and returns the same as JSON.
/// A GPU that is not started is not tried either, and its free memory is unknown.
Json show_machine(Invocation& invocation, bool starts_gpus = true);

/// Prints the OpenCL devices, and adds them to what `show_machine` returned.
void show_opencl(Invocation& invocation, Json& machine);

/// The same for the MPI that yoke was built with. It is not started.
void show_mpi(Invocation& invocation, Json& machine);

}  // namespace yoke::cli

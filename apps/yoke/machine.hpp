#pragma once

#include "cli/invocation.hpp"

namespace yoke::cli {

/// Prints the CPUs, the BLAS, and the GPUs or why there are none, and returns the same as JSON.
Json show_machine(Invocation& invocation);

/// Prints the OpenCL devices, and adds them to what `show_machine` returned.
void show_opencl(Invocation& invocation, Json& machine);

/// The same for the MPI that yoke was built with. It is not started.
void show_mpi(Invocation& invocation, Json& machine);

}  // namespace yoke::cli

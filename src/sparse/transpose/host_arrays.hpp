#pragma once

// Transposition of arrays that are on the host, by the CPU, a GPU or both. The arguments and a
// matrix's starts have been checked, and these check the rest.

#include "sparse/transpose/call.hpp"

namespace yoke::transpose::host_arrays {

void run(Call& call, const MatrixJob& job);
void run(Call& call, const TensorJob& job);
void run(Call& call, const FiberJob& job);

/// Value k of the output is value `sources[k]` of the input.
void gather(const Call& call, IndexArray sources, Index entries, const MovedValues& values);

}  // namespace yoke::transpose::host_arrays

#pragma once

#include "sparse/transpose/call.hpp"
#include "sparse/transpose/placement.hpp"

namespace yoke::transpose {

/// Cuts a valid job on the host into slabs. The GPU's share streams through it, two slabs at a
/// time, while the CPU sorts the rest.
void sort_in_slabs(const Call& call, const Placement& placement, const TensorJob& job);

/// The same, by way of the matrix's coordinates.
void sort_in_slabs(const Call& call, const Placement& placement, const MatrixJob& job);

}  // namespace yoke::transpose

#pragma once

#include <span>

#include "sparse/numeric/gpu/launch_builder.hpp"

namespace yoke::sparse::gpu {

/// Lists what each column of the matrix receives from the supernodes that have it as a row: the
/// `targets`, `terms` and `places` of the plan's scatters, and the `row_sums` of its forward sweep.
/// The bands of one source come in the order of their columns.
void list_assembly(const Symbolic& symbolic, std::span<const Band> bands, Index scatters,
                   Plan& plan, int threads);

}  // namespace yoke::sparse::gpu

#pragma once

#include "sparse/transpose/gpu/sorter.hpp"

namespace yoke::transpose::gpu {

/// What `permute_fibers` does on the CPU, for arrays on a GPU. If the tree is malformed, nothing is
/// written and the sorter has a fault.
void permute_fibers(Sorter& sorter, const FiberJob& job, const Sorter::Scratch& scratch);

}  // namespace yoke::transpose::gpu

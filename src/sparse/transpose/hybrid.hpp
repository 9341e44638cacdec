#pragma once

#include "sparse/transpose/call.hpp"
#include "sparse/transpose/placement.hpp"

namespace yoke::transpose {

/// For host arrays that the GPU shares with the CPU, or that do not fit on it: the GPU takes the
/// first ranges of the result, one after another, and the CPU the last. Returns false, with nothing
/// written, if an index is out of range.
[[nodiscard]] bool sort_in_parts(const Call& call, const Placement& placement, const MatrixJob& job,
                                 const Load& load);
[[nodiscard]] bool sort_in_parts(const Call& call, const Placement& placement, const TensorJob& job,
                                 const Load& load);

}  // namespace yoke::transpose

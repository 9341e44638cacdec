#pragma once

#include <span>

#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse {

/// Fills in the rows below each group of a plan whose supernodes are laid out, and its
/// `placement_starts`. `place` is the inverse of its order.
void find_rows(const Triangle& matrix, std::span<const Group> groups, const Array<Vertex>& place,
               Symbolic& plan, int threads);

}  // namespace yoke::sparse

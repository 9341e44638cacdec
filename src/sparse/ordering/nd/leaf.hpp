#pragma once

#include <span>

#include "sparse/ordering/nd/mesh.hpp"

namespace yoke::ordering::nd {

/// Rearranges `vertices`, a few hundred of `whole`, to be eliminated in minimum-fill order. Their
/// other neighbours, which are in the separators around them, count but are not eliminated.
void order_leaf(const FineMesh& whole, std::span<Vertex> vertices);

}  // namespace yoke::ordering::nd

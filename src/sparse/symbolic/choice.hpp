#pragma once

#include <string>

#include "device/context_state.hpp"
#include "sparse/symbolic/tree.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::sparse {

/// Assembly and the solves are memory-bound. Their cost per entry of the factor, in flops.
inline constexpr double flops_per_factor_entry = 2000;

struct Choice {
  EliminationTree tree;
  std::string reason;
};

/// The ordering that `options` ask for. `automatic` takes the one that should minimize the total
/// time, by a model of the machine and never by a timing. `memory` is where the matrix is. The
/// `partners` of 2 x 2 pivots are ordered together; a given permutation must have them so.
Choice order_unknowns(ContextState& context, const ordering::Graph& graph,
                      const CholeskyOptions& options, Memory memory = Memory::host,
                      std::span<const Vertex> partners = {}, bool is_pivoted = false);

}  // namespace yoke::sparse

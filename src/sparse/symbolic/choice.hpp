#pragma once

#include <string>

#include "device/context_state.hpp"
#include "sparse/symbolic/tree.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::sparse {

/// Assembly and the solves go at the speed of memory: they take the time of so many flops for each
/// entry of the factor.
inline constexpr double flops_per_factor_entry = 2000;

struct Choice {
  EliminationTree tree;
  std::string reason;
};

/// The ordering that `options` ask for. `automatic` takes the one that should give the answer
/// soonest, by a model of the machine and never by a timing. `memory` is where the matrix is.
Choice order_unknowns(ContextState& context, const ordering::Graph& graph,
                      const CholeskyOptions& options, Memory memory = Memory::host);

}  // namespace yoke::sparse

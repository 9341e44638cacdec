#pragma once

#include "cholesky/tree.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::cholesky {

/// The tree of the ordering that `options` ask for.
EliminationTree order_unknowns(const ordering::Graph& graph, const CholeskyOptions& options);

}  // namespace yoke::cholesky

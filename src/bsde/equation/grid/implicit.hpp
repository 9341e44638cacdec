#pragma once

#include "bsde/equation/grid/formulas.hpp"
#include "bsde/equation/grid/mesh.hpp"
#include "bsde/equation/grid/time_grid.hpp"

namespace yoke::bsde {

/// Today's solution around x0, which is the middle point, by implicit finite differences of second
/// order. Unlike the theta scheme they take any drift and volatility, and keep a node on a barrier.
std::vector<BsdeSolution::Point> sweep_implicit(const ContextState& context,
                                                const Equation& equation,
                                                std::vector<Mesh::Node> nodes, Formulas& formulas,
                                                const TimeGrid& times, const Progress& progress);

}  // namespace yoke::bsde

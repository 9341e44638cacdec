#pragma once

#include <vector>

#include "bsde/equation/grid/formulas.hpp"
#include "bsde/equation/grid/survey.hpp"

namespace yoke::bsde {

/// A point of a rule for integrals of the value at the horizon against a smooth kernel.
struct WeightedValue {
  double position = 0;  ///< in cells
  double value = 0;     ///< times its weight, in cells
};

/// The values of w at even steps. Cell k runs from node k to the next.
struct Nodes {
  double first = 0;
  double spacing = 0;
};

/// Gauss and Legendre's rule on each part of a cell on which the value at the horizon is smooth, so
/// that jumps, kinks and spikes cost no accuracy.
std::vector<WeightedValue> terminal_quadrature(const Equation& equation, const Survey& survey,
                                               Formulas& formulas, const Nodes& nodes, int cells);

/// Exercise at the nodes alone misses where in a cell an obstacle jumps, and all of a spike. Adds
/// what it misses in each such cell to the two nodes' `values`, which have been raised to the
/// obstacle from `held`.
void add_gain_between_nodes(const Equation& equation, double time, const Nodes& nodes,
                            std::span<const double> held, std::span<double> values);

}  // namespace yoke::bsde

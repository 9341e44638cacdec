#pragma once

#include "bsde/equation/grid/formulas.hpp"
#include "bsde/equation/grid/survey.hpp"
#include "bsde/equation/grid/time_grid.hpp"

namespace yoke::bsde {

/// y0, if it is not exercised today, by explicit finite differences on the equation's PDE. They are
/// of first order, and share no nodes, weights or time stepping with the theta scheme.
double sweep_finite_differences(const Equation& equation, const Survey& survey, Formulas& formulas,
                                const TimeGrid& times);

}  // namespace yoke::bsde

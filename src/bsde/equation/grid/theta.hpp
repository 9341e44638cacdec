#pragma once

#include "bsde/equation/grid/formulas.hpp"
#include "bsde/equation/grid/survey.hpp"
#include "bsde/equation/grid/time_grid.hpp"

namespace yoke::bsde {

/// One sweep of the theta scheme. Returns today's solution, if it is not exercised today, within
/// two standard deviations of x0, which is the middle point. It is not finite if the sweep is
/// unstable.
std::vector<BsdeSolution::Point> sweep_theta(const ContextState& context, const Equation& equation,
                                             const Survey& survey, Formulas& formulas,
                                             const TimeGrid& times, const Progress& progress);

}  // namespace yoke::bsde

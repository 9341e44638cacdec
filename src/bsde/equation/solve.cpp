#include <fmt/format.h>

#include "bsde/equation/methods.hpp"
#include "bsde/equation/sampler.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

device::Device& place(ContextState& context, const Equation& equation) {
  const std::string& asked = context.request().backend;
  if (equation.callable && asked != "auto" && asked != "cpu") {
    throw InputError(fmt::format("a driver in C++ cannot run on {}: write it as a formula", asked));
  }
  if (asked == "auto" && (equation.callable || equation.dimension == 1)) {
    return context.use(context.host().info(), equation.callable
                                                  ? "the driver is a C++ function"
                                                  : "one grid is too small for a GPU");
  }
  // The steps are not known before sampling starts. These are typical at the default tolerance.
  const double steps = equation.exercise_dates != 0 || equation.uses_z() ? 5e7 : 5e6;
  return context.place({.flops = steps * flops_per_step(equation.dimension)});
}

}  // namespace

BsdeSolution solve(ContextState& context, const Bsde& given, const BsdeOptions& options) {
  const Equation equation(given);
  if (!(options.tolerance >= 0) || !std::isfinite(options.tolerance)) {
    throw InputError(fmt::format("the tolerance is {}; it must be positive", options.tolerance));
  }
  if (options.steps != 0 && equation.dimension > 1) {
    throw InputError("a number of steps can be given only in one dimension");
  }
  device::Device& device = place(context, equation);
  if (equation.dimension == 1) return solve_on_grid(context, device, equation, options);
  if (equation.exercise_dates != 0) return solve_by_regression(context, device, equation, options);
  return solve_by_picard(context, device, equation, options);
}

}  // namespace yoke::bsde

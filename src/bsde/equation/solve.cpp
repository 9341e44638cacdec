#include <fmt/format.h>

#include "bsde/equation/derived_formulas.hpp"
#include "bsde/equation/martingale_defect.hpp"
#include "bsde/equation/methods.hpp"
#include "bsde/equation/sampler.hpp"
#include "bsde/equation/section.hpp"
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

/// Picard's iteration needs no fit. It is the quicker if nothing is left of y and z once the linear
/// part is solved, and in many dimensions for a weak driver in y. Where both methods apply and the
/// first falls short, the other is tried too.
BsdeSolution solve_by_sampling(ContextState& context, device::Device& device,
                               const Equation& equation, const BsdeOptions& options) {
  const Events events = find_events(equation);
  const DriverShape shape(equation, events);
  const auto regress = [&] {
    return solve_by_regression(context, device, equation, options, events, shape);
  };
  if (equation.exercise_dates != 0 || equation.has_formulas ||
      std::abs(shape.growth) * equation.horizon > 50 || (shape.strength > 1 && !shape.has_spike)) {
    return regress();
  }
  const Equation rest = without_linear_part(equation, shape.growth);
  const auto iterate = [&] { return solve_by_picard(context, device, rest, options); };
  if (shape.has_spike) return iterate();

  const bool iterates_first =
      (!rest.uses_z() && !rest.uses(Function::driver, Formula::Kind::y)) ||
      (shape.strength < 0.5 && equation.dimension > max_separate_components &&
       !rest.driver.uses(Formula::Kind::z));
  BsdeSolution first = iterates_first ? iterate() : regress();
  if (first.error <= (options.tolerance > 0 ? 1 : 5) * first.tolerance) return first;
  try {
    BsdeSolution second = iterates_first ? regress() : iterate();
    if (second.error < first.error) return second;
  } catch (const NumericalError&) {
    if (!std::isfinite(first.error)) throw;
  }
  return first;
}

BsdeSolution solve_on(ContextState& context, device::Device& device, const Equation& equation,
                      const BsdeOptions& options) {
  if (equation.dimension == 1) return solve_on_grid(context, device, equation, options);
  BsdeSolution solution = solve_by_sampling(context, device, equation, options);
  if (!std::isfinite(solution.error))
    report_divergence("its approximations do not settle, or the driver is too strong for them");
  return solution;
}

/// A small defect goes into the errors, and a larger one is refused.
void add_martingale_defect(const Equation& equation, const BsdeOptions& options,
                           BsdeSolution& solution) {
  const double defect = martingale_defect(equation);
  if (defect >
      std::max(solution.tolerance, options.tolerance > 0 ? 0 : 1e-3 * std::abs(solution.y0))) {
    throw NumericalError(fmt::format(
        "the diffusion grows faster than linearly in x, or with a positively correlated component, "
        "so X is a strict local martingale and the solution is not unique: y0 is in doubt by up to "
        "{:.2g}. Put a cap on the volatility",
        defect));
  }
  solution.error += defect;
  // A tail's slope is its size times its distance in standard deviations, which is under 10.
  for (double& error : solution.z0_error) error += 10 * defect / std::sqrt(equation.horizon);
}

}  // namespace

/// The slopes on the two sides differ at a kink, and the error covers both.
void take_z_from_obstacle(const Equation& equation, BsdeSolution& solution) {
  constexpr double step = 1e-5;
  const int n = equation.dimension;
  const std::vector<double> volatility =
      components_of(equation.volatility_formula, 1e-12 * equation.horizon, equation.x0);
  for (int i = 0; i < n; ++i) {
    State direction(n);
    direction.move[i] = volatility[i];
    Section obstacle(equation, Function::obstacle, State(n), direction);
    const double below = (obstacle(0) - obstacle(-step)) / step;
    const double above = (obstacle(step) - obstacle(0)) / step;
    solution.z0[i] = 0.5 * (below + above);
    solution.z0_error[i] = std::abs(above - below) + 1e-9 * std::abs(obstacle(0));
  }
}

BsdeSolution solve(ContextState& context, const Bsde& given, const BsdeOptions& options) {
  Equation equation(given);
  if (equation.dimension > 1) equation.driver = reachable_driver(equation);
  if (!(options.tolerance >= 0) || !std::isfinite(options.tolerance)) {
    throw InputError(fmt::format("the tolerance is {}; it must be positive", options.tolerance));
  }
  if (options.steps != 0 && equation.dimension > 1) {
    throw InputError("a number of steps can be given only in one dimension");
  }
  BsdeSolution solution = solve_on(context, place(context, equation), equation, options);
  add_martingale_defect(equation, options, solution);
  if (options.tolerance > 0 && solution.error > options.tolerance) {
    throw NumericalError(
        fmt::format("the tolerance of {:g} was missed: {} y0 is {:.9g} with an error of {:.2g}",
                    options.tolerance,
                    options.steps != 0 ? "with these steps" : "at the method's limit of work,",
                    solution.y0, solution.error));
  }
  return solution;
}

}  // namespace yoke::bsde

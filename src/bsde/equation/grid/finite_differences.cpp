#include "bsde/equation/grid/finite_differences.hpp"

#include "bsde/equation/grid/quadrature.hpp"

namespace yoke::bsde {
namespace {

/// The value at the horizon, averaged about each node with a quadratic B-spline. Its variance does
/// not depend on where a kink lies in a cell, so the error is regular.
std::vector<double> averaged_terminal(const Equation& equation, const Survey& survey,
                                      Formulas& formulas, int half, double spacing) {
  const int nodes = 2 * half + 1;
  std::vector<double> values(nodes + 4);
  for (const auto& [position, payoff] : terminal_quadrature(
           equation, survey, formulas, {-(half + 1.5) * spacing, spacing}, nodes + 2)) {
    const int cell = std::min(static_cast<int>(position), nodes + 1);
    const double s = position - cell;
    values[cell] += payoff * 0.5 * (1 - s) * (1 - s);
    values[cell + 1] += payoff * (0.5 + s * (1 - s));
    values[cell + 2] += payoff * 0.5 * s * s;
  }
  return {values.begin() + 2, values.end() - 2};
}

}  // namespace

double sweep_finite_differences(const Equation& equation, const Survey& survey, Formulas& formulas,
                                const TimeGrid& times) {
  const double dw = std::sqrt(3 * times.longest());
  const double spacing = dw / std::sqrt(equation.horizon);
  const int half = static_cast<int>((survey.reach + 1) / spacing) + 1;
  const int nodes = 2 * half + 1;
  std::vector<double> u = averaged_terminal(equation, survey, formulas, half, spacing);
  std::vector<double> levels(nodes);
  for (int j = 0; j < nodes; ++j) levels[j] = x_at(equation, 0, (j - half) * spacing);

  std::vector<double> points(std::size_t{3} * nodes);
  const std::span x = std::span(points).first(nodes);
  const std::span y = std::span(points).subspan(nodes, nodes);
  const std::span z = std::span(points).last(nodes);
  for (int n = times.size() - 1; n >= 0; --n) {
    const TimeStep& step = times[n];
    if (n + 1 < times.size() && !step.exercise_times.empty()) {
      std::ranges::copy(u, y.begin());
      move_nodes(equation, levels, equation.drift[0] * step.end, x);
      formulas.raise_to_obstacle(step.exercise_times, x, u);
      if (!equation.is_american()) {
        add_gain_between_nodes(equation, step.exercise_times[0], {-half * spacing, spacing}, y, u);
      }
    }
    for (int j = 0; j < nodes; ++j) {
      const double below = u[std::max(j - 1, 0)];
      const double above = u[std::min(j + 1, nodes - 1)];
      y[j] = u[j] + 0.5 * step.length / (dw * dw) * (above - 2 * u[j] + below);
      z[j] = (above - below) / (2 * dw);
    }
    const double t = 0.5 * (step.begin + step.end);
    move_nodes(equation, levels, equation.drift[0] * t, x);
    formulas.evaluate(Function::driver, t, points, u);
    for (int j = 0; j < nodes; ++j) u[j] = y[j] + step.length * u[j];
  }
  return u[half];
}

}  // namespace yoke::bsde

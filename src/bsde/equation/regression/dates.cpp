#include "bsde/equation/regression/dates.hpp"

#include <fmt/format.h>

#include "bsde/equation/driver_shape.hpp"
#include "bsde/equation/grid/time_grid.hpp"
#include "bsde/formula/interpreter.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr std::size_t max_dates_of_fit = 4096;

/// Whether one step from 0 to `end` can replace those of the grid. They crowd towards 0 for a
/// formula such as sqrt(t), although hardly anything happens there.
bool is_steady_until(const Equation& equation, const TimeGrid& grid, double end) {
  if (equation.is_american() && equation.obstacle.uses(Formula::Kind::t)) return false;
  const std::vector<State> states = trial_states(equation);
  const auto values_at = [&](double t) {
    std::vector<double> values = components_of(equation.volatility_formula, t, equation.x0);
    for (double& value : values) value *= value;
    for (const double drift : components_of(equation.drift_formula, t, equation.x0))
      values.push_back(drift);
    for (State state : states) {
      state.t = t;
      values.push_back(Section(equation, Function::driver, state, State(equation.dimension))(0));
    }
    return values;
  };
  const std::vector<double> held = values_at(end / 2);
  std::vector<double> allowed = values_at(0.4713 * equation.horizon);
  for (double& value : allowed) value = 3e-4 * equation.horizon * std::abs(value);
  for (int n = 0; grid[n].begin < end; ++n) {
    if (grid[n].end != grid[n + 1].begin) return false;  // a jump
    const Piece part{grid[n].begin, std::min(grid[n].end, end)};
    const std::vector<double> values = values_at(part.middle());
    for (std::size_t k = 0; k < values.size(); ++k)
      allowed[k] -= part.width() * std::abs(values[k] - held[k]);
  }
  return std::ranges::all_of(allowed, [](double left) { return left >= 0; });
}

}  // namespace

std::vector<Date> make_dates(const Equation& equation, const Events& events, int intervals) {
  using Exercise = Date::Exercise;
  const bool is_american = equation.is_american();
  // American exercise is compared with that on every second date.
  const TimeGrid grid(equation, events.pieces, is_american ? intervals / 2 : intervals,
                      is_american ? 2 : 1);
  std::vector<std::pair<double, Exercise>> times{{0, Exercise::never}};
  // z0 is a mean over the first interval, so that is short unless Z is a martingale there. Its
  // noise grows as it shrinks.
  double first = 0;
  if (equation.has_formulas || !equation.is_autonomous()) {
    first = grid.longest() / 16;
    if (grid[0].end > first || !is_steady_until(equation, grid, first)) first = grid[0].end / 16;
    times.emplace_back(first, Exercise::never);
  }
  for (int n = 0; n + 1 < grid.size(); ++n) {
    if (grid[n].end <= first) continue;
    const Exercise exercise =
        is_american && n % 2 == 0 ? Exercise::on_fine_dates : Exercise::always;
    if (grid[n].exercise_times.empty()) times.emplace_back(grid[n].end, Exercise::never);
    for (const double time : grid[n].exercise_times) {
      if (time > times.back().first) times.emplace_back(time, exercise);
    }
  }
  times.emplace_back(equation.horizon,
                     equation.exercise_dates != 0 ? Exercise::always : Exercise::never);
  if (times.size() > max_dates_of_fit) {
    throw NumericalError(
        fmt::format("the events in time need more than {} dates", max_dates_of_fit));
  }
  const bool skips_zero = range_of_y(equation).low == 0;
  std::vector<Date> dates;
  for (const auto& [time, exercise] : times) {
    if (!dates.empty()) dates.back().length = time - dates.back().time;
    dates.push_back({.time = time, .exercise = exercise, .skips_zero = skips_zero});
  }
  dates.back().fit.linear.slopes[0] = 1;  // the terminal value
  return dates;
}

int min_stable_intervals(const Equation& equation) {
  if (!equation.drift_formula.uses(Formula::Kind::x)) return 1;
  double rate = 0;
  std::vector<double> x = equation.x0;
  for (int i = 0; i < equation.dimension; ++i) {
    const auto drift_after = [&](double move) {
      x[i] = equation.moved(i, move);
      return components_of(equation.drift_formula, 0.4713 * equation.horizon, x)[i];
    };
    const double move = equation.volatility[i] * std::sqrt(equation.horizon) + 1e-6;
    const double moved = drift_after(move);
    rate = std::fmax(rate, std::abs(moved - drift_after(0)) / move);
  }
  return static_cast<int>(std::min(2 * rate * equation.horizon, 1024.0));
}

bool has_barrier(const Equation& equation) {
  const int n = equation.dimension;
  for (State state : trial_states(equation)) {
    state.t = 0.4713 * equation.horizon;
    // Along all components, and then along each of the first few.
    for (int line = -1; line < std::min(n, 8); ++line) {
      State direction(n);
      for (int i = 0; i < n; ++i) {
        if (line < 0 || line == i)
          direction.move[i] = equation.volatility[i] * std::sqrt(equation.horizon);
      }
      Section obstacle(equation, Function::obstacle, state, direction);
      if (obstacle.has_corner(obstacle.split({{{-6, 6}}}), true)) return true;
    }
  }
  return false;
}

}  // namespace yoke::bsde

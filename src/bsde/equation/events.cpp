#include "bsde/equation/events.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/arithmetic.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr std::size_t max_events = 8000;
/// A driver in C++ is sampled at this many times: every four hours, over thirty years.
constexpr int scan_times = 1 << 16;
/// A piece shorter than this fraction of the horizon counts as a gap.
constexpr double max_gap = 1e-13;

/// The function along the time axis through a state. A component whose drift dominates its noise
/// follows the drift, since a feature in x then acts as an event in time.
Section in_time(const Equation& equation, Function function, const State& state) {
  State direction(equation.dimension);
  direction.t = 1;
  for (int i = 0; i < equation.dimension; ++i) {
    if (std::abs(equation.drift[i]) * std::sqrt(equation.horizon) > 3 * equation.volatility[i]) {
      direction.move[i] = equation.drift[i];
    }
  }
  return {equation, function, state, direction};
}

bool can_vary_in_time(const Equation& equation, Function function) {
  return equation.uses(function, Formula::Kind::t) || equation.uses(function, Formula::Kind::x);
}

}  // namespace

std::vector<State> trial_states(const Equation& equation) {
  // In standard deviations. Round numbers are avoided, since formulas tend to have kinks there.
  constexpr std::array distances{0.0713, -0.917, 1.093, -2.371, 2.589};
  const int n = equation.dimension;
  cpu::Worker worker(equation);
  std::vector<State> states(distances.size(), State(n));
  std::vector<double> x(n);
  double spread = 0;
  for (std::size_t k = 0; k < states.size(); ++k) {
    for (int i = 0; i < n; ++i) {
      const double distance = distances[(k + k * i + i) % distances.size()];
      states[k].move[i] = distance * equation.volatility[i] * std::sqrt(equation.horizon);
      x[i] = equation.moved(i, states[k].move[i] + equation.drift[i] * equation.horizon);
    }
    const double y = worker.terminal(x.data());
    states[k].y = std::isfinite(y) ? y : 0;
    spread = std::max(spread, 0.4 * std::abs(states[k].y - states[0].y));
  }
  if (spread == 0) spread = states[0].y == 0 ? 1 : 0.1 * std::abs(states[0].y);
  for (std::size_t k = 0; k < states.size(); ++k) {
    states[k].y += 0.137 * spread;
    std::ranges::fill(states[k].z,
                      (k < 3 ? 0.83 : -0.71) * spread / std::sqrt(n * equation.horizon));
  }
  return states;
}

Events find_events(const Equation& equation) {
  const std::vector<State> states = trial_states(equation);
  Events events{{{0, equation.horizon}}};
  for (const Function function :
       {Function::driver, Function::obstacle, Function::drift, Function::volatility}) {
    if (function == Function::obstacle && !equation.is_american()) continue;
    if (!can_vary_in_time(equation, function)) continue;
    if (equation.formula(function).uses(Formula::Kind::t)) {
      events.pieces = Section::in_time_alone(equation, function).split(events.pieces);
    }
    for (const State& state : states) {
      if (events.pieces.size() > 2 * max_events || function >= Function::drift) break;
      events.pieces = in_time(equation, function, state).split(events.pieces, scan_times);
    }
    if (events.pieces.size() > 2 * max_events) {
      throw NumericalError(fmt::format("{} has more than {} jumps or oscillations in time",
                                       name_of(function), max_events));
    }
  }
  Section driver = in_time(equation, Function::driver, states.front());
  Integral integral(equation.horizon);
  for (const Piece& piece : events.pieces) integral.add(piece, driver(piece.middle()));
  events.omitted = integral.singular_part(Function::driver);
  std::erase_if(events.pieces,
                [&](const Piece& piece) { return piece.width() < max_gap * equation.horizon; });
  return events;
}

std::vector<double> sampling_shares(const Equation& equation, std::span<const Piece> pieces) {
  constexpr double even_share = 0.2;
  std::vector<double> shares(pieces.size());
  for (const State& state : trial_states(equation)) {
    Section driver = in_time(equation, Function::driver, state);
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      const double integral = std::abs(driver(pieces[k].middle())) * pieces[k].width();
      if (std::isfinite(integral)) shares[k] += integral;
    }
  }
  const double total = std::reduce(shares.begin(), shares.end());
  const double even = 1 / real_product(pieces.size());
  for (double& share : shares)
    share = total > 0 ? std::lerp(share / total, even, even_share) : even;
  return shares;
}

void Integral::add(const Piece& piece, double value) {
  if (!piece.is_smooth || !std::isfinite(value)) return;
  whole_ += std::abs(value) * piece.width();
  if (piece.width() < 1e-12 * range_) singular_ += std::abs(value) * piece.width();
}

double Integral::singular_part(Function function) const {
  if (singular_ > 1e-3 * whole_) {
    report_divergence(
        fmt::format("{} has a singularity that cannot be integrated", name_of(function)));
  }
  return singular_;
}

}  // namespace yoke::bsde

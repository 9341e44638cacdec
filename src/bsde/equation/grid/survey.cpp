#include "bsde/equation/grid/survey.hpp"

#include <fmt/format.h>

#include <numbers>

#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr double min_reach = 7;
/// The normal density underflows soon after this.
constexpr double max_reach = 36;
constexpr double max_drift = 40;
/// Pieces are found this far beyond the reach, which covers the widest grid's first step.
constexpr double reach_margin = 8;

/// The times at which the driver or the obstacle may take another form in x.
std::vector<double> times_to_try(const Equation& equation, Function function,
                                 const Events& events) {
  std::vector<double> times;
  if (function == Function::obstacle && !equation.is_american()) {
    const int dates = equation.exercise_dates;
    const int stride = equation.uses(function, Formula::Kind::t) ? 1 : 1 + dates / 8;
    for (int k = 1; k < dates; k += stride) times.push_back(equation.horizon * k / dates);
    return times;
  }
  // A driver in C++ is slow to scan.
  const std::size_t stride = 1 + 2 * (events.pieces.size() / (equation.callable ? 32 : 512));
  for (std::size_t k = 0; k < events.pieces.size(); k += stride) {
    times.push_back(events.pieces[k].middle());
  }
  times.push_back(0.97 * equation.horizon);
  return times;
}

/// By Girsanov's theorem the driver's slope in z is a drift of W. Returns the standard deviations
/// by which that can move W(T), from secants at the terminal values near x0.
double drift_of_driver(const Equation& equation, const Events& events) {
  cpu::Worker worker(equation);
  Section terminal = in_space(equation, Function::terminal, State(1), equation.horizon);
  double least = NAN;
  double most = 0;
  for (int j = -12; j <= 12; ++j) {
    const double w = 0.25 * j;
    const double y = 0.5 * (terminal(w + 0.25) + terminal(w - 0.25));
    const double z = 2 * (terminal(w + 0.25) - terminal(w - 0.25)) / std::sqrt(equation.horizon);
    const double raised = z + 1 + std::abs(z);
    double drift = 0;
    for (const Piece& piece : events.pieces) {
      for (const double share : {0.125, 0.375, 0.625, 0.875}) {
        const double t = piece.begin + share * piece.width();
        const double x = x_at(equation, t, w);
        const double rise = worker.driver(t, &x, y, &raised) - worker.driver(t, &x, y, &z);
        drift += std::abs(rise) / (raised - z) * piece.width() / 4 / std::sqrt(equation.horizon);
      }
    }
    least = std::fmin(least, drift);
    most = std::fmax(most, drift);
  }
  if (least > max_drift) {
    throw InputError(fmt::format(
        "the driver's slope in z times sqrt(horizon) is {:.3g}; it must be at most {}. A term "
        "c*z does the same as c*volatility more drift",
        least, max_drift));
  }
  return std::min(most, max_drift);
}

/// For exercise on a path without noise. At a maximum with that curvature in time, the loss is
/// curvature (step / 2)^2 / 2, which is doubled for the driver's effect on it.
double timing_loss(const Equation& equation, const Piece& piece, double w) {
  constexpr int parts = 64;
  cpu::Worker worker(equation);
  const double dt = piece.width() / parts;
  const double step = std::min(piece.width(), equation.horizon / min_grid_steps);
  const auto gain_of_waiting = [&](double t) {
    const double x = x_at(equation, t, w);
    const double later = x_at(equation, t + dt, w);
    const double y = worker.obstacle(t, &x);
    const double z = 0;
    return worker.obstacle(std::min(t + dt, piece.end), &later) - y +
           dt * worker.driver(t, &x, y, &z);
  };
  double loss = 0;
  double before = gain_of_waiting(piece.begin);
  for (int k = 1; k < parts; ++k) {
    const double gain = gain_of_waiting(piece.begin + k * dt);
    if (before > 0 && gain <= 0)
      loss = std::fmax(loss, (before - gain) * std::pow(step / dt, 2) / 4);
    before = gain;
  }
  return loss;
}

class Surveyor {
 public:
  explicit Surveyor(const Equation& equation)
      : equation_(equation),
        states_(trial_states(equation)),
        survey_{find_events(equation)},
        drift_(equation.uses_z() ? drift_of_driver(equation, survey_.events) : 0) {}

  Survey run() {
    const double deviation = equation_.volatility[0] * std::sqrt(equation_.horizon);
    survey_.reach = min_reach + drift_ + (equation_.is_geometric ? deviation : 0);
    survey_.omitted = survey_.events.omitted;
    for (const Function function : {Function::driver, Function::obstacle}) {
      if (function == Function::obstacle && equation_.exercise_dates == 0) continue;
      if (!equation_.uses(function, Formula::Kind::x)) continue;
      for (const double t : times_to_try(equation_, function, survey_.events)) {
        inspect(function, states_.front(), t);
        if (function == Function::driver) inspect(function, states_.back(), t);
      }
    }
    inspect_in_y_and_z();
    inspect_horizon();
    if (equation_.is_american()) inspect_timing();
    return survey_;
  }

 private:
  /// The most that the density of W(T) can be, under the drift that the driver gives it.
  [[nodiscard]] double density(double w) const {
    const double distance = std::max(std::abs(w) - drift_, 0.0);
    return std::exp(-0.5 * distance * distance) / std::sqrt(2 * std::numbers::pi);
  }

  /// Widens the reach to where the function times the density is negligible, and returns the
  /// greatest value of that product.
  double cover_tails(Function function, Section& section) {
    constexpr double step = 0.125;
    const int count = static_cast<int>((max_reach + drift_) / step);
    std::vector<double> masses(count);
    for (int k = 0; k < count; ++k) {
      for (const double w : {-k * step, k * step}) {
        const double mass = std::abs(section(w)) * density(w);
        if (std::isfinite(mass)) masses[k] = std::max(masses[k], mass);
      }
    }
    const double peak = std::ranges::max(masses);
    int last = count - 1;
    while (last > 0 && masses[last] <= 1e-11 * peak) --last;
    const double edge = (last + 1) * step;
    const bool overflows = std::isinf(section(edge)) || std::isinf(section(-edge));
    if (peak > 1e-80 && edge > min_reach && (last == count - 1 || overflows)) {
      throw NumericalError(fmt::format(
          "{} has a heavy tail: its mean is infinite, or rests on values of X over {:.0f} "
          "standard deviations away",
          name_of(function), edge));
    }
    if (peak > 1e-80) survey_.reach = std::max(survey_.reach, edge);
    return peak;
  }

  void inspect(Function function, const State& state, double t) {
    Section section = in_space(equation_, function, state, t);
    const double peak = cover_tails(function, section);
    const std::vector<Piece> pieces = section.split({{{-survey_.reach, survey_.reach}}});
    // Exercise removes an obstacle's convex kinks: nobody stops at one.
    survey_.has_corner |= section.has_corner(pieces, function == Function::obstacle);
    for (const Spike& spike : section.spikes(pieces)) {
      if (spike.height * density(spike.position) <= 1e-8 * peak) continue;
      survey_.has_corner = true;
      // On a date, a spike is integrated between the nodes.
      if (function == Function::obstacle && !equation_.is_american()) continue;
      // The nodes shift from step to step, so a driver's spike need not be met at each.
      const double spacing = (function == Function::driver ? 8 : 2) * spike.half_width;
      if (1 / (spacing * spacing) <= survey_.min_steps) continue;
      survey_.min_steps = 1 / (spacing * spacing);
      survey_.spike =
          fmt::format("{} has a spike about {:.2g} wide at x = {:.6g}", name_of(function),
                      section.x(spike.position + spike.half_width) -
                          section.x(spike.position - spike.half_width),
                      section.x(spike.position));
    }
  }

  /// Over the values of y and z that the solution is likely to take.
  void inspect_in_y_and_z() {
    State origin = states_.front();
    origin.t = 0.47 * equation_.horizon;
    const double drift =
        equation_.horizon * Section(equation_, Function::driver, origin, State(1))(0);
    const auto [lowest, highest] = std::ranges::minmax(states_, {}, &State::y);
    const Piece range{lowest.y + std::fmin(drift, 0), highest.y + std::fmax(drift, 0)};
    State along_z(1);
    along_z.z = origin.z;
    inspect_solution({equation_, Function::driver, origin, along_z}, 0);
    State along_y(1);
    along_y.y = range.width() / 6;
    origin.y = range.middle();
    inspect_solution({equation_, Function::driver, origin, along_y}, along_y.y);
  }

  /// The solution may never reach a spike in y or z, so one asks for more steps but refuses
  /// nothing. If even the shortest step would carry y across it, its width is added to the error.
  void inspect_solution(Section section, double y_per_unit) {
    const std::vector<Piece> pieces = section.split({{{-4, 4}}});
    survey_.has_corner |= section.has_jump(pieces);
    double widest = 0;
    for (const Spike& spike : section.spikes(pieces)) {
      survey_.has_corner = true;
      survey_.min_steps = std::max(survey_.min_steps, std::min(8 / spike.half_width, 1024.0));
      const double width = 2 * spike.half_width * y_per_unit;
      if (spike.height * equation_.horizon > 1024 * width) widest = std::max(widest, width);
    }
    survey_.omitted += 2 * widest;
  }

  void inspect_timing() {
    for (const Piece& piece : survey_.events.pieces) {
      for (const double w : {-1.0, 0.0, 1.0}) {
        survey_.timing_loss = std::max(survey_.timing_loss, timing_loss(equation_, piece, w));
      }
    }
  }

  void inspect_horizon() {
    Section terminal = in_space(equation_, Function::terminal, State(1), equation_.horizon);
    Section obstacle = in_space(equation_, Function::obstacle, State(1), equation_.horizon);
    cover_tails(Function::terminal, terminal);
    cover_tails(Function::obstacle, obstacle);
    const double reach = survey_.reach + reach_margin;
    survey_.terminal = obstacle.split(terminal.split({{{-reach, reach}}}));
    Integral integral(2 * reach);
    for (const Piece& piece : survey_.terminal) {
      const double nearest = std::clamp(0.0, piece.begin, piece.end);
      const double w = std::clamp(piece.middle(), nearest - 1, nearest + 1);
      integral.add(piece, terminal(w) * density(w));
    }
    survey_.omitted += integral.singular_part(Function::terminal);
  }

  const Equation& equation_;
  std::vector<State> states_;
  Survey survey_;
  double drift_;
};

}  // namespace

Section in_space(const Equation& equation, Function function, State state, double t) {
  State direction(1);
  direction.move = {equation.volatility[0] * std::sqrt(equation.horizon)};
  state.t = t;
  state.move = {equation.drift[0] * t};
  return {equation, function, std::move(state), direction};
}

Survey survey_equation(const Equation& equation) {
  return Surveyor(equation).run();
}

}  // namespace yoke::bsde

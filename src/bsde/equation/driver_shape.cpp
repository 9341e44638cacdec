#include "bsde/equation/driver_shape.hpp"

#include <algorithm>
#include <numeric>

#include "bsde/formula/derivative.hpp"
#include "core/arithmetic.hpp"

namespace yoke::bsde {
namespace {

using Kind = Formula::Kind;

constexpr std::size_t max_inspected_pieces = 32;
constexpr int max_inspected_components = 4;
/// A line has the likely values of y and z between -1 and 1, and is inspected this far.
constexpr double line_reach = 16;
constexpr int secants = 32;

/// The driver's slope in y or z, as a formula.
Formula slope_in(const Equation& equation, Kind variable) {
  Builder builder(equation.dimension);
  return builder.finish({derivative(builder, builder.insert(equation.driver).back(), variable)});
}

/// Whether the driver has no jump in that variable, and a slope in it that is free of y and z.
bool is_affine_in(const Equation& equation, Kind variable) {
  if (equation.callable) return false;
  Builder builder(equation.dimension);
  const int root = builder.insert(equation.driver).back();
  const std::vector<bool> depends = builder.dependents(variable, root);
  for (int k = 0; k <= root; ++k) {
    const Formula::Node& node = builder[k];
    if (!depends[k] || node.kind != Kind::operation) continue;
    if (node.op == Op::choose && depends[node.operands[0]]) return false;
    if (std::ranges::count(std::array{Op::less, Op::at_most, Op::equal, Op::sign, Op::floor},
                           node.op) > 0)
      return false;
  }
  const Formula slope = slope_in(equation, variable);
  return !slope.uses(Kind::y) && !slope.uses(Kind::z);
}

/// The slope in each component of that variable, if it is constant, and otherwise nothing.
std::vector<double> constant_slopes(const Equation& equation, Kind variable) {
  const Formula slope = slope_in(equation, variable);
  if (!is_affine_in(equation, variable) || slope.uses(Kind::t) || slope.uses(Kind::x)) return {};
  return components_of(slope, 0, equation.x0);
}

constexpr Interval any_value{-1e100, 1e100};

/// All t and x, with y and z at 0.
Box whole_domain(const Equation& equation) {
  const Interval x{equation.is_geometric ? 1e-100 : any_value.low, any_value.high};
  return {{0, equation.horizon},
          std::vector(equation.dimension, x),
          {},
          std::vector<Interval>(equation.dimension)};
}

/// The directions of the lines: y, all of z, its first components, and two mixtures.
std::vector<State> directions_from(const Equation& equation, const State& state, double y_reach) {
  const int n = equation.dimension;
  std::vector<State> directions(1, State(n));
  directions[0].y = y_reach;
  if (!equation.uses_z()) return directions;
  directions.emplace_back(n).z = state.z;
  for (int i = 0; i < std::min(n, max_inspected_components); ++i) {
    directions.emplace_back(n).z[i] = state.z[i] * std::sqrt(n);
  }
  for (const double sign : {-1.0, 1.0}) {
    State& mixed = directions.emplace_back(n);
    mixed.y = sign * y_reach;
    for (int i = 0; i < n; ++i) mixed.z[i] = state.z[i] * (3 * Stream{}.child(i).uniform() - 1);
  }
  return directions;
}

void inspect_curvature(Section& line, DriverShape& shape) {
  const std::vector<Piece> pieces = line.split({{{-line_reach, line_reach}}}, 512);
  for (const Spike& spike : line.spikes(pieces)) shape.has_spike |= spike.half_width < 4e-3;
  std::vector<double> points;
  for (const Piece& piece : pieces) points.insert(points.end(), {piece.begin, piece.middle()});
  for (int k = -secants; k <= secants; ++k)
    points.push_back(line_reach * std::pow(1.0 * k / secants, 3));
  std::ranges::sort(points);
  for (std::size_t k = 1; k + 1 < points.size(); ++k) {
    const double step =
        std::max(std::min(points[k] - points[k - 1], points[k + 1] - points[k]), 1e-3);
    const double below = line(points[k] - step);
    const double above = line(points[k] + step);
    const double bend = below - 2 * line(points[k]) + above;
    const double rounding = 1e-10 * (std::abs(below) + std::abs(above));
    if (bend < -rounding) shape.is_convex = false;
    if (bend > rounding) shape.is_concave = false;
  }
}

/// The furthest that a secant's slope between -1 and 1 is from `typical`.
double slope_range(Section& line, double typical) {
  double most = 0;
  for (int k = -secants; k < secants; ++k) {
    const double slope = (line((k + 1.0) / secants) - line(1.0 * k / secants)) * secants;
    most = std::fmax(most, std::abs(slope - typical));
  }
  return most;
}

}  // namespace

DriverShape::DriverShape(const Equation& equation, const Events& events)
    : is_affine(is_affine_in(equation, Kind::y) && is_affine_in(equation, Kind::z)) {
  const int n = equation.dimension;
  std::vector<State> states = trial_states(equation);
  const std::size_t stride = 1 + 2 * (events.pieces.size() / max_inspected_pieces);
  const std::size_t count = std::max(states.size(), events.pieces.size() / stride);
  const auto [lowest, highest] = std::ranges::minmax(states, {}, &State::y);

  // Each state stands for a share of the time. Y can move by the driver's integral.
  std::vector<std::pair<State, double>> trials;
  double time = 0;
  double y_reach = highest.y - lowest.y + 1e-3 * std::abs(highest.y);
  for (std::size_t k = 0; k < count; ++k) {
    const Piece& piece = events.pieces[k * stride % events.pieces.size()];
    trials.emplace_back(states[k % states.size()], piece.width()).first.t =
        piece.begin + piece.width() * Stream{}.child(k).uniform();
    time += piece.width();
  }
  for (auto& [state, share] : trials) {
    share /= time;
    State along_y(n);
    along_y.y = 1e-3 * (std::abs(state.y) + highest.y - lowest.y);
    Section line(equation, Function::driver, state, along_y);
    const double slope = (line(1) - line(-1)) / (2 * along_y.y);
    if (!std::isfinite(slope)) continue;
    growth += share * slope;
    y_reach +=
        share * std::abs(line(0)) * equation.horizon / (1 + std::abs(slope) * equation.horizon);
  }
  y_reach *= std::exp(std::clamp(growth * equation.horizon, 0.0, 10.0));

  for (const auto& [state, share] : trials) {
    const std::vector<State> directions = directions_from(equation, state, y_reach);
    for (std::size_t k = 0; k < directions.size(); ++k) {
      Section line(equation, Function::driver, state, directions[k]);
      if (!is_affine) inspect_curvature(line, *this);
      if (k == 0)
        strength += share * equation.horizon * slope_range(line, growth * y_reach) / y_reach;
      if (k != 1) continue;
      const double length = std::abs(state.z[0]) * std::sqrt(n);
      strength +=
          share * std::sqrt(equation.horizon) * slope_range(line, line(0.5) - line(-0.5)) / length;
    }
  }
}

Interval range_of_y(const Equation& equation) {
  if (equation.callable) return any_value;
  const auto range = [&](const Formula& formula) {
    return IntervalInterpreter(formula, equation.dimension)(whole_domain(equation));
  };
  const Interval driver = range(equation.driver);
  const Interval terminal = range(equation.terminal);
  const Interval obstacle = range(equation.obstacle);
  return {driver.low >= 0 && (terminal.low >= 0 || obstacle.low >= 0) ? 0 : any_value.low,
          driver.high <= 0 && terminal.high <= 0 && obstacle.high <= 0 ? 0 : any_value.high};
}

Formula reachable_driver(const Equation& equation) {
  Box box = whole_domain(equation);
  box.y = range_of_y(equation);
  std::ranges::fill(box.z, any_value);
  IntervalInterpreter enclose(equation.driver, equation.dimension);
  enclose(box);
  Formula driver = equation.driver;
  std::vector<int> same_as(driver.nodes.size());
  std::iota(same_as.begin(), same_as.end(), 0);
  for (std::size_t k = 0; k < same_as.size(); ++k) {
    Formula::Node& node = driver.nodes[k];
    if (!node.has_operands()) continue;
    for (int& operand : node.operands) operand = same_as[operand];
    if (node.kind != Kind::operation || node.is_vector) continue;
    const Interval a = enclose.of_node(node.operands[0]);
    const Interval b = enclose.of_node(node.operands[1]);
    if ((node.op == Op::max || node.op == Op::min) && (a.low >= b.high || b.low >= a.high)) {
      same_as[k] = node.operands[(a.low >= b.high) == (node.op == Op::max) ? 0 : 1];
    }
    if (node.op == Op::abs && a.low >= 0) same_as[k] = node.operands[0];
    if (node.op == Op::abs && a.high <= 0) node.op = Op::negate;
  }
  Builder builder(equation.dimension);
  return builder.finish({builder.insert(driver)[same_as.back()]});
}

Equation without_linear_part(const Equation& equation, double growth) {
  const int n = equation.dimension;
  Equation rest = equation;
  const std::vector<double> growths = constant_slopes(equation, Kind::y);
  const std::vector<double> tilts = constant_slopes(equation, Kind::z);
  if (!growths.empty()) growth = growths.front();
  for (std::size_t i = 0; i < tilts.size(); ++i) rest.drift[i] += tilts[i] * equation.volatility[i];

  // Y exp(growth t) has the driver f(y / s, z / s) s - growth y, where s = exp(growth t).
  Builder builder(n);
  const int rate = builder.constant(growth);
  const int scale =
      growth == 0
          ? builder.constant(1)
          : builder.apply(Op::exp, builder.apply(Op::multiply, rate, builder.variable(Kind::t)));
  const auto argument = [&](Kind kind, bool is_removed) {
    if (!is_removed) return builder.apply(Op::divide, builder.variable(kind), scale);
    return kind == Kind::y ? builder.constant(0) : builder.list(std::vector<double>(n));
  };
  const int new_y = argument(Kind::y, !growths.empty());
  int driver =
      builder
          .insert(equation.driver, {{Kind::y, new_y}, {Kind::z, argument(Kind::z, !tilts.empty())}})
          .back();
  driver = builder.apply(Op::subtract, driver, builder.apply(Op::multiply, rate, new_y));
  rest.driver = builder.finish({builder.apply(Op::multiply, driver, scale)});
  const int final_scale = builder.constant(std::exp(growth * equation.horizon));
  rest.terminal = rest.obstacle = builder.finish(
      {builder.apply(Op::multiply, builder.insert(equation.terminal).back(), final_scale)});
  if (equation.callable) {
    rest.driver = equation.driver;
    rest.callable = [given = equation.callable, growth](double t, std::span<const double> x,
                                                        double y, std::span<const double> z) {
      const double s = std::exp(growth * t);
      cpu::Worker::Vector own;
      std::ranges::transform(z, own, [s](double component) { return component / s; });
      return given(t, x, y / s, {own, z.size()}) * s - growth * y;
    };
  }
  return rest;
}

}  // namespace yoke::bsde

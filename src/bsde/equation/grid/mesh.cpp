#include "bsde/equation/grid/mesh.hpp"

#include <fmt/format.h>

#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr double cell_width = 0.25;
constexpr double max_log_width = 2.5;
constexpr double extra_reach = 5;
constexpr std::size_t max_mesh_cells = 4096;

/// How far X moves to one side over the whole horizon with the coefficients that it has at x: a
/// standard deviation, and a third of the drift. Mean reversion limits the deviation, and counts at
/// half its rate to be safe.
double pace(const Equation& equation, const Events& events, double x, double side) {
  Interpreter drift(equation.drift_formula, Interpreter::Rows::components, 1);
  Interpreter volatility(equation.volatility_formula, Interpreter::Rows::components, 1);
  // The lesser of a near and a far slope, since the drift may jump or be curved.
  const auto reversion = [&](double t) {
    const double here = *drift(t, &x, nullptr, nullptr);
    double least = INFINITY;
    for (const double share : {1e-3, 1.0}) {
      const double move = side * share * equation.volatility[0] * std::sqrt(equation.horizon);
      const double moved = equation.is_geometric ? x * std::exp(move) : x + move;
      least = std::min(least, std::fmax((here - *drift(t, &moved, nullptr, nullptr)) / move, 0.0));
    }
    return std::isfinite(least) ? least : 0;
  };
  double variance = 0;
  double widest = 0;
  double outward = 0;
  for (const Piece& piece : events.pieces) {
    for (const double share : {0.125, 0.375, 0.625, 0.875}) {
      const double t = piece.begin + share * piece.width();
      const double square = std::pow(*volatility(t, &x, nullptr, nullptr), 2);
      const double trend =
          *drift(t, &x, nullptr, nullptr) - (equation.is_geometric ? square / 2 : 0);
      const double decay = reversion(t) * piece.width() / 4;
      variance = variance * std::exp(-decay) +
                 square * piece.width() / 4 * (decay > 0 ? -std::expm1(-decay) / decay : 1);
      widest = operate<Op::max>(widest, variance, 0);
      outward += operate<Op::max>(side * trend, 0, 0) * piece.width() / 4;
    }
  }
  return std::sqrt(widest) + outward / 3;
}

}  // namespace

Mesh::Mesh(const Equation& equation, const Survey& survey) : reach_(survey.reach) {
  for (const double side : {-1.0, 1.0}) {
    std::ranges::reverse(nodes_);
    extend(equation, survey.events, side);
  }
  add_corners(equation, Function::terminal, equation.horizon);
  if (equation.exercise_dates != 0) add_corners(equation, Function::obstacle, equation.horizon);
  if (equation.exercise_dates != 0 && equation.obstacle.uses(Formula::Kind::t)) {
    const int dates = equation.is_american() ? 8 : equation.exercise_dates;
    for (int k = 1; k < dates; ++k)
      add_corners(equation, Function::obstacle, equation.horizon * k / dates);
  }
  for (const Function function : {Function::drift, Function::volatility}) {
    add_corners(equation, function, 0.47 * equation.horizon);
  }
}

/// The mesh ends early where a formula is not defined. Its cells grow by at most a half from one to
/// the next, even if X can explode.
void Mesh::extend(const Equation& equation, const Events& events, double side) {
  cpu::Worker worker(equation);
  const double size = equation.is_geometric ? 1 : 1 + std::abs(equation.x0[0]);
  const auto at_x0 = [&](double towards) {
    return pace(equation, events, equation.x0[0], towards);
  };
  double width = cell_width * std::fmax(std::fmax(at_x0(-1), at_x0(1)), 1e-6 * size);
  const double least = 1e-3 * width;
  for (int k = 1; k * cell_width < reach_ + extra_reach; ++k) {
    const double move = nodes_.back().move + side * width;
    const double x = equation.moved(0, move);
    const double next = cell_width * pace(equation, events, x, side);
    const bool is_too_far = std::abs(move) > (equation.is_geometric ? 120 : 1e50);
    if (k > 1 && (is_too_far || !std::isfinite(next + worker.terminal(&x)))) return;
    nodes_.push_back({.move = move, .distance = k * cell_width});
    width = std::clamp(next, std::max(least, 0.5 * width), 1.5 * width);
    if (equation.is_geometric) width = std::min(width, max_log_width);
  }
}

void Mesh::add_corners(const Equation& equation, Function function, double t) {
  State origin(1);
  origin.t = t;
  State direction(1);
  direction.move = {1};
  Section section(equation, function, origin, direction);
  std::vector<Node> nodes{nodes_.front()};
  for (std::size_t j = 1; j < nodes_.size(); ++j) {
    Node end = nodes_[j];
    const Piece cell{nodes_[j - 1].move, end.move};
    // Wide enough to step over a jump, whatever the rounding of x.
    const double size =
        std::abs(cell.middle()) + (equation.is_geometric ? 1 : std::abs(equation.x0[0]));
    const double gap = 1e-12 * (cell.width() + size);
    const std::vector<Piece> pieces = section.split({{{cell.begin - gap, cell.end + gap}}});
    for (std::size_t k = 1; k < pieces.size(); ++k) {
      const double move = pieces[k].begin;
      if (move > nodes.back().move + 16 * gap && move < end.move - 16 * gap) {
        nodes.push_back({.move = move, .distance = end.distance});
      }
      Node& nearest = move < end.move - 16 * gap ? nodes.back() : end;
      nearest.below = std::min(nearest.below, move - gap);
      nearest.above = std::max(nearest.above, move + gap);
    }
    nodes.push_back(end);
  }
  nodes_ = std::move(nodes);
  if (nodes_.size() > max_mesh_cells) {
    throw NumericalError(
        fmt::format("{} has too many jumps or oscillations in x", name_of(function)));
  }
}

std::vector<Mesh::Node> Mesh::refined(int parts) const {
  const double reach = reach_ + 0.5 * std::log2(parts);
  std::vector<Node> nodes;
  for (const Node& end : nodes_) {
    if (end.distance > reach) continue;
    const double begin = nodes.empty() ? 0 : nodes.back().move;
    for (int k = 1; k < parts && !nodes.empty(); ++k) {
      nodes.push_back(
          {.move = std::lerp(begin, end.move, 1.0 * k / parts), .distance = end.distance});
    }
    nodes.push_back(end);
  }
  return nodes;
}

}  // namespace yoke::bsde

#include "bsde/equation/grid/quadrature.hpp"

#include <numbers>

namespace yoke::bsde {
namespace {

constexpr int order = 16;
/// A cell has this many parts where it is not known to be smooth.
constexpr int parts_of_rough_cell = 32;

/// The roots of Legendre's polynomial by Newton's method, and their weights, for [0, 1].
std::array<WeightedValue, order> gauss_legendre() {
  std::array<WeightedValue, order> rule;
  for (int k = 0; k < order; ++k) {
    double root = -std::cos(std::numbers::pi * (k + 0.75) / (order + 0.5));
    double slope = 0;
    for (int iteration = 0; iteration < 6; ++iteration) {
      double value = 1;
      double before = 0;
      for (int n = 1; n <= order; ++n) {
        before = std::exchange(value, ((2 * n - 1) * root * value - (n - 1) * before) / n);
      }
      slope = order * (root * value - before) / (root * root - 1);
      root -= value / slope;
    }
    rule[k] = {0.5 * (root + 1), 1 / ((1 - root * root) * slope * slope)};
  }
  return rule;
}

/// Adds the rule on each part of `piece` that lies between two multiples of `part`.
void add_points(const Piece& piece, double part, std::vector<WeightedValue>& points) {
  static const std::array rule = gauss_legendre();
  for (double begin = piece.begin; begin < piece.end;) {
    const double end = std::min(piece.end, (std::floor(begin / part) + 1) * part);
    for (const auto& [position, weight] : rule) {
      points.push_back({begin + position * (end - begin), weight * (end - begin)});
    }
    begin = end;
  }
}

/// The rule over a range of cells. The outermost pieces go on to its ends.
std::vector<WeightedValue> rule_over(const Piece& cells, std::span<const Piece> pieces,
                                     const Nodes& nodes) {
  const auto cell_of = [&](double w) {
    return std::clamp((w - nodes.first) / nodes.spacing, cells.begin, cells.end);
  };
  const double min_width = 3e-14 * (pieces.back().end - pieces.front().begin);
  std::vector<WeightedValue> points;
  for (const Piece& piece : pieces) {
    if (piece.width() < min_width) continue;  // a jump, or a singularity
    const double begin = &piece == &pieces.front() ? cells.begin : cell_of(piece.begin);
    const double end = &piece == &pieces.back() ? cells.end : cell_of(piece.end);
    add_points({begin, end}, piece.is_smooth ? 1 : 1.0 / parts_of_rough_cell, points);
  }
  return points;
}

}  // namespace

std::vector<WeightedValue> terminal_quadrature(const Equation& equation, const Survey& survey,
                                               Formulas& formulas, const Nodes& nodes, int cells) {
  std::vector<WeightedValue> points = rule_over({0, real_product(cells)}, survey.terminal, nodes);
  std::vector<double> x;
  x.reserve(points.size());
  for (const WeightedValue& point : points) {
    x.push_back(x_at(equation, equation.horizon, nodes.first + point.position * nodes.spacing));
  }
  std::vector<double> values(x.size());
  formulas.evaluate(Function::terminal, equation.horizon, x, values);
  if (equation.exercise_dates != 0) formulas.raise_to_obstacle({&equation.horizon, 1}, x, values);
  for (std::size_t k = 0; k < points.size(); ++k) points[k].value *= values[k];
  return points;
}

void add_gain_between_nodes(const Equation& equation, double time, const Nodes& nodes,
                            std::span<const double> held, std::span<double> values) {
  const Index cells = std::ssize(held) - 1;
  const auto w_at = [&](double position) { return nodes.first + position * nodes.spacing; };
  Section obstacle = in_space(equation, Function::obstacle, State(1), time);
  const std::vector<Piece> pieces = obstacle.split({{{w_at(0), w_at(real_product(cells))}}});
  const std::vector<double> raised(values.begin(), values.end());
  Index done = -1;
  for (const Piece& piece : std::span(pieces).subspan(1)) {
    const auto j = static_cast<Index>((piece.begin - nodes.first) / nodes.spacing);
    if (j == std::exchange(done, j) || j >= cells) continue;
    const double left = real_product(j);
    for (const auto& [position, weight] : rule_over({left, left + 1}, pieces, nodes)) {
      const double s = position - left;
      const double exact = std::max(obstacle(w_at(position)), std::lerp(held[j], held[j + 1], s));
      const double missed = weight * (exact - std::lerp(raised[j], raised[j + 1], s));
      values[j] += (1 - s) * missed;
      values[j + 1] += s * missed;
    }
  }
}

}  // namespace yoke::bsde

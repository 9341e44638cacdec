#include "bsde/equation/derived_formulas.hpp"

#include <algorithm>

#include "bsde/formula/derivative.hpp"

namespace yoke::bsde {
namespace {

using Kind = Formula::Kind;

constexpr int max_runners_up = 3;

int finite_or_zero(Builder& builder, int node) {
  const int is_finite =
      builder.apply(Op::less, builder.apply(Op::abs, node), builder.constant(1e300));
  return builder.apply(Op::choose, is_finite, node, builder.constant(0));
}

/// The components that come after the `best` of a maximum or a minimum, in order.
std::vector<int> runners_up(Builder& builder, int best) {
  const Op op = builder[best].op;
  const int vector = builder[best].operands[0];
  const int worst = builder.reduce(op == Op::max ? Op::min : Op::max, vector);
  std::vector<int> found;
  while (std::ssize(found) < std::min(max_runners_up, builder.dimension() - 2)) {
    const int is_behind = op == Op::max ? builder.apply(Op::less, vector, best)
                                        : builder.apply(Op::less, best, vector);
    best = builder.reduce(op, builder.apply(Op::choose, is_behind, vector, worst));
    found.push_back(best);
  }
  return found;
}

/// Whether it is a sum, over all components, of a function that is not a square or a logarithm.
bool is_curved_sum(const Builder& builder, int node) {
  const Formula::Node& term = builder[builder[node].operands[0]];
  const bool is_component = term.op == Op::choose && builder[term.operands[0]].kind == Kind::list;
  return builder[node].kind == Kind::reduction && builder[node].op == Op::add &&
         term.kind == Kind::operation && term.op != Op::log && term.op != Op::multiply &&
         !is_component;
}

/// The sum of a rounded kink in each component, that many standard deviations from x0. Before the
/// horizon, a sum of payoffs is close to a combination of a few of these.
int sum_of_kinks(Builder& builder, const Equation& equation, double distance) {
  std::vector<double> centres;
  std::vector<double> squared_widths;
  for (int i = 0; i < equation.dimension; ++i) {
    const double deviation = equation.volatility[i] * std::sqrt(equation.horizon);
    centres.push_back(equation.moved(i, distance * deviation));
    squared_widths.push_back(std::pow(equation.moved(i, 0.7 * deviation) - equation.x0[i], 2));
  }
  const int offset = builder.apply(Op::subtract, builder.variable(Kind::x), builder.list(centres));
  const int square = builder.apply(Op::multiply, offset, offset);
  return builder.total(
      builder.apply(Op::sqrt, builder.apply(Op::add, square, builder.list(squared_widths))));
}

std::vector<int> choose_features(Builder& builder, const Equation& equation) {
  const int x = builder.variable(Kind::x);
  std::vector<int> nodes =
      builder.insert(equation.terminal, {{Kind::t, builder.constant(equation.horizon)}});
  std::vector<int> features{nodes.back()};
  const auto offer = [&](int node) {
    const auto uses = [&](Kind kind) -> bool { return builder.dependents(kind, node).back(); };
    if (features.size() < max_features && std::ranges::count(features, node) == 0 &&
        uses(Kind::x) && !uses(Kind::y) && !uses(Kind::z)) {
      features.push_back(node);
    }
  };
  for (const Function function :
       {Function::obstacle, Function::driver, Function::drift, Function::volatility}) {
    if (function == Function::obstacle && equation.exercise_dates == 0) continue;
    const std::vector<int> own = builder.insert(equation.formula(function));
    if (function == Function::obstacle) offer(own.back());
    nodes.insert(nodes.end(), own.begin(), own.end());
  }
  const bool is_small = equation.dimension <= max_separate_components;
  for (int i = 0; is_small && i < equation.dimension; ++i) offer(builder.component(x, i));
  std::erase_if(nodes, [&](int node) { return builder[node].kind != Kind::reduction; });
  std::ranges::for_each(nodes, offer);
  if (!is_small) offer(builder.total(x));
  for (const int node : std::vector(features)) {
    if (!is_small && is_curved_sum(builder, node)) {
      for (const double distance : {-1.0, 0.0, 1.0})
        offer(sum_of_kinks(builder, equation, distance));
    }
    const Op op = builder[node].op;
    if (builder[node].kind == Kind::reduction && (op == Op::max || op == Op::min))
      std::ranges::for_each(runners_up(builder, node), offer);
  }
  return features;
}

}  // namespace

DerivedFormulas::DerivedFormulas(const Equation& equation) {
  Builder builder(equation.dimension);
  const auto slope = [&](int node, Kind variable) {
    return finite_or_zero(builder, derivative(builder, node, variable));
  };
  coefficients = builder.finish({builder.insert(equation.drift_formula).back(),
                                 builder.insert(equation.volatility_formula).back()});
  const int driver = builder.insert(equation.driver).back();
  tangent = builder.finish({driver, slope(driver, Kind::y), slope(driver, Kind::z)});

  std::vector<int> values;
  std::vector<int> changes;
  int sum = builder.constant(0);
  for (const int feature : choose_features(builder, equation)) {
    const int weight = builder.parameter(static_cast<int>(values.size()));
    sum = builder.apply(Op::add, sum, builder.apply(Op::multiply, weight, feature));
    values.push_back(finite_or_zero(builder, feature));
    changes.push_back(builder.dot(slope(feature, Kind::x), builder.variable(Kind::z)));
  }
  features = builder.finish(values);
  gradient = builder.finish({slope(sum, Kind::x)});
  feature_changes = builder.finish(changes);
}

}  // namespace yoke::bsde

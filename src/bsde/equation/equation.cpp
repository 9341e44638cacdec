#include "bsde/equation/equation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bsde/formula/builder.hpp"
#include "bsde/formula/interpreter.hpp"
#include "core/arithmetic.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr int max_dates = 1000;
constexpr int max_coefficient_terms = 8000;

void require(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw InputError(fmt::format("{} is {}; it must be from {:g} to {:g}", name, value, least, most));
}

void require_count(std::string_view name, Index given, int count) {
  if (given == 1 || given == count) return;
  throw InputError(fmt::format("{} has {} values; it must have 1{}", name, given,
                               count == 1 ? "" : fmt::format(" or {}", count)));
}

std::vector<double> checked(std::string_view name, const std::vector<double>& values, int count,
                            double least, double most) {
  require_count(name, std::ssize(values), count);
  for (const double value : values) require(name, value, least, most);
  return values;
}

/// The drift or the volatility as one formula: from its `texts`, or if there are none, its
/// `numbers`.
Formula coefficient(const std::string& name, const std::vector<std::string>& texts,
                    const std::vector<double>& numbers, double least, const Equation& equation) {
  const int n = equation.dimension;
  Builder builder(n);
  if (texts.empty()) {
    std::vector<double> values = checked(name, numbers, n, least, 1e12);
    values.resize(n, double{values.front()});
    return builder.finish({builder.list(values)});
  }
  require_count(name, std::ssize(texts), n);
  int all = 0;
  for (int i = 0; i < std::ssize(texts); ++i) {
    const std::string place = texts.size() == 1 ? name : fmt::format("{}[{}]", name, i);
    const int own =
        builder.insert(parse_formula(texts[i], {place, n, equation.horizon, false, true})).back();
    all = i == 0 ? own : builder.with_component(all, i, own);
    if (all > max_coefficient_terms) {
      throw InputError(fmt::format("{} has over {} terms in all", name, max_coefficient_terms));
    }
  }
  return builder.finish({all});
}

/// Each component of a coefficient at x0: its median over time, which a short event does not
/// change.
std::vector<double> typical_values(const Equation& equation, Function function) {
  constexpr int times = 15;
  const int n = equation.dimension;
  std::vector<std::array<double, times>> values(n);
  for (int k = 0; k < times; ++k) {
    const std::vector<double> found = components_of(
        equation.formula(function), equation.horizon * (k + 0.4713) / times, equation.x0);
    for (int i = 0; i < n; ++i) values[i][k] = found[i];
  }
  std::vector<double> medians;
  for (auto& own : values) {
    const bool is_finite =
        std::ranges::all_of(own, [](double value) { return std::isfinite(value); });
    if (is_finite) std::ranges::sort(own);
    medians.push_back(is_finite ? own[times / 2] : NAN);
  }
  return medians;
}

}  // namespace

Equation::Equation(const Bsde& given)
    : dimension(given.dimension),
      horizon(given.horizon),
      is_geometric(given.model == Bsde::Model::gbm),
      exercise_dates(given.exercise_dates) {
  require("dimension", dimension, 1, max_dimensions);
  require("horizon", horizon, 1e-9, 1e3);
  if (exercise_dates != Bsde::american)
    require("the number of dates", exercise_dates, 0, max_dates);
  if (exercise_dates == 0 && !given.obstacle.empty()) {
    throw InputError("there is an obstacle, but there are no exercise dates");
  }
  x0 = checked("x0", given.x0, dimension, is_geometric ? 1e-12 : -1e12, 1e12);
  x0.resize(dimension, double{x0.front()});
  correlation = checked("correlation", given.correlation, dimension * dimension, -1, 1);
  drift_formula = coefficient("drift", given.drift_formulas, given.drift, -1e12, *this);
  volatility_formula =
      coefficient("volatility", given.volatility_formulas, given.volatility, 0, *this);
  for (const Formula* formula : {&drift_formula, &volatility_formula}) {
    has_formulas |= formula->uses(Formula::Kind::t) || formula->uses(Formula::Kind::x);
  }
  drift =
      checked("the drift at x0", typical_values(*this, Function::drift), dimension, -1e12, 1e12);
  volatility = checked("the volatility at x0", typical_values(*this, Function::volatility),
                       dimension, 0, 1e12);
  for (int i = 0; is_geometric && i < dimension; ++i) {
    // Beyond this, the mean of X is dominated by paths that no grid or sample reaches.
    require("volatility * sqrt(horizon)", volatility[i] * std::sqrt(horizon), 0,
            dimension == 1 ? 10 : 3);
    drift[i] -= 0.5 * volatility[i] * volatility[i];
  }

  terminal = parse_formula(given.terminal, {"terminal", dimension, horizon});
  obstacle = given.obstacle.empty()
                 ? terminal
                 : parse_formula(given.obstacle, {"obstacle", dimension, horizon});
  const auto* const text = std::get_if<std::string>(&given.driver);
  driver = parse_formula(text != nullptr ? *text : "0", {"driver", dimension, horizon, true});
  if (text != nullptr) return;
  callable = std::get<Bsde::Driver>(given.driver);
  if (!callable) throw InputError("the driver is an empty function");
}

std::string_view name_of(Function function) {
  return std::array{"the terminal value", "the driver", "the obstacle", "the drift",
                    "the volatility"}[static_cast<int>(function)];
}

void report_divergence(std::string_view evidence) {
  throw NumericalError(fmt::format(
      "the solution diverges: {}. Check that the formulas are defined wherever X and Y can go, or "
      "try a shorter horizon",
      evidence));
}

}  // namespace yoke::bsde

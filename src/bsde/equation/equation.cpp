#include "bsde/equation/equation.hpp"

#include <fmt/format.h>

#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr int most_dates = 1000;

void require(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw InputError(fmt::format("{} is {}; it must be from {:g} to {:g}", name, value, least, most));
}

std::vector<double> checked(std::string_view name, const std::vector<double>& values, int count,
                            double least, double most) {
  if (values.size() != 1 && std::ssize(values) != count) {
    throw InputError(fmt::format("{} has {} values; it must have 1{}", name, values.size(),
                                 count == 1 ? "" : fmt::format(" or {}", count)));
  }
  for (const double value : values) require(name, value, least, most);
  return values;
}

}  // namespace

Equation::Equation(const Bsde& given)
    : dimension(given.dimension),
      horizon(given.horizon),
      is_geometric(given.model == Bsde::Model::gbm),
      exercise_dates(given.exercise_dates) {
  require("dimension", dimension, 1, most_dimensions);
  require("horizon", horizon, 1e-9, 1e3);
  if (exercise_dates != Bsde::american)
    require("the number of dates", exercise_dates, 0, most_dates);
  if (exercise_dates == 0 && !given.obstacle.empty()) {
    throw InputError("there is an obstacle, but there are no exercise dates");
  }
  x0 = checked("x0", given.x0, dimension, is_geometric ? 1e-12 : -1e12, 1e12);
  drift = checked("drift", given.drift, dimension, -1e12, 1e12);
  volatility = checked("volatility", given.volatility, dimension, 0, 1e12);
  correlation = checked("correlation", given.correlation, dimension * dimension, -1, 1);
  for (std::vector<double>* values : {&x0, &drift, &volatility}) {
    values->resize(dimension, double{values->front()});
  }
  for (int i = 0; is_geometric && i < dimension; ++i) {
    // Beyond this, the mean of X rests on paths that no grid or sample reaches.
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
  if (function == Function::driver) return "the driver";
  return function == Function::terminal ? "the terminal value" : "the obstacle";
}

void report_divergence(std::string_view evidence) {
  throw NumericalError(fmt::format(
      "the solution diverges: {}. Check that the formulas are defined wherever X and Y can go, or "
      "try a shorter horizon",
      evidence));
}

}  // namespace yoke::bsde

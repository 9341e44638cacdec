#include "io/formats/bsde_members.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

using Json = nlohmann::json;

void require_keys(const Json& object, std::string_view name,
                  std::initializer_list<const char*> needed,
                  std::initializer_list<const char*> optional) {
  if (!object.is_object()) throw InputError(fmt::format("{} must be an object", name));
  for (const auto& item : object.items()) {
    if (std::ranges::count(needed, item.key()) + std::ranges::count(optional, item.key()) > 0)
      continue;
    throw InputError(fmt::format("{} has no {}; it takes {}, {}", name, quote(item.key()),
                                 fmt::join(needed, ", "), fmt::join(optional, ", ")));
  }
  for (const char* key : needed) {
    if (!object.contains(key)) throw InputError(fmt::format("{} needs \"{}\"", name, key));
  }
}

double number(const Json& value, std::string_view name) {
  if (!value.is_number()) throw InputError(fmt::format("{} must be a number", name));
  return value.get<double>();
}

int count(const Json& value, std::string_view name) {
  const double given = number(value, name);
  if (given >= 1 && given <= 1e9 && given == std::floor(given)) return static_cast<int>(given);
  throw InputError(fmt::format("{} is {}; it must be a small positive whole number", name, given));
}

/// A number, a list, or the rows of a square matrix one after another.
std::vector<double> numbers(const Json& value, std::string_view name) {
  if (!value.is_array()) return {number(value, name)};
  std::vector<double> all;
  for (const Json& row : value) {
    if (row.is_array() && (name != "correlation" || row.size() != value.size())) {
      throw InputError(fmt::format("{} has the wrong shape", name));
    }
    for (const double one : numbers(row, name)) all.push_back(one);
  }
  return all;
}

std::string text(const Json& value, std::string_view name) {
  if (value.is_number()) return value.dump();
  if (!value.is_string()) throw InputError(fmt::format("{} must be a string", name));
  return value.get<std::string>();
}

/// A drift or a volatility is numbers, unless it holds a string.
void read_coefficient(const Json& value, std::string_view name, std::vector<double>& values,
                      std::vector<std::string>& formulas) {
  const Json list = value.is_array() ? value : Json::array({value});
  if (std::ranges::none_of(list, &Json::is_string)) {
    values = numbers(value, name);
    return;
  }
  for (const Json& entry : list) formulas.push_back(text(entry, name));
}

void read_forward(const Json& forward, Bsde& equation) {
  require_keys(forward, "forward", {"model"}, {"x0", "drift", "volatility", "correlation"});
  const std::string model = lower_case(text(forward["model"], "model"));
  if (model == "gbm") {
    equation.model = Bsde::Model::gbm;
    require_keys(forward, "a gbm model", {"model", "x0", "volatility"}, {"drift", "correlation"});
  } else if (model != "brownian") {
    throw InputError(fmt::format("the model is {}; it must be gbm or brownian", quote(model)));
  }
  if (forward.contains("x0")) equation.x0 = numbers(forward["x0"], "x0");
  if (forward.contains("drift")) {
    read_coefficient(forward["drift"], "drift", equation.drift, equation.drift_formulas);
  }
  if (forward.contains("volatility")) {
    read_coefficient(forward["volatility"], "volatility", equation.volatility,
                     equation.volatility_formulas);
  }
  if (forward.contains("correlation"))
    equation.correlation = numbers(forward["correlation"], "correlation");
}

int date_count(const Json& dates, double horizon) {
  if (dates.is_string() && lower_case(text(dates, "dates")) == "american") return Bsde::american;
  if (dates.is_number()) return count(dates, "dates");
  const std::vector<double> times =
      dates.is_array() ? numbers(dates, "dates") : std::vector<double>();
  bool is_even = !times.empty();
  for (double k = 1; const double time : times) {
    is_even = is_even && std::abs(time / horizon - k++ / static_cast<double>(times.size())) < 1e-4;
  }
  if (is_even) return static_cast<int>(times.size());
  throw InputError(
      "dates must be \"american\", a count, or evenly spaced times after 0 that end at the "
      "horizon");
}

}  // namespace

Bsde problem_of(const Json& problem) {
  require_keys(problem, "a problem", {"horizon", "forward", "terminal"},
               {"dimension", "driver", "exercise", "description"});
  Bsde equation{.horizon = number(problem["horizon"], "horizon"),
                .terminal = text(problem["terminal"], "terminal")};
  if (problem.contains("dimension")) equation.dimension = count(problem["dimension"], "dimension");
  if (problem.contains("driver")) equation.driver = text(problem["driver"], "driver");
  read_forward(problem["forward"], equation);
  if (problem.contains("exercise")) {
    const Json& exercise = problem["exercise"];
    require_keys(exercise, "exercise", {"dates"}, {"obstacle"});
    equation.exercise_dates = date_count(exercise["dates"], equation.horizon);
    if (exercise.contains("obstacle")) equation.obstacle = text(exercise["obstacle"], "obstacle");
  }
  return equation;
}

}  // namespace yoke::io

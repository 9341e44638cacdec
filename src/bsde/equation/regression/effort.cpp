#include "bsde/equation/regression/effort.hpp"

#include <bit>

#include "bsde/equation/regression/dates.hpp"

namespace yoke::bsde {
namespace {

/// By grade.
constexpr std::array<FitSize, 5> fit_sizes{
    {{2048, 4}, {8192, 10}, {32768, 16}, {65536, 24}, {131072, max_units}}};
constexpr unsigned max_fitted_components = 1 << 22;

}  // namespace

/// Many dates average out the noise of each, so they need fewer paths.
FitSize Effort::fit_size(const Equation& equation) const {
  const int paths = fit_sizes[grade].paths / (intervals > 128 ? 4 : intervals > 32 ? 2 : 1);
  const auto most = static_cast<int>(std::bit_floor(max_fitted_components / equation.dimension));
  return {std::clamp(paths, fit_sizes[0].paths, most), fit_sizes[grade].units};
}

Effort first_effort(const Equation& equation, const DriverShape& shape) {
  int intervals = shape.is_affine && equation.has_exact_steps() ? 4 : 16;
  if (equation.is_american()) intervals = 32;
  if (!shape.is_affine)
    intervals = std::max(intervals, static_cast<int>(std::fmin(2 * shape.strength, 64)));
  intervals = std::max(intervals, min_stable_intervals(equation));
  return {static_cast<int>(round_up(std::bit_ceil(static_cast<unsigned>(intervals)),
                                    std::max(equation.exercise_dates, 1)))};
}

std::vector<Effort> refinements(const Effort& effort, const Bracket& bracket, double tolerance,
                                bool are_dates_enough) {
  // Each as its share of the tolerance.
  const double of_policy = 0.5 * bracket.exercise_gap.mean() / tolerance;
  const double of_dates = (bracket.gaps() + bracket.step_bias(1)) / tolerance - of_policy;

  int factor = 1;
  if (!are_dates_enough && of_dates > std::max(0.25, 0.7 * of_policy))
    factor = of_dates > 1 && of_policy < 0.5 ? 4 : 2;
  // The gradient is a better control variate on shorter intervals.
  if (effort.intervals <= 4) factor = std::max(factor, 2);
  const int intervals =
      std::max(effort.intervals, std::min(factor * effort.intervals, max_intervals));
  const int grade = std::min<int>(effort.grade + 1, fit_sizes.size() - 1);

  std::vector<Effort> efforts{{intervals, grade}, {intervals, effort.grade}};
  // Beyond the first grade, the fit is seldom what limits them.
  if (effort.grade > 0 && factor > 1 && of_policy < 0.25 && effort.intervals < 256)
    std::ranges::reverse(efforts);
  if (factor > 2) efforts.push_back({std::min(2 * effort.intervals, intervals), effort.grade});
  std::erase(efforts, effort);
  return efforts;
}

double seconds_to_start(const Equation& equation, const Effort& now, const Effort& next,
                        double fit_seconds, const Bracket& bracket) {
  const auto size = [&](const Effort& effort) {
    return real_product(effort.fit_size(equation).paths, effort.fit_size(equation).units);
  };
  const double dates = 1.0 * next.intervals / now.intervals;
  const Estimator& driver = bracket.driver_gap;
  const double of_driver = driver.seconds_for(std::max(first_outer_paths, dates * driver.multiple));
  const double of_policy = 4 * bracket.exercise_gap.seconds_for(first_outer_paths) *
                           (equation.is_american() ? dates : 1);
  return dates * (fit_seconds * size(next) / size(now) +
                  (of_driver + of_policy) * (next.grade > now.grade ? 2.5 : 1));
}

}  // namespace yoke::bsde

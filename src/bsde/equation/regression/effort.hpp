#pragma once

#include <vector>

#include "bsde/equation/driver_shape.hpp"
#include "bsde/equation/regression/bracket.hpp"
#include "bsde/equation/regression/fit.hpp"

namespace yoke::bsde {

inline constexpr int max_intervals = 2048;
inline constexpr double first_outer_paths = 128;

/// How finely a fit is made and judged.
struct Effort {
  bool operator==(const Effort&) const = default;

  [[nodiscard]] FitSize fit_size(const Equation& equation) const;

  // The inner paths for each estimate of the driver's gap, and at most for the policy's.
  [[nodiscard]] int driver_paths() const { return paths_in_batch << grade; }
  [[nodiscard]] int exercise_paths() const { return 128 << (3 * grade + 1) / 2; }

  int intervals = 0;
  int grade = 0;
};

Effort first_effort(const Equation& equation, const DriverShape& shape);

/// The efforts that could follow one that gave this bracket, the most promising first. More dates
/// narrow the gaps that come from holding the tangent and from exercising only on dates, and a
/// higher grade those that come from the fit. With `are_dates_enough`, they are not raised.
std::vector<Effort> refinements(const Effort& effort, const Bracket& bracket, double tolerance,
                                bool are_dates_enough);

/// For the fit and the first samples of `next`, scaled from those of `now`.
double seconds_to_start(const Equation& equation, const Effort& now, const Effort& next,
                        double fit_seconds, const Bracket& bracket);

}  // namespace yoke::bsde

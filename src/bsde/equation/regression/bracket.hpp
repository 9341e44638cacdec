#pragma once

#include <algorithm>
#include <vector>

#include "bsde/equation/tally.hpp"
#include "bsde/sampling/job.hpp"

namespace yoke::bsde {

/// A mean that is being sampled.
struct Estimator {
  [[nodiscard]] double mean() const { return tally.count > 0 ? tally.mean() : 0; }

  /// With `planned` samples. The variance is uncertain too if few samples dominate it, and the
  /// next sample could be the first of `unseen` size.
  [[nodiscard]] double standard_error() const {
    if (tally.count == 0) return 0;
    const double effective = tally.effective_count() * planned / tally.count;
    return std::sqrt(tally.variance() * (1 + 8 / effective) / planned) + unseen / planned;
  }

  /// For a launch of that many more samples. On a GPU each runs its steps in sequence, so a few
  /// take as long as those that fill the device.
  [[nodiscard]] double seconds_for(double count) const {
    return count > 0 ? seconds * std::max(count, resident) : 0;
  }

  Job job;
  double seconds = 0;   ///< for each sample, by the cost model
  double multiple = 1;  ///< of which the number of samples must be
  double resident = 0;  ///< the samples that a GPU runs at once
  double unseen = 0;
  Tally tally;
  double planned = 0;  ///< the tally's count, except while more samples are being planned
};

/// The bounds on y0 that a fit gives. See sampling/bounds.hpp. An estimator that does not apply has
/// no samples.
struct Bracket {
  /// V, extrapolated to Euler steps of length 0.
  [[nodiscard]] double value() const;

  /// Each holds three standard errors.
  [[nodiscard]] double lower(double margin = standard_errors) const;
  [[nodiscard]] double upper(double margin = standard_errors) const;
  [[nodiscard]] double error(double margin = standard_errors) const {
    return 0.5 * (upper(margin) - lower(margin));
  }

  /// The part of the error that only a better fit removes.
  [[nodiscard]] double gaps() const { return error(0) - step_bias() - slack; }

  /// A bound on the error of that extrapolation. Each level's mean is first moved `margin` standard
  /// errors towards 0.
  [[nodiscard]] double step_bias(double margin = 0) const;

  /// What a level's mean is multiplied by in `value`.
  [[nodiscard]] double weight(std::size_t level) const {
    return level > 0 && level + 1 == levels.size() ? 2 : 1;
  }

  /// The least that the levels' samples would take for that standard error of V.
  [[nodiscard]] double seconds_for_value(double standard_error) const;

  /// Those that have samples.
  std::vector<Estimator*> estimators();

  /// Raises the planned samples, where they help most for their cost, until the error would be
  /// `target` or they would take that many seconds. None grows more than 8 times.
  void plan(double target, double seconds);

  double baseline = 0;  ///< subtracted from level 0
  /// V with one step from each date to the next, and the change each time that the steps double.
  std::vector<Estimator> levels;
  Estimator exercise_gap;
  Estimator driver_gap;
  Estimator date_gain;  ///< of American exercise on all the dates, over that on every second one

  // The multiples of those means by which Y can be above V, or below it.
  double driver_gaps_above = 0;
  double driver_gaps_below = 0;
  double date_gains_above = 0;
  double slack = 0;  ///< on both sides, for rare values and rounding

 private:
  [[nodiscard]] double variance_of_value() const;
};

}  // namespace yoke::bsde

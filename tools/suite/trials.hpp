#pragma once

#include <span>

namespace yoke::suite {

/// Whether trials that took these `seconds` each, and `elapsed` in all, are enough: their mean is
/// known to half a percent, or more would take too long.
bool are_enough(std::span<const double> seconds, double elapsed);

/// The runs to put into one trial, so that it is long compared with the cost of starting a clock.
int runs_per_trial(double seconds_per_run);

}  // namespace yoke::suite

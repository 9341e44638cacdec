#pragma once

#include <vector>

#include "bsde/equation/events.hpp"

namespace yoke::bsde {

/// The dates of a fit that has yet to be made, from today to the horizon. There is one at each
/// event and each exercise date, and others between, which are at most horizon / `intervals` apart.
/// Throws `NumericalError` if the events need too many.
std::vector<Date> make_dates(const Equation& equation, const Events& events, int intervals);

/// The intervals that Euler's steps need to be stable under the drift's mean reversion.
int min_stable_intervals(const Equation& equation);

/// Whether the obstacle has a jump or a cap. Exercise then acts as a barrier, and dates that are h
/// apart lose O(sqrt(h)) of an American value instead of O(h).
bool has_barrier(const Equation& equation);

}  // namespace yoke::bsde

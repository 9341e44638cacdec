#include "suite/trials.hpp"

#include <algorithm>
#include <cmath>

#include "suite/result.hpp"

namespace yoke::suite {

bool are_enough(std::span<const double> seconds, double elapsed) {
  const std::size_t count = seconds.size();
  if (count == 0) return false;
  if (elapsed > 1 || count >= 50) return true;
  if (count >= 3 && elapsed > 0.1) return true;
  const double standard_error = Statistics::of(seconds).spread() / std::sqrt(count);
  return count >= 10 && standard_error < 0.005;
}

int runs_per_trial(double seconds_per_run) {
  return static_cast<int>(std::clamp(1e-3 / std::max(seconds_per_run, 1e-9), 1.0, 64.0));
}

}  // namespace yoke::suite

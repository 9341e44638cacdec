#include "suite/result.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace yoke::suite {

Statistics Statistics::of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const std::size_t count = sorted.size();
  const double mean = std::reduce(sorted.begin(), sorted.end()) / static_cast<double>(count);
  double squares = 0;
  for (const double value : sorted) squares += (value - mean) * (value - mean);
  return {.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
          .mean = mean,
          .deviation = std::sqrt(squares / static_cast<double>(count)),
          .min = sorted.front(),
          .max = sorted.back()};
}

}  // namespace yoke::suite

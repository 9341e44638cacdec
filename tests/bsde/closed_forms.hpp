#pragma once

// Expectations of Brownian motion, for equations whose solutions can be written down.

#include <cmath>
#include <numbers>

namespace yoke::test {

inline double normal_cdf(double x) {
  return 0.5 * std::erfc(-x / std::numbers::sqrt2);
}

inline double normal_density(double x) {
  return std::exp(-0.5 * x * x) / std::sqrt(2 * std::numbers::pi);
}

/// A variable with that mean, whose logarithm is normal with that standard deviation.
struct Lognormal {
  [[nodiscard]] double chance_above(double level) const {
    return normal_cdf(std::log(mean / level) / deviation - deviation / 2);
  }
  [[nodiscard]] double call(double strike) const {
    return mean * normal_cdf(std::log(mean / strike) / deviation + deviation / 2) -
           strike * chance_above(strike);
  }
  /// The level that lies so many standard deviations above the median.
  [[nodiscard]] double level(double distance) const {
    return mean * std::exp(deviation * (distance - deviation / 2));
  }

  double mean;
  double deviation;
};

/// The expected time for which W is above a level, up to time 1.
inline double time_above(double level) {
  if (level < 0) return 1 - time_above(-level);
  return (1 + level * level) * normal_cdf(-level) - level * normal_density(level);
}

/// The chance that W with that drift reaches a positive level by time 1.
inline double chance_of_touching(double level, double drift) {
  return normal_cdf(drift - level) + std::exp(2 * drift * level) * normal_cdf(-drift - level);
}

/// The chance that W is above a level at time 1/2 or at time 1, by the midpoint rule.
inline double chance_above_on_two_dates(double level) {
  constexpr double step = 1e-3;
  const double edge = level * std::numbers::sqrt2;
  double chance = normal_cdf(-edge);
  for (int k = 0; k < 12'000; ++k) {
    const double half_way = edge - (k + 0.5) * step;
    chance += step * normal_density(half_way) * normal_cdf(half_way - edge);
  }
  return chance;
}

}  // namespace yoke::test

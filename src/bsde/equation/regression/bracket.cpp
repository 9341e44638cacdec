#include "bsde/equation/regression/bracket.hpp"

#include <tuple>
#include <utility>

namespace yoke::bsde {

double Bracket::value() const {
  double sum = baseline;
  for (std::size_t l = 0; l < levels.size(); ++l) sum += weight(l) * levels[l].mean();
  return sum;
}

double Bracket::variance_of_value() const {
  double variance = 0;
  for (std::size_t l = 0; l < levels.size(); ++l) {
    variance += std::pow(weight(l) * levels[l].standard_error(), 2);
  }
  return variance;
}

/// The extrapolation is for order 1. It is off by less than the last change for any order above
/// 0.6, and by 1.4 times that for order 1/2. The last change can be small by chance.
double Bracket::step_bias(double margin) const {
  if (levels.size() < 3) return 0;
  const auto size = [&](const Estimator& level) {
    // The samples that are planned will take some of the noise out of the mean.
    const double expected = std::sqrt(level.planned / level.tally.count) - 1;
    return std::max(0.0, std::abs(level.mean()) - (margin + expected) * level.standard_error());
  };
  const double last = size(levels.back());
  const double before = size(levels[levels.size() - 2]);
  return std::max(last > 0.65 * before ? 1.5 * last : last, 0.5 * before);
}

double Bracket::lower(double margin) const {
  const double variance =
      variance_of_value() + std::pow(driver_gaps_below * driver_gap.standard_error(), 2);
  return value() - step_bias() - slack - driver_gaps_below * std::max(driver_gap.mean(), 0.0) -
         margin * std::sqrt(variance);
}

double Bracket::upper(double margin) const {
  double bound = value() + step_bias() + slack;
  double variance = variance_of_value();
  for (const auto& [gap, multiple] : {std::pair(&exercise_gap, 1.0),
                                      {&driver_gap, driver_gaps_above},
                                      {&date_gain, date_gains_above}}) {
    bound += multiple * std::max(gap->mean(), 0.0);
    variance += std::pow(multiple * gap->standard_error(), 2);
  }
  return bound + margin * std::sqrt(variance);
}

double Bracket::seconds_for_value(double standard_error) const {
  double sum = 0;
  for (std::size_t l = 0; l < levels.size(); ++l) {
    sum += weight(l) * std::sqrt(levels[l].tally.variance() * levels[l].seconds);
  }
  return std::pow(sum / standard_error, 2);
}

std::vector<Estimator*> Bracket::estimators() {
  std::vector<Estimator*> all{&exercise_gap, &driver_gap, &date_gain};
  for (Estimator& level : levels) all.push_back(&level);
  std::erase_if(all, [](const Estimator* estimator) { return estimator->tally.count == 0; });
  return all;
}

void Bracket::plan(double target, double seconds) {
  const std::vector<Estimator*> all = estimators();
  const auto added_seconds = [](const Estimator& estimator, double count) {
    return estimator.seconds_for(count - estimator.tally.count) -
           estimator.seconds_for(estimator.planned - estimator.tally.count);
  };
  while (error() > target) {
    const double now = error();
    Estimator* best = nullptr;
    double best_count = 0;
    double best_rate = 0;
    for (Estimator* estimator : all) {
      const double count =
          std::ceil(1.125 * estimator->planned / estimator->multiple) * estimator->multiple;
      const double cost = (count - estimator->planned) * estimator->seconds;
      const double before = std::exchange(estimator->planned, count);
      const double rate = (now - error()) / cost;
      estimator->planned = before;
      if (added_seconds(*estimator, count) <= seconds && rate > best_rate)
        std::tie(best, best_count, best_rate) = std::tuple(estimator, count, rate);
    }
    if (best == nullptr || best_count > 8 * best->tally.count) return;
    seconds -= added_seconds(*best, best_count);
    best->planned = best_count;
  }
}

}  // namespace yoke::bsde

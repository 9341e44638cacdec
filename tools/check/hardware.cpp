#include "check/hardware.hpp"

#include <algorithm>

#include "suite/result.hpp"

namespace yoke::check {
namespace {

using telemetry::Sample;
using telemetry::Throttles;

std::optional<double> median(std::span<const Sample> samples,
                             std::optional<double> Sample::* figure) {
  std::vector<double> values;
  for (const Sample& sample : samples) {
    if (sample.*figure) values.push_back(*(sample.*figure));
  }
  return values.empty() ? std::nullopt : std::optional(suite::Statistics::of(values).median);
}

template <class T>
std::optional<T> growth(std::span<const Sample> samples, std::optional<T> Sample::* counter) {
  const std::optional<T>& first = samples.front().*counter;
  const std::optional<T>& last = samples.back().*counter;
  return first && last ? std::optional(*last - *first) : std::nullopt;
}

Throttles lasting_throttles(std::span<const Sample> samples) {
  Throttles lasting;
  for (const auto reason : {&Throttles::power_cap, &Throttles::thermal, &Throttles::hardware,
                            &Throttles::clock_setting}) {
    const auto holds = [&](const Sample& now) { return now.throttles && *now.throttles.*reason; };
    lasting.*reason = 5 * std::ranges::count_if(samples, holds) >= std::ssize(samples);
  }
  return lasting;
}

}  // namespace

Conditions Conditions::of(std::span<const Sample> samples, const Hardware& hardware) {
  if (samples.empty()) return {};
  Conditions seen{.watts = median(samples, &Sample::watts),
                  .clock_mhz = median(samples, &Sample::clock_mhz),
                  .throttles = lasting_throttles(samples),
                  .corrected_errors = growth(samples, &Sample::corrected_errors).value_or(0),
                  .uncorrected_errors = growth(samples, &Sample::uncorrected_errors).value_or(0)};
  for (const Sample& now : samples) {
    seen.celsius = std::max(seen.celsius, now.celsius);
    seen.processes = std::max(seen.processes, now.processes.value_or(0));
    if (now.link && (!seen.link || now.link->bytes_per_second() > seen.link->bytes_per_second())) {
      seen.link = now.link;
    }
  }
  const double seconds = samples.back().seconds - samples.front().seconds;
  if (const auto foreign = growth(samples, &Sample::foreign_cpu_seconds); foreign && seconds > 0) {
    const int threads = hardware.info.units;
    const int spare = std::max(hardware.allowed_cpus - threads, 0);
    seen.foreign_cpu_share = std::clamp((*foreign / seconds - spare) / threads, 0.0, 1.0);
  }
  return seen;
}

}  // namespace yoke::check

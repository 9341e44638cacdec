#include "check/context.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "suite/result.hpp"

namespace yoke::check {

double Measurement::per_second() const {
  return seconds.empty() ? 0 : work / suite::Statistics::of(seconds).median;
}

std::optional<double> Measurement::spread() const {
  if (seconds.size() < 2) return std::nullopt;
  return suite::Statistics::of(seconds).spread();
}

void CheckContext::repeat(const char* task, Measurement& into,
                          const std::function<double()>& run) const {
  const telemetry::EnergyMeter meter(*sensors);
  std::vector<double> runs;
  for (const Stopwatch clock; runs.empty() || clock.seconds() < settings.seconds;) {
    runs.push_back(run());
    context.report({task, std::min(clock.seconds() / settings.seconds, 1.0)});
  }
  if (const auto joules = meter.joules()) into.joules = *joules / static_cast<double>(runs.size());
  into.seconds = trials_of(runs);
}

std::vector<double> trials_of(const std::vector<double>& runs) {
  std::vector<double> trials(std::min<std::size_t>(runs.size(), 10));
  for (Index k = 0; k < std::ssize(trials); ++k) {
    const Range part = even_part(std::ssize(runs), std::ssize(trials), k);
    trials[k] = suite::Statistics::of(std::span(runs).subspan(part.begin, part.size())).median;
  }
  return trials;
}

}  // namespace yoke::check

#include "burn/history.hpp"

#include <algorithm>

#include "suite/result.hpp"

namespace yoke::burn {
namespace {

using suite::Statistics;
using telemetry::Sample;

/// NVML's power is a mean over the last second, so a phase's first readings include the previous
/// phase.
constexpr double settling_seconds = 1.5;

std::optional<Statistics> statistics_of(const std::vector<Sample>& samples,
                                        std::optional<double> Sample::* figure) {
  std::vector<double> values;
  for (const Sample& sample : samples) {
    if (const std::optional<double>& value = sample.*figure) values.push_back(*value);
  }
  return values.empty() ? std::nullopt : std::optional(Statistics::of(values));
}

void add_rates(Summary& summary, const History& history) {
  std::vector<double> rates;
  for (const Window& window : history.windows) {
    if (window.load != summary.load.name) continue;
    summary.steps += window.steps;
    summary.wrong_steps += window.wrong_steps;
    summary.seconds += window.seconds;
    rates.push_back(window.rate());
  }
  summary.is_wrong = summary.wrong_steps > 0 ||
                     std::ranges::count(history.faults, summary.load.name, &Fault::load) > 0;
  if (summary.is_wrong || rates.empty()) return;
  const Statistics statistics = Statistics::of(rates);
  summary.rate = statistics.median;
  if (rates.size() > 1) summary.noise = statistics.spread();
}

void add_telemetry(Summary& summary, const History& history) {
  std::vector<Sample> settled;
  for (std::size_t k = 0; k < history.phases.size(); ++k) {
    if (history.phases[k].load != summary.load.name) continue;
    const auto own =
        history.samples_between(history.phases[k].at + settling_seconds, history.phase_end(k));
    settled.insert(settled.end(), own.begin(), own.end());
  }
  if (const auto watts = statistics_of(settled, &Sample::watts)) {
    summary.median_watts = watts->median;
  }
  if (const auto clock = statistics_of(settled, &Sample::clock_mhz)) {
    summary.median_clock_mhz = clock->median;
  }
  if (const auto heat = statistics_of(settled, &Sample::celsius)) summary.most_celsius = heat->max;
}

/// Counters keep their latest values.
Sample merged(const std::vector<Sample>& group) {
  Sample whole = group.back();
  if (const auto heat = statistics_of(group, &Sample::celsius)) whole.celsius = heat->max;
  if (const auto watts = statistics_of(group, &Sample::watts)) whole.watts = watts->mean;
  if (const auto clock = statistics_of(group, &Sample::clock_mhz)) whole.clock_mhz = clock->min;
  for (const Sample& sample : group) {
    if (!sample.throttles || !whole.throttles) continue;
    whole.throttles->power_cap |= sample.throttles->power_cap;
    whole.throttles->thermal |= sample.throttles->thermal;
    whole.throttles->hardware |= sample.throttles->hardware;
    whole.throttles->clock_setting |= sample.throttles->clock_setting;
  }
  return whole;
}

/// A CPU reports its energy, but not its power.
Sample with_watts(Sample sample, const Sample& previous) {
  if (!sample.watts && sample.joules && previous.joules && sample.seconds > previous.seconds) {
    sample.watts = (*sample.joules - *previous.joules) / (sample.seconds - previous.seconds);
  }
  return sample;
}

}  // namespace

void History::add(const Note& note) {
  if (const auto* const prepared = std::get_if<Ready>(&note)) ready = *prepared;
  if (const auto* const phase = std::get_if<PhaseStart>(&note)) phases.push_back(*phase);
  if (const auto* const window = std::get_if<Window>(&note)) windows.push_back(*window);
  if (const auto* const fault = std::get_if<Fault>(&note)) faults.push_back(*fault);
  if (const auto* const sample = std::get_if<Sample>(&note)) {
    samples.push_back(samples.empty() ? *sample : with_watts(*sample, samples.back()));
  }
}

std::span<const Sample> History::samples_between(double from, double to) const {
  const auto first = std::ranges::lower_bound(samples, from, {}, &Sample::seconds);
  return {first, std::ranges::upper_bound(first, samples.end(), to, {}, &Sample::seconds)};
}

std::vector<Summary> summarize(const History& history) {
  std::vector<Summary> summaries;
  if (!history.ready) return summaries;
  for (const LoadInfo& load : history.ready->loads) {
    Summary& summary = summaries.emplace_back(Summary{.load = load});
    add_rates(summary, history);
    add_telemetry(summary, history);
  }
  return summaries;
}

std::vector<Sample> thinned(std::span<const Sample> samples, Index most) {
  const Index groups = std::min(std::ssize(samples), most);
  std::vector<Sample> fewer;
  for (Index group = 0; group < groups; ++group) {
    const Range range = even_part(std::ssize(samples), groups, group);
    fewer.push_back(merged({samples.begin() + range.begin, samples.begin() + range.end}));
  }
  return fewer;
}

}  // namespace yoke::burn

#include "burn/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/units.hpp"
#include "suite/result.hpp"

namespace yoke::burn {
namespace {

using suite::Statistics;
using telemetry::Sample;
using telemetry::Throttles;

/// A rate counts only once it has lasted this long, so that a brief stall is not a drop.
constexpr double stretch_seconds = 3;

/// A healthy card loses a few percent as it warms. A CPU loses its turbo, and shares its caches.
double tolerated_loss(const device::DeviceInfo& device) {
  return device.is_host() || device.architecture == "CPU" ? 0.4 : 0.15;
}

struct Stretch {
  double begin;
  double end;
  double rate;
};

std::vector<Stretch> stretches_of(const History& history, const std::string& load) {
  std::vector<Stretch> stretches;
  std::vector<double> rates;
  double begin = 0;
  for (const Window& window : history.windows) {
    if (window.load != load) {
      rates.clear();
      continue;
    }
    // A stall is one long window, which the median of its neighbours would hide.
    if (window.seconds >= stretch_seconds) rates.clear();
    if (rates.empty()) begin = window.end - window.seconds;
    rates.push_back(window.rate());
    if (window.end - begin < stretch_seconds) continue;
    stretches.push_back({begin, window.end, Statistics::of(rates).median});
    rates.clear();
  }
  return stretches;
}

Index count_throttled(std::span<const Sample> samples, bool Throttles::* reason) {
  return std::ranges::count_if(samples, [&](const Sample& sample) {
    return sample.throttles && (*sample.throttles).*reason;
  });
}

/// The increase of a counter, from its first reading to its last.
template <class T>
T growth(std::span<const Sample> samples, std::optional<T> Sample::* counter) {
  std::optional<T> first;
  T grown = 0;
  for (const Sample& sample : samples) {
    const std::optional<T>& now = sample.*counter;
    if (!now) continue;
    if (!first) first = now;
    grown = *now - *first;
  }
  return grown;
}

std::string cause_in(const History& history, double begin, double end) {
  const std::span<const Sample> samples = history.samples_between(begin, end);
  const auto is_often = [&](Index count) { return 4 * count > std::ssize(samples); };
  if (is_often(count_throttled(samples, &Throttles::thermal))) return "thermal throttling";
  if (is_often(count_throttled(samples, &Throttles::hardware))) return "the hardware's power brake";
  if (is_often(count_throttled(samples, &Throttles::clock_setting))) return "a clock setting";
  const auto is_shared = [](const Sample& sample) { return sample.processes > 1; };
  if (is_often(std::ranges::count_if(samples, is_shared))) return "another process on the card";
  const double taken = growth(samples, &Sample::foreign_cpu_seconds);
  return taken > 0.1 * history.device.units * (end - begin) ? "other processes on the CPUs" : "";
}

std::string with_cause(const std::string& text, const std::string& cause) {
  return cause.empty() ? text : fmt::format("{}; likely cause: {}", text, cause);
}

class Judge {
 public:
  explicit Judge(const History& history) : history_(history), summaries_(summarize(history)) {}

  Findings findings(std::span<const History> all) {
    weigh_faults();
    weigh_ending();
    weigh_telemetry();
    for (const Summary& summary : summaries_) {
      if (!summary.rate) continue;
      weigh_drop(summary.load);
      compare_with_peers(summary.load, *summary.rate, all);
    }
    for (const auto& [verdict, reason] : charges_) findings_.reasons.push_back(reason);
    if (!charges_.empty()) findings_.verdict = charges_.begin()->first;
    return findings_;
  }

 private:
  void weigh_faults() {
    for (const Summary& summary : summaries_) {
      if (!summary.is_wrong) continue;
      const auto first = std::ranges::find(history_.faults, summary.load.name, &Fault::load);
      std::string reason = summary.load.name + " gave a wrong answer";
      if (first != history_.faults.end()) {
        reason += fmt::format(" at {:.1f} s: {}", first->at, first->place);
      }
      if (summary.wrong_steps > 1) {
        reason += fmt::format(" ({} of {} steps were wrong)", summary.wrong_steps, summary.steps);
      }
      charges_.emplace(Verdict::wrong, reason);
    }
  }

  void weigh_ending() {
    using enum History::Ending;
    const std::string when =
        history_.phases.empty()
            ? "before the load began"
            : fmt::format("in {} after {:.1f} s", history_.phases.back().load, history_.seconds());
    if (history_.ending == finished) return;
    if (history_.ending == none) {
      charges_.emplace(Verdict::not_tested, "the burn was cut short " + when);
    } else {
      charges_.emplace(history_.ending == refused ? Verdict::not_tested : Verdict::wrong,
                       fmt::format("{}: {}", when, history_.failure));
    }
  }

  void weigh_telemetry() {
    const std::span<const Sample> samples = history_.samples;
    if (const Index errors = growth(samples, &Sample::uncorrected_errors); errors > 0) {
      charges_.emplace(Verdict::wrong, fmt::format("uncorrected ECC errors rose by {}", errors));
    }
    if (const Index errors = growth(samples, &Sample::corrected_errors); errors > 0) {
      findings_.notes.push_back(fmt::format("corrected ECC errors rose by {}", errors));
    }
    for (const auto& [reason, name] : {std::pair(&Throttles::thermal, "heat"),
                                       {&Throttles::hardware, "the hardware's power brake"}}) {
      const Index count = count_throttled(samples, reason);
      if (count == 0) continue;
      findings_.notes.push_back(
          fmt::format("{} held the clocks down in {} of {} samples", name, count, samples.size()));
    }
    const auto& limit = history_.nameplate.power_limit_watts;
    const auto& usual = history_.nameplate.default_power_limit_watts;
    if (limit && usual && *limit < *usual) {
      findings_.notes.push_back(
          fmt::format("the power limit is lowered from {:.0f} W to {:.0f} W", *usual, *limit));
    }
  }

  void weigh_drop(const LoadInfo& load) {
    std::optional<Drop> drop;
    double best = 0;
    for (const Stretch& stretch : stretches_of(history_, load.name)) {
      best = std::max(best, stretch.rate);
      if (stretch.rate >= (1 - tolerated_loss(history_.device)) * best) continue;
      if (!drop) drop = {load.name, stretch.begin, best, stretch.rate};
      if (drop->cause.empty()) drop->cause = cause_in(history_, stretch.begin, stretch.end);
      drop->lowest_rate = std::min(drop->lowest_rate, stretch.rate);
    }
    if (!drop) return;
    findings_.drops.push_back(*drop);
    findings_.slow_loads.push_back(load.name);
    charges_.emplace(
        Verdict::slow,
        with_cause(fmt::format("from {:.0f} s on, {} fell from {} to as low as {}", drop->at,
                               load.name, format_rate(drop->best_rate, load.unit),
                               format_rate(drop->lowest_rate, load.unit)),
                   drop->cause));
  }

  /// A GPU that is slow from the start shows no drop, so compare it with others of the same model.
  void compare_with_peers(const LoadInfo& load, double rate, std::span<const History> all) {
    std::vector<double> others;
    for (const History& other : all) {
      const bool is_alike =
          other.device.name == history_.device.name && other.device.units == history_.device.units;
      if (!is_alike || other.device.id() == history_.device.id()) continue;
      for (const Summary& theirs : summarize(other)) {
        if (theirs.load.name != load.name || theirs.seconds < stretch_seconds) continue;
        if (theirs.rate) others.push_back(*theirs.rate);
      }
    }
    if (others.empty()) return;
    const double usual = Statistics::of(others).median;
    if (rate >= (1 - tolerated_loss(history_.device)) * usual) return;
    findings_.slow_loads.push_back(load.name);
    charges_.emplace(
        Verdict::slow,
        with_cause(fmt::format("{} ran at {}, and at {} on the like cards", load.name,
                               format_rate(rate, load.unit), format_rate(usual, load.unit)),
                   cause_in(history_, 0, history_.seconds())));
  }

  const History& history_;
  std::vector<Summary> summaries_;
  std::multimap<Verdict, std::string, std::greater<>> charges_;
  Findings findings_;
};

}  // namespace

Findings judge(const History& history, std::span<const History> all) {
  return Judge(history).findings(all);
}

}  // namespace yoke::burn

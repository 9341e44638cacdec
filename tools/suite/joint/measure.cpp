#include "suite/joint/measure.hpp"

#include <fmt/format.h>

#include "suite/trials.hpp"

namespace yoke::suite::joint {
namespace {

std::vector<Trials> take_trials(const Harness& harness, const std::string& route, const Run& run) {
  const bool is_smoke = harness.settings().smoke;
  if (!is_smoke) run();
  const comm::Group& ranks = harness.team().ranks();
  const Stopwatch clock;
  std::vector<Trials> parts;
  // The reduction that decides on another trial also acts as a barrier.
  for (bool wants_more = true; ranks.max(wants_more) > 0;) {
    const std::vector<double> seconds = run();
    parts.resize(seconds.size(), {route});
    for (std::size_t k = 0; k < parts.size(); ++k) parts[k].values.push_back(seconds[k]);
    wants_more = !is_smoke && !are_enough(parts.back().values, clock.seconds());
  }
  return parts;
}

/// The same on every rank.
std::string first_failure(Team& team, const std::string& own) {
  std::vector<std::string> failures;
  team.jointly([&] { failures = team.ranks().all_gather(own); });
  for (int rank = 0; rank < std::ssize(failures); ++rank) {
    if (!failures[rank].empty())
      return fmt::format("on {}, {}", team.name_of(rank), failures[rank]);
  }
  return "";
}

}  // namespace

std::vector<Trials> measure(Harness& harness, const std::string& route, const Run& run,
                            const Check& check) {
  std::vector<Trials> parts;
  harness.finish();
  harness.context().report({route, 0});  // a new task counts as a heartbeat
  harness.team().jointly([&] { parts = take_trials(harness, route, run); });
  const std::string failure = first_failure(harness.team(), check());
  if (!failure.empty()) std::ranges::fill(parts, Trials{route, {}, failure});
  return parts;
}

std::vector<double> slowest(const Harness& harness, std::vector<double> seconds) {
  harness.team().ranks().all_merge(std::span(seconds),
                                   [](std::span<double> own, std::span<const double> other) {
                                     for (std::size_t k = 0; k < own.size(); ++k)
                                       own[k] = std::max(own[k], other[k]);
                                   });
  return seconds;
}

Index min_of_all(Harness& harness, Index size) {
  Team& team = harness.team();
  team.jointly([&] { size = static_cast<Index>(team.ranks().min(static_cast<double>(size))); });
  return size;
}

}  // namespace yoke::suite::joint

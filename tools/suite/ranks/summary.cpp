#include "suite/ranks/summary.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::suite {
namespace {

std::vector<double> values_of(const Summary& summary, double Statistics::* within) {
  std::vector<double> values;
  values.reserve(summary.entries.size());
  for (const Summary::Entry& entry : summary.entries) values.push_back(entry.trials.*within);
  return values;
}

/// Of n values, the k-th is taken to be the quantile k / (n + 1).
double quantile(std::span<const double> sorted, double fraction) {
  const auto count = static_cast<double>(sorted.size());
  const double place = std::clamp((count + 1) * fraction, 1.0, count) - 1;
  const double below = std::floor(place);
  return std::lerp(sorted[static_cast<std::size_t>(below)],
                   sorted[static_cast<std::size_t>(std::ceil(place))], place - below);
}

}  // namespace

Statistics Summary::across(double Statistics::* within) const {
  return Statistics::of(values_of(*this, within));
}

std::vector<Outlier> Summary::outliers() const {
  if (entries.empty()) return {};
  std::vector<double> means = values_of(*this, &Statistics::mean);
  std::ranges::sort(means);
  const double lower = quantile(means, 0.25);
  const double upper = quantile(means, 0.75);

  std::vector<Outlier> found;
  for (const auto& [rank, trials] : entries) {
    const double outside = std::max(lower - trials.mean, trials.mean - upper);
    if (outside > 1.5 * (upper - lower)) {
      found.push_back({rank, trials.mean, outside > 3 * (upper - lower)});
    }
  }
  return found;
}

std::vector<Summary> summarize(std::span<const Report> reports) {
  std::vector<Summary> summaries;
  for (int rank = 0; rank < std::ssize(reports); ++rank) {
    for (const Result& result : reports[rank].results) {
      auto summary = std::ranges::find_if(summaries, [&](const Summary& known) {
        return known.metric == result.metric && known.attribute == result.attribute;
      });
      if (summary == summaries.end()) {
        summary = summaries.insert(summary, {result.metric, result.attribute, result.unit,
                                             result.is_time, result.is_derived});
      }
      if (result.verified()) {
        summary->entries.push_back({rank, Statistics::of(result.headline().values)});
      } else {
        summary->wrong_ranks.push_back(rank);
      }
    }
  }
  return summaries;
}

}  // namespace yoke::suite

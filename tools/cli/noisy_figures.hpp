#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/invocation.hpp"

namespace yoke::cli {

/// A warning if the trials of any of the suite's results vary by more than 10%. It names the
/// noisiest result of each of the three noisiest benchmarks.
inline std::optional<std::string> noisy_figures_warning(const Json& results) {
  std::vector<const Json*> noisy;
  for (const Json& result : results) {
    if (result["spread"].is_number() && result["spread"] > 0.1) noisy.push_back(&result);
  }
  if (noisy.empty()) return std::nullopt;
  const auto spread_of = [](const Json* result) { return result->at("spread").get<double>(); };
  std::ranges::stable_sort(noisy, std::greater(), spread_of);

  std::vector<std::string> benchmarks;
  std::vector<std::string> examples;
  for (const Json* const result : noisy) {
    const std::string name = result->at("name");
    if (benchmarks.size() == 3 || std::ranges::count(benchmarks, name) > 0) continue;
    benchmarks.push_back(name);
    examples.push_back(fmt::format("{} on {} by {:.0f}%", result->at("metric").get<std::string>(),
                                   result->at("device").get<std::string>(),
                                   100 * spread_of(result)));
  }
  return fmt::format(
      "the trials of {} of {} figures spread by more than 10%: {}. Other work may be using this "
      "machine; repeat them before you rely on them",
      noisy.size(), results.size(), fmt::join(examples, ", "));
}

}  // namespace yoke::cli

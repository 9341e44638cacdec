#include "suite/ceilings.hpp"

#include <array>

namespace yoke::suite {

double Ceilings::per_second(const std::string& name, const std::function<void(Harness&)>& probe) {
  if (const auto known = known_.find(name); known != known_.end()) return known->second;
  Findings findings;
  harness_.run(name + " ceiling", {.flushes = name == "copy"}, probe, findings);
  const Result& result = findings.results.at(0);
  const double work = result.demand.bytes + result.demand.operations + result.demand.bus_bytes;
  return known_[name] = result.verified() ? work / result.seconds : 0;
}

std::optional<Share> Ceilings::share_of(const Result& result) {
  std::optional<Share> binding;
  const auto consider = [&](const std::string& name, double work, const auto& probe) {
    if (work == 0 || result.seconds == 0) return;
    const double ceiling = per_second(name, probe);
    const double fraction = work / result.seconds / ceiling;
    if (ceiling > 0 && (!binding || fraction > binding->fraction)) binding = {name, fraction};
  };
  const Demand& demand = result.demand;
  constexpr std::array arithmetics{"FP32", "FP64", "INT32"};
  consider("copy", demand.bytes, probe_memory);
  consider(arithmetics.at(static_cast<int>(demand.arithmetic)), demand.operations,
           [&](Harness& harness) { probe_arithmetic(harness, demand.arithmetic); });
  consider("bus", demand.bus_bytes, probe_bus);
  return binding;
}

}  // namespace yoke::suite

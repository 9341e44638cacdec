#include "hpl/energy.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::hpl {

void GridEnergy::add(const device::DeviceInfo& device,
                     std::unique_ptr<telemetry::Sensors> sensors) {
  const Index sharers = std::ranges::count_if(bindings_, [&](const comm::RankBinding& binding) {
    return device.is_host() ? binding.host == bindings_[ranks_.rank()].host
                            : binding.uuid == device.uuid;
  });
  counters_.push_back({std::move(sensors), std::max<Index>(sharers, 1)});
}

void GridEnergy::start() {
  for (Counter& counter : counters_) counter.meter.emplace(*counter.sensors);
}

std::optional<double> GridEnergy::joules() const {
  double own = 0;
  for (const Counter& counter : counters_) {
    const std::optional<double> used = counter.meter ? counter.meter->joules() : std::nullopt;
    own += used.value_or(std::nan("")) / static_cast<double>(counter.sharers);
  }
  double all = 0;
  for (const std::vector<double>& part : ranks_.all_gather(std::vector{own})) all += part.front();
  return std::isnan(all) ? std::nullopt : std::optional(all);
}

}  // namespace yoke::hpl

#include "telemetry/sensors.hpp"

#include <fmt/format.h>

#include <cmath>

namespace yoke::telemetry {

double PcieLink::bytes_per_second() const {
  // Generations 1 and 2 use 8b/10b at 2.5 and 5 GT/s. Generation 3 uses 128b/130b at 8 GT/s, and
  // each later one doubles that.
  const double bits = generation <= 2 ? 2e9 * generation : std::ldexp(1e9 * 128 / 130, generation);
  return lanes * bits / 8;
}

std::string PcieLink::text() const {
  return fmt::format("PCIe {} x{}", generation, lanes);
}

std::vector<std::string> Throttles::names() const {
  std::vector<std::string> set;
  if (power_cap) set.emplace_back("power cap");
  if (thermal) set.emplace_back("thermal");
  if (hardware) set.emplace_back("hardware brake");
  if (clock_setting) set.emplace_back("clock setting");
  return set;
}

std::unique_ptr<Sensors> sensors_for(const device::DeviceInfo& device) {
  if (device.is_host()) return cpu_sensors();
  return device.uuid.empty() ? std::make_unique<Sensors>() : nvml_sensors(device.uuid);
}

std::optional<double> EnergyMeter::joules() const {
  if (!start_ || clock_.seconds() < min_seconds) return std::nullopt;
  const std::optional<double> now = sensors_.joules();
  // A virtual machine may offer a counter that never advances.
  if (!now || *now <= *start_) return std::nullopt;
  return *now - *start_;
}

}  // namespace yoke::telemetry

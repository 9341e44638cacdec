#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "burn/record.hpp"
#include "telemetry/sensors.hpp"

namespace yoke::burn {

/// All that is known of one device's burn so far.
struct History {
  enum class Ending : std::uint8_t {
    none,  ///< it is still running, or was stopped
    finished,
    hung,
    broke,    ///< the device or its process failed
    refused,  ///< memory or a library was unavailable
  };

  device::DeviceInfo device;
  telemetry::Nameplate nameplate;
  std::optional<Ready> ready;
  std::vector<PhaseStart> phases;
  std::vector<Window> windows;
  std::vector<Fault> faults;
  std::vector<telemetry::Sample> samples;  ///< from the start of the load, and on its clock
  Ending ending = Ending::none;
  std::string failure;  ///< why it hung, broke or was refused

  void add(const Note& note);

  /// The seconds under load whose results have been checked.
  [[nodiscard]] double seconds() const { return windows.empty() ? 0 : windows.back().end; }

  [[nodiscard]] double phase_end(std::size_t phase) const {
    return phase + 1 < phases.size() ? phases[phase + 1].at : std::max(seconds(), phases[phase].at);
  }

  [[nodiscard]] std::span<const telemetry::Sample> samples_between(double from, double to) const;
};

/// One load, over all its phases.
struct Summary {
  LoadInfo load;
  Index steps = 0;
  Index wrong_steps = 0;
  bool is_wrong = false;
  double seconds = 0;
  std::optional<double> rate;   ///< the median of the windows'; a wrong load has none
  std::optional<double> noise;  ///< their coefficient of variation
  std::optional<double> median_watts;
  std::optional<double> median_clock_mhz;
  std::optional<double> most_celsius;
};

std::vector<Summary> summarize(const History& history);

/// Merges neighbours, so that at most `most` remain. Each keeps the worst of those it replaces, and
/// their mean power.
std::vector<telemetry::Sample> thinned(std::span<const telemetry::Sample> samples, Index most);

}  // namespace yoke::burn

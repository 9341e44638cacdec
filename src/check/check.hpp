#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "device/context_state.hpp"

namespace yoke::check {

/// One line of the check.
struct Measurement {
  std::string name;  ///< "dgemm", "copy", "lu", "sparse", "transpose", "fft" or "price"
  std::string detail;
  double per_second = 0;
  std::string unit;  ///< "FLOP/s", "B/s" or "option/s"
  double seconds = 0;
  bool verified = false;
  std::optional<double> share;  ///< of `ceiling`, where that is known
  std::string ceiling;
  bool is_ceiling = false;
};

struct Target {
  device::DeviceInfo device;
  std::string reason;
};

/// The devices to check: the one that was named, or else every GPU, or else the CPU.
/// `with_cpu` adds the CPU in any case. Throws `DeviceError` if a GPU is present but unusable,
/// since a pass on the CPU would hide just what the check is for.
std::vector<Target> targets(ContextState& context, bool with_cpu);

struct Settings {
  double effort = 1;  ///< scales all durations; at 1 a device takes about 8 s
  bool inject_fault = false;
};

/// Measures the ceilings and runs each workload, handing over every line as it is ready.
void run(ContextState& context, device::Device& device, const Settings& settings,
         const std::function<void(const Measurement&)>& report);

/// Transposes a random matrix in host arrays on `device`, through the public API as a user would,
/// and traces every entry of the result back to the input.
Measurement run_transposition(ContextState& context, device::Device& device,
                              const Settings& settings);

/// Prices a book of options on `device`, and a sample of it again by another method on the CPU.
Measurement run_pricing(ContextState& context, device::Device& device, const Settings& settings);

}  // namespace yoke::check

#pragma once

#include <functional>

#include "burn/kernels.hpp"
#include "burn/record.hpp"

namespace yoke::burn {

inline constexpr double share_of_memory = 0.9;

/// The limit on faults reported per load. A broken device would fill the disk with them; windows
/// still count them all.
inline constexpr Index max_faults_reported = 25;

struct Settings {
  double seconds = 60;
  bool inject_fault = false;  ///< in the first step of each load
  double reserved_bytes = 0;  ///< of the device's free memory, for others
};

/// Fills the device's memory, and rotates its loads for the time that is set. Progress is reported
/// only when the device has finished something, so a long gap means that it hangs. Throws
/// `MemoryError`, `DeviceError` and `Cancelled`.
void run(ContextState& context, Kernels& kernels, const Settings& settings,
         const std::function<void(const Note&)>& tell);

}  // namespace yoke::burn

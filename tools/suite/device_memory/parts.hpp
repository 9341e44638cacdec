#pragma once

#include "suite/harness.hpp"

namespace yoke::suite::device_memory {

void run_global(Harness& harness);

// Not on the CPU.
void run_local_and_constant(Harness& harness);
void run_textures(Harness& harness);

inline Metric bandwidth(std::string name, double bytes) {
  return {std::move(name), "blockSize:" + std::to_string(device::group_items), "GB/s", bytes / 1e9};
}

}  // namespace yoke::suite::device_memory

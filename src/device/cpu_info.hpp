#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/device.hpp"

namespace yoke::device {

/// Vector instruction sets, from narrow to wide.
enum class Simd : std::uint8_t { narrow, avx, avx2, avx512 };

struct CpuInfo {
  std::vector<std::string> packages;  ///< the model in each socket
  int cores = 0;
  int hardware_threads = 0;
  int numa_nodes = 0;
  double memory_bytes = 0;
  double cache_bytes = 0;  ///< of the last level, in all packages together
  Simd simd = Simd::narrow;
};

/// This machine's processors, as far as its control group may use them.
const CpuInfo& this_cpu();

std::string_view simd_name(Simd simd);

/// The CPU as a device that runs `threads` threads.
DeviceInfo describe_cpu(const CpuInfo& cpu, int threads);

}  // namespace yoke::device

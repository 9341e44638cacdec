#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "device/device.hpp"
#include "suite/settings.hpp"

namespace yoke::suite {

class Harness;

enum class Runs : std::uint8_t { anywhere, off_the_cpu, on_cuda };

struct Benchmark {
  std::string_view name;
  int level = 1;  ///< SHOC's: 0 for the hardware's limits, 1 for algorithms, 2 for applications
  std::string_view summary;
  void (*run)(Harness&) = nullptr;
  Runs runs = Runs::anywhere;
  bool is_shocs = true;
  /// Reads any file that the settings name for it, so that a bad one is refused before all work.
  void (*check_inputs)(const Settings&) = nullptr;

  [[nodiscard]] bool runs_on(const device::DeviceInfo& device) const {
    return runs == Runs::anywhere ||
           (runs == Runs::on_cuda ? device.backend == "cuda" : !device.is_host());
  }
};

using Catalog = std::vector<Benchmark>;

/// All the benchmarks, by level.
const Catalog& catalog();

/// In any letter case. Throws `InputError`, with the names that there are.
const Benchmark& find_benchmark(std::string_view name);

}  // namespace yoke::suite

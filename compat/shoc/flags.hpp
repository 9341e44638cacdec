#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace yoke::cli {

/// The options of SHOC's driver.
struct DriverFlags {
  std::string backend;
  int size_class = 1;
  std::vector<int> devices{0};  ///< of each node
  int nodes = 1;
  std::optional<std::string> hostfile;
  int platform = 0;
  std::optional<std::string> benchmark;
  bool reads_only = false;
  bool was_launched = false;  ///< by shocdriver itself, under mpirun
  bool wants_help = false;
  bool wants_version = false;

  [[nodiscard]] int ranks() const { return nodes * static_cast<int>(devices.size()); }

  /// Takes one dash or two, and `-s=4` as well as `-s 4`. Throws `InputError`.
  static DriverFlags parse(std::span<char*> arguments);
};

}  // namespace yoke::cli

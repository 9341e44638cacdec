#pragma once

#include <optional>
#include <span>
#include <string>

namespace yoke::cli {

/// The options of SHOC's driver.
struct DriverFlags {
  std::string backend;
  int size_class = 1;
  int device = 0;
  int platform = 0;
  std::optional<std::string> benchmark;
  bool reads_only = false;
  bool wants_help = false;
  bool wants_version = false;

  /// Takes one dash or two, and `-s=4` as well as `-s 4`. Throws `InputError`.
  static DriverFlags parse(std::span<char*> arguments);
};

}  // namespace yoke::cli

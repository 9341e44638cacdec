#pragma once

#include <filesystem>
#include <optional>

namespace yoke {

/// What the kernel and this process's control groups (version 1 or 2) allow it on the host.
class HostLimits {
 public:
  /// `root` is where /proc and /sys are found.
  explicit HostLimits(std::filesystem::path root = "/") : root_(std::move(root)) {}

  /// The bytes that can be touched without swapping or being killed. With overcommit, a larger
  /// allocation would succeed all the same.
  [[nodiscard]] double available_bytes() const;

  /// The bytes that `ulimit -v` still lets this process map, if it is set.
  [[nodiscard]] std::optional<double> address_space_left() const;

  /// The tightest CPU quota, in cores, if there is one.
  [[nodiscard]] std::optional<double> cpu_quota() const;

 private:
  std::filesystem::path root_;
};

inline constexpr int max_threads = 4096;

/// OMP_NUM_THREADS if it is set, or else the cores of the affinity mask within the CPU quota.
int default_thread_count();

}  // namespace yoke

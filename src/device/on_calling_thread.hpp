#pragma once

#include <utility>

namespace yoke::device {

/// While one is enabled, its thread wakes no team for the CPU's kernels, and runs them itself when
/// it waits. It is for work that takes less time than handing it over.
class OnCallingThread {
 public:
  explicit OnCallingThread(bool enables) : was_enabled_(std::exchange(is_enabled_, enables)) {}
  ~OnCallingThread() { is_enabled_ = was_enabled_; }
  OnCallingThread(const OnCallingThread&) = delete;
  OnCallingThread& operator=(const OnCallingThread&) = delete;

  static bool is_enabled() { return is_enabled_; }

 private:
  static inline thread_local bool is_enabled_ = false;
  bool was_enabled_;
};

}  // namespace yoke::device

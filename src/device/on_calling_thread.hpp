#pragma once

namespace yoke::device {

/// While one is enabled, its thread wakes no team for the CPU's kernels, and runs them itself when
/// it waits. It is for work that takes less time than handing it over.
class OnCallingThread {
 public:
  explicit OnCallingThread(bool enables);
  ~OnCallingThread();
  OnCallingThread(const OnCallingThread&) = delete;
  OnCallingThread& operator=(const OnCallingThread&) = delete;

 private:
  bool was_enabled_;
};

}  // namespace yoke::device

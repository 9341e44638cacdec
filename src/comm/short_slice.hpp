#pragma once

#include <cstdint>
#include <optional>

namespace yoke::comm {

/// While it exists, its thread has Linux's shortest time slice, and so takes the core as soon as it
/// wakes. A thread that passes messages shares its core with one that computes, and would otherwise
/// keep the other ranks waiting for milliseconds at each poll.
///
/// The thread's share of the core stays the same, so this needs no privilege. It does nothing
/// before Linux 6.12, or to a thread that has other than the usual scheduling policy.
class ShortSlice {
 public:
  ShortSlice();
  ~ShortSlice();
  ShortSlice(const ShortSlice&) = delete;
  ShortSlice& operator=(const ShortSlice&) = delete;

  /// This thread's slice, if the kernel lets a thread choose one.
  static std::optional<std::uint64_t> nanoseconds();

 private:
  std::optional<std::uint64_t> before_ = nanoseconds();
};

}  // namespace yoke::comm

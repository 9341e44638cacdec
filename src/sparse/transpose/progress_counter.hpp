#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <utility>

#include "sparse/transpose/arrays.hpp"

namespace yoke::transpose {

/// Follows work that threads share. The thread that made it polls, and once that has thrown, the
/// others throw the same.
class ProgressCounter {
 public:
  /// `total` units of work take the fraction from `first` to 1. `poll` must outlive the counter.
  ProgressCounter(const Poll& poll, double first, Index total)
      : poll_(poll), first_(first), total_(total) {}

  /// Counts work that is done. It is cheap enough to call for each entry.
  void advance(Index units) {
    thread_local Index untold = 0;
    untold += units;
    if (untold < stride) return;
    done_ += std::exchange(untold, 0);
    tick();
  }

  /// Calls `body(piece)` for the pieces of a long pass, in order, and polls between them.
  template <class Body>
  void in_pieces(Range range, Body body) {
    for (Index k = range.begin; k < range.end; k += stride) {
      if (k > range.begin) tick();
      body(Range{k, std::min(k + stride, range.end)});
    }
  }

 private:
  static constexpr Index stride = 1 << 18;  ///< entries: a millisecond or a few

  void tick() {
    if (has_failed_) std::rethrow_exception(failure_);
    if (std::this_thread::get_id() != owner_) return;
    const double share = static_cast<double>(done_) / static_cast<double>(total_);
    try {
      poll_(first_ + (1 - first_) * std::min(share, 1.0));
    } catch (...) {
      failure_ = std::current_exception();
      has_failed_ = true;
      throw;
    }
  }

  const Poll& poll_;
  double first_;
  Index total_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<Index> done_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace yoke::transpose

#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/parallel.hpp"
#include "fft/engine.hpp"

namespace yoke::fft::cpu {

/// Passes a program's progress on to a checkpoint, after every few milliseconds of work.
class Monitor {
 public:
  static constexpr Index interval = 1 << 22;

  Monitor(const Checkpoint& checkpoint, Index total) : checkpoint_(checkpoint), total_(total) {}

  [[nodiscard]] Index done() const { return done_; }

  void reach(Index done) {
    done_ = done;
    if (done < next_look_) return;
    next_look_ = done + interval;
    checkpoint_(std::min(1.0, static_cast<double>(done) / static_cast<double>(total_)));
  }

 private:
  const Checkpoint& checkpoint_;
  Index total_;
  Index done_ = 0;
  Index next_look_ = interval;
};

/// Calls `task(k, run, thread)` for each k below `count`; thread 0 is the caller's. Each thread
/// starts on a `run` of its own, so that it meets the same data in each sweep and finds it in its
/// own cache. Then it helps with the others', where each task is a run by itself.
template <class Task>
void share_tasks(Index count, int threads, Task task) {
  struct alignas(64) Run {
    std::atomic<Index> taken = 0;
  };
  std::vector<Run> runs(threads);
  // Each thread has to fetch this from the caller's cache, so it holds values, and no references.
  const auto work = [runs = runs.data(), task, count, threads](int thread) {
    try {
      const Range own = even_part(count, threads, thread);
      for (Index k = runs[thread].taken++; k < own.size(); k = runs[thread].taken++) {
        task(own.begin + k, own, thread);
      }
      for (int owner = 0; owner < threads; ++owner) __builtin_prefetch(&runs[owner]);
      for (int turn = 1; turn < threads; ++turn) {
        const int owner = (thread + turn) % threads;
        const Range range = even_part(count, threads, owner);
        std::atomic<Index>& taken = runs[owner].taken;
        while (taken.load(std::memory_order_relaxed) < range.size()) {
          if (const Index k = range.begin + taken++; k < range.end)
            task(k, Range{k, k + 1}, thread);
        }
      }
    } catch (...) {
      for (int owner = 0; owner < threads; ++owner) runs[owner].taken = count;
      throw;
    }
  };
  share_work(threads, std::cref(work));
}

}  // namespace yoke::fft::cpu

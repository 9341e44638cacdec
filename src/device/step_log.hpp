#pragma once

#include <deque>

#include "core/ledger.hpp"
#include "device/device.hpp"

namespace yoke::device {

/// A named step, and the work that it does.
struct Cost {
  const char* name = "";
  double flops = 0;
  double bytes = 0;
  Index calls = 1;
};

/// Enters queued work in the ledger. Each step lies between two events of its own queue, which are
/// read only after they are reached, so timing holds up neither the host nor any other queue.
class StepLog {
 public:
  StepLog(Device& device, Ledger& ledger) : device_(device), ledger_(ledger) {}

  /// Calls `enqueue`, which puts the step on `queue`, and returns the event at the step's end.
  template <class Enqueue>
  EventPtr run(Queue& queue, const Cost& cost, Enqueue enqueue) {
    return run_from(queue.record(), queue, cost, enqueue);
  }

  /// The same, where `start` is the last thing on the queue, such as the end of the step before.
  template <class Enqueue>
  EventPtr run_from(EventPtr start, Queue& queue, const Cost& cost, Enqueue enqueue) {
    const ProfilerRange range(device_, cost.name);
    enqueue();
    return pending_.emplace_back(Pending{cost, std::move(start), queue.record()}).end;
  }

  /// The end of the latest step that has not been collected, or null.
  [[nodiscard]] EventPtr latest_end() const {
    return pending_.empty() ? nullptr : pending_.back().end;
  }

  /// Moves finished steps to the ledger. Call it last, after waiting for the queues.
  void collect();

 private:
  struct Pending {
    Cost cost;
    EventPtr start;
    EventPtr end;
  };

  class ProfilerRange {
   public:
    ProfilerRange(Device& device, const char* name) : device_(device) { device_.begin_range(name); }
    ~ProfilerRange() { device_.end_range(); }
    ProfilerRange(const ProfilerRange&) = delete;
    ProfilerRange& operator=(const ProfilerRange&) = delete;

   private:
    Device& device_;
  };

  Device& device_;
  Ledger& ledger_;
  std::deque<Pending> pending_;
};

}  // namespace yoke::device

#pragma once

#include "core/stopwatch.hpp"
#include "device/context_state.hpp"
#include "sparse/transpose/gpu/sorter.hpp"

namespace yoke::transpose {

/// One call's use of its context: memory budget, progress and ledger.
class Call {
 public:
  static constexpr const char* purpose = "the transposition";

  explicit Call(ContextState& context) : context_(context) {}

  [[nodiscard]] ContextState& context() const { return context_; }
  [[nodiscard]] int threads() const { return context_.host().info().units; }

  void report(double fraction) const { context_.report({"transpose", fraction}); }
  [[nodiscard]] Poll poll() const {
    return [this](double fraction) { report(fraction); };
  }

  /// Notes memory that the call has taken on the host, which counts against the limit too.
  void hold(double bytes) {
    context_.require_host_memory(bytes, purpose);
    held_bytes_ += bytes;
  }

  /// Before work on the CPU alone.
  void require_cpu_memory(double bytes) const {
    context_.require_memory(context_.host(), held_bytes_ + bytes, purpose);
    report(0);
  }

  /// Runs `work` now, enters it in the ledger as the CPU's, and returns its seconds.
  template <class Work>
  double cpu_step(const char* name, double bytes, Work work) const {
    const Stopwatch clock;
    work();
    const double seconds = clock.seconds();
    context_.ledger().add(
        {.name = name, .device = "cpu", .calls = 1, .seconds = seconds, .bytes = bytes});
    return seconds;
  }

  [[nodiscard]] gpu::Sorter sorter(device::Device& gpu) const {
    return {
        gpu, device::Priority::high, context_.ledger(),
        [this, &gpu](const device::Event& event) { context_.await(gpu, event, {"transpose", 0}); }};
  }

  [[nodiscard]] gpu::Sorter::Scratch workspace(device::Device& gpu) const {
    return [this, &gpu](Index bytes) { return context_.workspace(gpu, bytes, purpose); };
  }

 private:
  ContextState& context_;
  double held_bytes_ = 0;
};

}  // namespace yoke::transpose

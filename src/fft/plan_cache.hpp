#pragma once

#include <list>
#include <memory>

#include "device/context_state.hpp"
#include "fft/engine.hpp"
#include "fft/repeats.hpp"

namespace yoke::fft {

/// What a device keeps from one transform to the next: its engine, and the executables of the
/// plans that are alive.
class PlanCache {
 public:
  PlanCache(device::Device& device, std::unique_ptr<Engine> engine)
      : device_(device), engine_(std::move(engine)), repeats_(device) {}

  /// The device's own. Throws `DeviceError` if the module with its engine does not load.
  static PlanCache& of(device::Device& device);

  /// Prepares `problem` unless it is known. It stays known at least while `plan` lives.
  Executable& executable(ContextState& context, const Problem& problem,
                         const std::shared_ptr<const void>& plan);

  Repeats& repeats() { return repeats_; }

  [[nodiscard]] Index known_problems() const { return std::ssize(known_); }

 private:
  struct Known {
    Problem problem;
    std::weak_ptr<const void> plan;
    std::unique_ptr<Executable> executable;
  };

  device::Device& device_;
  std::unique_ptr<Engine> engine_;
  std::list<Known> known_;  ///< the latest first
  Repeats repeats_;
};

}  // namespace yoke::fft

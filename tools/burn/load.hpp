#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <thread>

#include "burn/kernels.hpp"
#include "burn/record.hpp"

namespace yoke::burn {

/// The device that a load runs on.
struct BurnContext {
  ContextState& context;
  Kernels& kernels;

  /// OpenCL on a CPU uses host memory, but does not know the host's limits.
  [[nodiscard]] double free_bytes() const {
    const double own = kernels.device().available_bytes();
    const bool is_the_hosts = kernels.device().info().architecture == "CPU";
    return is_the_hosts ? std::min(own, context.host().available_bytes()) : own;
  }

  /// It reports no progress meanwhile. It sleeps between polls, since a blocking GPU wait spins,
  /// and the cores may be under test too.
  static void await(const device::Event& event) {
    while (!event.wait_for(std::chrono::milliseconds(1))) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  /// Waits for all that is queued.
  void finish() const {
    await(*kernels.queue().record());
    context.report({"prepare", 0});
  }

  /// Between the host and the device, either way. It has finished when this returns.
  template <class T>
  void copy(const T* from, T* to, Index count) const {
    kernels.queue().copy(device::Copy::array(from, to, count));
    finish();
  }
};

/// What `inject_fault` flips: the highest bit of a floating-point number's exponent.
inline constexpr Word significant_bit = Word{1} << 62;

/// One kind of work, as an endless run of steps that the device checks for itself.
///
/// The host verifies a first answer by another method. Every step must then give the same bits, so
/// even a one-bit error is detected, and the device never waits for the host.
class Load {
 public:
  struct Step {
    Index number = 0;  ///< they are queued in order, from 0
    TallySlot tally;
    bool inject_fault = false;
  };

  virtual ~Load() = default;

  [[nodiscard]] virtual LoadInfo info() const = 0;

  /// Makes the data and the first answer. Returns what is wrong with that, or nothing.
  [[nodiscard]] virtual std::string prepare() = 0;

  /// Queues the work and its check, and returns its flops or bytes.
  virtual double enqueue(const Step& step) = 0;

  /// Describes the location of the tally's wrong word, in terms of the load's data.
  [[nodiscard]] virtual std::string place_of(Index step, const Tally& tally) const = 0;

  /// A phase lasts until it has made so many steps, even if its time is up.
  [[nodiscard]] virtual Index min_steps() const { return 1; }
};

// Each takes at most `bytes` of the device's memory, but never less than its smallest case needs.

/// Products of dense random matrices in FP64, FP32 or FP16.
std::unique_ptr<Load> make_products(BurnContext burn, suite::Factors factors, double bytes);

/// Batches of forward and inverse FFTs.
std::unique_ptr<Load> make_round_trips(BurnContext burn, double bytes);

/// Patterns that stay in memory while the other loads run. It stops short of `bytes` if others
/// take the memory meanwhile, so that `spare_bytes` stay free.
std::unique_ptr<Load> make_patterns(BurnContext burn, double bytes, double spare_bytes);

}  // namespace yoke::burn

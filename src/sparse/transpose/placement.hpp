#pragma once

// Where a transposition of host arrays runs. A GPU sorts far faster than the bus can feed it, so
// the choice is between the CPU's rate of sorting and the rate of copies. Both start from a model,
// and follow what the context then measures.

#include <array>
#include <cstdint>

#include "device/context_state.hpp"

namespace yoke::transpose {

/// The CPU's routes, whose rates differ severalfold.
enum class Route : std::uint8_t { band, scattered, tensor };

struct Load {
  Route route = Route::tensor;
  double bytes = 0;  ///< of the input and the output
};

class Rates {
 public:
  static Rates& of(ContextState& context);

  void observe_cpu(const Load& load, int threads, double seconds);
  void observe_gpu(const Load& load, double seconds);
  void observe_cut(const Load& load, int threads, double seconds);

  [[nodiscard]] double cpu_seconds(const Load& load, int threads) const;
  /// With the copies, for which it has so many of the host's threads.
  [[nodiscard]] double gpu_seconds(const Load& load, int threads) const;
  /// Of the cut into slabs.
  [[nodiscard]] double cut_seconds(const Load& load, int threads) const;

 private:
  std::array<device::MeasuredRate, 3> cpu_;
  device::MeasuredRate gpu_;
  device::MeasuredRate cut_;
};

/// Of the host's threads, those that feed the GPU while the others sort.
constexpr int feeding_threads(int threads) {
  return std::clamp(threads / 2, 1, 8);
}

struct Placement {
  device::Device* gpu = nullptr;
  double gpu_share = 0;  ///< of the entries
};

/// Also tells the context. Throws `DeviceError` if a GPU was asked for and cannot be used.
Placement place(ContextState& context, const Load& load);

}  // namespace yoke::transpose

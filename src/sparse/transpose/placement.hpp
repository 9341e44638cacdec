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
  /// The same, if the CPU packs a tensor's coordinates as keys for the GPU.
  double packed_bytes = bytes;
};

/// The steps of a job that the GPU shares with the CPU. The last two run at the same time.
struct SharedSeconds {
  double upload = 0;  ///< in which all threads pick each side's entries
  double gpu = 0;     ///< its sort, and the download
  double cpu = 0;
};

class Rates {
 public:
  static Rates& of(ContextState& context);

  void observe_cpu(const Load& load, int threads, double seconds);
  void observe_gpu(const Load& load, double seconds);
  void observe_packed(const Load& load, double seconds);
  void observe_shared(const Load& load, double gpu_share, const SharedSeconds& seconds);

  [[nodiscard]] double cpu_seconds(const Load& load, int threads) const;
  /// With the copies, for which it has so many of the host's threads.
  [[nodiscard]] double gpu_seconds(const Load& load, int threads) const;
  /// The same, if those threads pack the coordinates.
  [[nodiscard]] double packed_seconds(const Load& load, int threads) const;
  /// With each side's time as if it had all the entries.
  [[nodiscard]] SharedSeconds shared_seconds(const Load& load, int threads) const;

 private:
  std::array<device::MeasuredRate, 3> cpu_;
  device::MeasuredRate gpu_;
  device::MeasuredRate packed_;
  std::array<std::array<device::MeasuredRate, 3>, 3>
      shared_;  ///< by route, and as in `SharedSeconds`
};

/// Of the host's threads, those that feed the GPU while the others sort.
constexpr int feeding_threads(int threads) {
  return std::clamp(threads / 2, 1, 8);
}

struct Placement {
  device::Device* gpu = nullptr;
  double gpu_share = 0;  ///< of the entries
  bool packs = false;    ///< even if the GPU has them all, and they fit
};

/// Also tells the context. Throws `DeviceError` if a GPU was asked for and cannot be used.
Placement place(ContextState& context, const Load& load);

}  // namespace yoke::transpose

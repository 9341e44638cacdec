#pragma once

// What a back end provides: whole transforms, on arrays that are already in its memory. Checking,
// placement, staging, padding, the scratch and the ledger are not its concern.

#include <cstddef>
#include <functional>
#include <memory>

#include "device/device.hpp"
#include "fft/problem.hpp"

namespace yoke::fft {

/// All in the device's memory. The caller's arrays are aligned only as their real numbers are.
struct Operands {
  const void* input = nullptr;  ///< stays as it is, unless the problem is in place
  void* output = nullptr;       ///< the gaps between its elements stay as they are
  /// A convolution's: the unscaled forward transform of the filter. It is complex and row-major
  /// over the problem's axes, with n / 2 + 1 along the last one if the signal is real.
  const void* spectrum = nullptr;
  void* scratch = nullptr;  ///< aligned to 256 bytes, and shared with the device's other plans
};

/// Takes the fraction of the work that is done, and throws if the work must stop.
using Checkpoint = std::function<void(double fraction)>;

/// One problem, ready to run on one device. It is kept and run again, by one thread at a time.
class Executable {
 public:
  virtual ~Executable() = default;

  /// The step's name in the ledger, such as "fft (cuFFT)". It is a literal.
  [[nodiscard]] virtual const char* name() const = 0;
  [[nodiscard]] virtual std::size_t scratch_bytes() const = 0;

  /// Puts the work on `queue`. Only an engine that holds the host meanwhile calls `checkpoint`.
  virtual void run(device::Queue& queue, const Operands& operands,
                   const Checkpoint& checkpoint) = 0;
};

/// The device is current in every call of an engine and of its executables, but for destructors.
class Engine {
 public:
  virtual ~Engine() = default;

  /// About the most memory that `prepare` takes, if that can be much.
  [[nodiscard]] virtual double table_bytes(const Problem& /*problem*/) const { return 0; }

  /// Makes the tables, but takes no scratch. Throws `MemoryError` or `DeviceError`.
  [[nodiscard]] virtual std::unique_ptr<Executable> prepare(const Problem& problem) = 0;
};

/// What the module `fft-<back end>` provides.
class EngineModule {
 public:
  static constexpr const char* entry = "yoke_fft_v2";

  virtual ~EngineModule() = default;
  [[nodiscard]] virtual std::unique_ptr<Engine> make_engine(device::Device& device) = 0;
};

}  // namespace yoke::fft

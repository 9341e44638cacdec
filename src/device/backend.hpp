#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace yoke::device {

/// What a back end finds on this machine.
struct Inventory {
  std::vector<DeviceInfo> devices;
  std::string problem;  ///< why there are no devices, and what to do
  std::string version;  ///< of the driver and the runtime
  /// The hardware that the operating system sees, even where the back end cannot use it.
  std::vector<std::string> hardware;

  [[nodiscard]] bool absent() const { return devices.empty() && hardware.empty(); }
  [[nodiscard]] bool unreachable() const { return devices.empty() && !hardware.empty(); }
};

/// A family of accelerators.
class Backend {
 public:
  static constexpr const char* entry = "yoke_backend_v5";

  virtual ~Backend() = default;

  /// Reads properties only, and starts no device.
  [[nodiscard]] virtual Inventory inventory() = 0;

  /// Starts a device of the inventory. Throws `DeviceError`.
  [[nodiscard]] virtual std::unique_ptr<Device> open(int index) = 0;

  /// The device whose memory `pointer` points into, if any.
  [[nodiscard]] virtual std::optional<int> device_holding(const void* pointer) = 0;
};

/// CUDA, whose module loads on first use. If it cannot, the inventory says why.
Backend& cuda_backend();

/// The same for OpenCL. Its devices are numbered through all platforms, accelerators and GPUs
/// first.
Backend& opencl_backend();

/// The PCI addresses of NVIDIA GPUs, or their device files where the bus is hidden.
/// `root` is where /sys and /dev are found.
std::vector<std::string> nvidia_hardware(const std::filesystem::path& root = "/");

}  // namespace yoke::device

#pragma once

#include <memory>

#include "device/device.hpp"
#include "sparse/transpose/gpu/maps.hpp"
#include "sparse/transpose/gpu/pass.hpp"

namespace yoke::transpose::gpu {

/// What a GPU does for a transposition. Each call only queues work, and the device is current.
class Kernels {
 public:
  virtual ~Kernels() = default;

  /// The scratch that `sort` needs.
  [[nodiscard]] virtual Index table_bytes(const PassShape& shape) const = 0;

  /// There is at least one entry.
  virtual void sort(device::Queue& queue, const Pass& pass, std::byte* tables) = 0;

  virtual void survey(device::Queue& queue, const Survey& survey) = 0;

  /// Calls `map(k)` for each k below `count`.
  virtual void map(device::Queue& queue, Index count, const Map& map) = 0;
};

class KernelModule {
 public:
  static constexpr const char* entry = "yoke_transpose_v1";

  virtual ~KernelModule() = default;
  virtual std::unique_ptr<Kernels> make_kernels(device::Device& device) = 0;
};

}  // namespace yoke::transpose::gpu

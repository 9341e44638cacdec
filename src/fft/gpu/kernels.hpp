#pragma once

#include <span>

#include "fft/engine.hpp"
#include "fft/gpu/launch.hpp"
#include "fft/gpu/maps.hpp"

namespace yoke::fft::gpu {

using PassKernel = std::function<void(device::Queue&, const PassData&)>;

/// What a GPU does for the transforms. Calls only queue work.
class Kernels {
 public:
  virtual ~Kernels() = default;

  /// The vendor's unscaled transform, complex or real, or null if it cannot take this layout. It
  /// has at most three axes and one dimension of batch. Both arrays are aligned as complex numbers.
  /// A real transform's are apart and row-major, as cuFFT may write to gaps. Backward, it may
  /// overwrite its input, and its result is undefined unless that is Hermitian.
  [[nodiscard]] virtual std::unique_ptr<Executable> vendor_transform(const Problem& problem) = 0;

  /// The shared memory that a block can have.
  [[nodiscard]] virtual Index chip_bytes() const = 0;

  /// From a problem of so many points on, each of its passes gets a kernel of its own.
  [[nodiscard]] virtual Index points_worth_compiling() const = 0;

  /// One for each pass: the kernel that takes any, or one that is compiled now.
  [[nodiscard]] virtual std::vector<PassKernel> kernels_for(std::span<const Pass> passes) = 0;

  /// Calls `map(k)` for each k below `count`, which is positive.
  virtual void map(device::Queue& queue, Index count, const Map& map) = 0;
};

std::unique_ptr<Engine> make_engine(device::Device& device, std::unique_ptr<Kernels> kernels);

}  // namespace yoke::fft::gpu

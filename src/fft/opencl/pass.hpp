#pragma once

// A transform along one axis of a complex array with no gaps, as passes over the device's memory.

#include <vector>

#include "device/program.hpp"
#include "fft/opencl/arguments.hpp"
#include "fft/problem.hpp"

namespace yoke::fft::opencl {

/// The array has the shape (any, length, stride). The pass joins transforms of `span` points along
/// the middle axis, `radix` at a time.
struct PassShape {
  Index elements = 1;  ///< of the whole array
  Index length = 1;
  Index stride = 1;
  Index span = 1;
  Index radix = 1;

  // The distance between a butterfly's points, before and after.
  [[nodiscard]] Index from_stride() const { return length / radix * stride; }
  [[nodiscard]] Index to_stride() const { return span * stride; }

  /// True for the last pass of an axis.
  [[nodiscard]] bool can_be_in_place() const { return from_stride() == to_stride(); }
};

/// At least one. `length` is a power of two.
std::vector<PassShape> passes_along(Index elements, Index length, Index stride);

template <class Real>
class Pass {
 public:
  /// Compiles the kernel, unless the device has it, and makes the roots.
  Pass(device::Device& device, const PassShape& shape);

  [[nodiscard]] const PassShape& shape() const { return shape_; }

  void run(device::Queue& queue, Address from, Address to, Direction direction, double scale) const;

 private:
  PassShape shape_;
  device::Kernel* kernel_;
  device::Buffer<Real> roots_;
};

}  // namespace yoke::fft::opencl

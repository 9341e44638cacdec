#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include "core/matrix.hpp"
#include "device/device.hpp"

namespace yoke::device {

/// An uninitialized array in a device's memory.
template <class T>
class Buffer {
 public:
  Buffer(Device& device, Index count) {
    const std::size_t bytes = std::max<Index>(count, 1) * sizeof(T);
    memory_ = {static_cast<T*>(device.allocate(bytes)), Release{&device, bytes}};
  }

  [[nodiscard]] T* data() const { return memory_.get(); }

 private:
  struct Release {
    Device* device;
    std::size_t bytes;
    void operator()(T* memory) const { device->release(memory, bytes); }
  };

  std::unique_ptr<T, Release> memory_;
};

/// An uninitialized matrix in a device's memory, with a padded stride.
class MatrixBuffer {
 public:
  MatrixBuffer(Device& device, Index rows, Index cols, Layout layout)
      : view_(shape(rows, cols, layout)), buffer_(device, view_.lines() * view_.stride) {
    view_.data = buffer_.data();
  }

  static double bytes(Index rows, Index cols, Layout layout) {
    const Matrix matrix = shape(rows, cols, layout);
    return real_product(matrix.lines(), matrix.stride, sizeof(double));
  }

  [[nodiscard]] Matrix view() const { return view_; }

 private:
  static Matrix shape(Index rows, Index cols, Layout layout) {
    return {nullptr, rows, cols, padded_stride(layout == Layout::row_major ? cols : rows), layout};
  }

  Matrix view_;
  Buffer<double> buffer_;
};

}  // namespace yoke::device

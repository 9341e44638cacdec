#pragma once

#include <vector>

#include "device/buffer.hpp"
#include "device/context_state.hpp"
#include "yoke/matrix_view.hpp"

namespace yoke::test {

/// A dense matrix on the host, with a gap after each line that is filled with a sentinel.
class HostMatrix {
 public:
  HostMatrix(Index rows, Index cols, Layout order = Layout::column_major);

  /// Uniform in [-1, 1], and the same entries in either order.
  static HostMatrix random(Index rows, Index cols, Layout order, unsigned seed);

  [[nodiscard]] Index rows() const { return shape_.rows; }
  [[nodiscard]] Index cols() const { return shape_.cols; }
  [[nodiscard]] Matrix ref();
  [[nodiscard]] ConstMatrix ref() const;
  [[nodiscard]] MatrixView<double> view();
  double& operator()(Index row, Index col) { return ref()(row, col); }
  double operator()(Index row, Index col) const { return ref()(row, col); }

  [[nodiscard]] bool gaps_untouched() const;

 private:
  Matrix shape_;
  std::vector<double> entries_;
};

/// The largest difference between entries; infinite if there is a NaN.
double distance(const HostMatrix& a, const HostMatrix& b);

HostMatrix product(const HostMatrix& a, const HostMatrix& b);

/// Textbook unblocked LU with partial pivoting, in place. Returns the pivots.
std::vector<Index> reference_lu(HostMatrix& matrix);

/// A copy of a host matrix in the memory of the context's device.
class DeviceMatrix {
 public:
  DeviceMatrix(ContextState& context, const HostMatrix& source);

  [[nodiscard]] Matrix ref() const { return buffer_.view(); }
  [[nodiscard]] MatrixView<double> view() const;

  /// After all that is on the high queue.
  [[nodiscard]] HostMatrix download() const;

 private:
  ContextState& context_;
  device::Device& device_;
  device::MatrixBuffer buffer_;
};

}  // namespace yoke::test

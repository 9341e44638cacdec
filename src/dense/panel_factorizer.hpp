#pragma once

#include <memory>
#include <vector>

#include "dense/local_matrix.hpp"
#include "dense/methods.hpp"

namespace yoke::lu {

/// Factors panels by a `PanelMethod`, and broadcasts each along the process rows.
template <class T>
class PanelFactorizer {
 public:
  PanelFactorizer(const Job& job, device::Device& device, device::StepLog& steps,
                  std::shared_ptr<PanelMethod<T>> method);

  /// What it allocates on the device, for a matrix of order `n`.
  static double bytes(const Extent& extent, Index n);

  /// Factors the global `columns` of `a` into a buffer, and leaves `a` as it is. All processes call
  /// it. The high queue must already wait for those columns, and for the buffer's last readers.
  FactoredPanel<T> factor(const LocalMatrix<T>& a, Range columns, int buffer);

  /// One of `Extent::panel_buffer_count()`.
  [[nodiscard]] const comm::MessageBuffer<T>& buffer(int index) const { return buffers_[index]; }

  /// See `Factorization::pivots`.
  [[nodiscard]] const int* pivots() const { return pivots_.data(); }

 private:
  const Job& job_;
  device::Device& device_;
  device::StepLog& steps_;
  std::shared_ptr<PanelMethod<T>> method_;
  std::vector<comm::MessageBuffer<T>> buffers_;
  device::Buffer<int> pivots_;
};

}  // namespace yoke::lu

#pragma once

#include <span>
#include <vector>

#include "dense/local_matrix.hpp"
#include "dense/panel.hpp"
#include "device/step_log.hpp"

namespace yoke::lu {

/// Factors panels on a device's high queue, and broadcasts each along the process rows. With P > 1
/// a panel is factored on the host, by a `PivotSearch`.
class PanelFactorizer {
 public:
  PanelFactorizer(const Job& job, device::Device& device, device::StepLog& steps);

  /// What the constructor allocates on the device, for a matrix of order `n`.
  static double bytes(const Extent& extent, Index n);

  /// Factors the global `columns` of `a` into a buffer, and leaves `a` as it is. All processes call
  /// it. The high queue must already wait for those columns, and for the buffer's last readers.
  FactoredPanel factor(const LocalMatrix& a, Range columns, int buffer);

  /// One of `Extent::panel_buffer_count()`.
  [[nodiscard]] const comm::MessageBuffer<double>& buffer(int index) const {
    return buffers_[index];
  }

  /// See `Factorization::pivots`.
  [[nodiscard]] const int* pivots() const { return pivots_.data(); }

 private:
  void factor_across_rows(Matrix source, const Panel& panel,
                          const comm::MessageBuffer<double>& message, std::span<int> pivots);

  const Job& job_;
  device::Device& device_;
  Kernels& kernels_;
  device::Queue& high_;
  device::StepLog& steps_;
  std::vector<comm::MessageBuffer<double>> buffers_;
  device::Buffer<int> pivots_;
};

}  // namespace yoke::lu

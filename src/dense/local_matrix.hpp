#pragma once

#include <memory>

#include "comm/message_buffer.hpp"
#include "dense/job.hpp"

namespace yoke::lu {

/// One process's part of the matrix, stored by rows. Its `overflow` comes first, and is in pinned
/// host memory; the rest is `resident` on the device.
struct LocalMatrix {
  Matrix resident;
  Matrix overflow = {};

  [[nodiscard]] Index rows() const { return resident.rows; }
  [[nodiscard]] Range host_column_count() const { return {0, overflow.cols}; }
  [[nodiscard]] Range resident_columns() const {
    return {overflow.cols, overflow.cols + resident.cols};
  }

  /// Local columns that all lie on one side.
  [[nodiscard]] Matrix columns(Range range) const {
    if (range.begin < overflow.cols) return overflow.col_block(range);
    return resident.col_block({range.begin - overflow.cols, range.end - overflow.cols});
  }
};

/// The uninitialized memory of a `LocalMatrix`.
class LocalStorage {
 public:
  LocalStorage(ContextState& context, device::Device& device, const Extent& extent)
      : host_columns_{nullptr, extent.rows, extent.overflow, padded_stride(extent.overflow),
                      Layout::row_major},
        pinned_(host_columns_.empty() ? nullptr
                                      : comm::pinned_memory_for(context, device,
                                                                extent.rows * host_columns_.stride *
                                                                    Index{sizeof(double)})),
        resident_(device, extent.rows, extent.columns - extent.overflow, Layout::row_major) {
    // An overflow of no rows has columns all the same, and they need an address.
    host_columns_.data = pinned_ ? reinterpret_cast<double*>(pinned_.get()) : resident_.view().data;
  }

  [[nodiscard]] LocalMatrix view() const { return {resident_.view(), host_columns_}; }

 private:
  Matrix host_columns_;
  std::shared_ptr<std::byte> pinned_;  // it goes last, after the buffer has waited for the queues
  device::MatrixBuffer resident_;
};

}  // namespace yoke::lu

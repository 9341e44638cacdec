#pragma once

#include <optional>
#include <string_view>

#include "device/buffer.hpp"
#include "device/context_state.hpp"
#include "device/step_log.hpp"
#include "yoke/matrix_view.hpp"

namespace yoke::device {

/// Throws `InputError`, which calls the matrix `name`, if its shape or stride is not possible.
void check_layout(const MatrixView<const char>& matrix, std::string_view name);

/// A caller's view with its true stride, after `check_layout`.
template <class T>
MatrixView<T> checked_matrix(MatrixView<T> view, std::string_view name) {
  if (view.stride == 0) view.stride = std::max<Index>(view.line_length(), 1);
  check_layout(
      {reinterpret_cast<const char*>(view.data), view.rows, view.cols, view.stride, view.layout},
      name);
  return view;
}

/// A matrix of the caller's, checked, and brought to the device that works on it.
class Operand {
 public:
  /// Throws `InputError`, which calls the matrix `name`, if the view is malformed.
  Operand(MatrixView<const double> view, std::string_view name);

  /// The device that holds any of the operands or else, all being on the host, the best for `work`.
  static Device& place(ContextState& context, std::initializer_list<const Operand*> operands,
                       const Workload& work);

  [[nodiscard]] Index rows() const { return callers_.rows; }
  [[nodiscard]] Index cols() const { return callers_.cols; }
  [[nodiscard]] double bytes() const { return callers_.bytes(); }

  /// What `bring_to` will allocate there.
  [[nodiscard]] double staging_bytes(const Device& device) const;

  /// The matrix as kernels on the device's high queue can use it: the caller's own memory if they
  /// can reach that, or else a copy.
  Matrix bring_to(Device& device, StepLog& steps);

  /// Queues the copy back to the caller, if there is one to make.
  void send_back(Device& device, StepLog& steps) const;

 private:
  [[nodiscard]] bool needs_copy(const Device& device) const {
    return memory_ == Memory::host && !device.info().is_host();
  }

  Matrix callers_;
  Memory memory_;
  std::optional<MatrixBuffer> copy_;
};

}  // namespace yoke::device

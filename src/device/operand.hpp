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

}  // namespace yoke::device

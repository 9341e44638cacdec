#include "device/operand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "yoke/error.hpp"

namespace yoke::device {

void check_layout(const MatrixView<const char>& matrix, std::string_view name) {
  // cuBLAS takes 32-bit dimensions; the margin leaves room for padding.
  constexpr Index largest = std::numeric_limits<int>::max() - 1024;
  if (std::min({matrix.rows, matrix.cols, matrix.stride}) < 0 ||
      std::max({matrix.rows, matrix.cols, matrix.stride}) > largest) {
    throw InputError(fmt::format("{} is {} x {} with stride {}; each must be from 0 to {}", name,
                                 matrix.rows, matrix.cols, matrix.stride, largest));
  }
  if (matrix.stride < matrix.line_length()) {
    throw InputError(fmt::format("{} has stride {}, less than the {} entries of a {}", name,
                                 matrix.stride, matrix.line_length(),
                                 matrix.by_rows() ? "row" : "column"));
  }
  if (matrix.data == nullptr && !matrix.empty()) {
    throw InputError(
        fmt::format("{} is {} x {}, but its data is null", name, matrix.rows, matrix.cols));
  }
}

}  // namespace yoke::device

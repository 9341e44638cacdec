#pragma once

#include <memory>

#include "dense/update_method.hpp"

namespace yoke::hpl {

/// The sizes of a process's part of the matrix.
struct UpdateSize {
  Index lines;  ///< its rows or its columns, whichever are more
  Index depth;  ///< of the widest panel

  /// A GPU rounds one operand to FP16 whole, and the other in parts of so many lines.
  static constexpr Index tile = 16'384;

  /// The stride of a matrix in FP16, at which the tensor cores read fastest.
  static constexpr Index padded(Index length) { return round_up(length, 64); }

  [[nodiscard]] constexpr Index whole_operand() const { return padded(lines) * padded(depth); }
  [[nodiscard]] constexpr Index halves_per_queue() const {
    return whole_operand() + padded(lines < tile ? lines : tile) * padded(depth);
  }
};

/// All that HPL-MxP asks of a device, beside LU's kernels for floats. The matrix is stored only in
/// floats, so its entries in FP64 are generated wherever they are needed.
class MxpKernels {
 public:
  virtual ~MxpKernels() = default;

  /// The lowest precision in the factorization, such as "FP32".
  [[nodiscard]] virtual const char* precision() const = 0;

  /// The products and triangular solves in that precision, with their workspace.
  [[nodiscard]] virtual std::shared_ptr<lu::UpdateMethod<float>> make_update(
      lu::BasicKernels<float>& in_floats, UpdateSize size) = 0;

  /// The most columns that `factor_strip` takes.
  [[nodiscard]] virtual Index strip_width() const = 0;

  /// As `lu::Kernels::factor_strip`, but without pivoting.
  virtual void factor_strip(device::Queue& queue, const lu::BasicStrip<float>& strip) = 0;

  /// Queues y = those rows of A x, in FP64, for A of order `n`. The vectors are on the device.
  virtual void multiply(device::Queue& queue, Index n, Range rows, const double* x, double* y) = 0;
};

/// Those of the device, which it keeps.
MxpKernels& mxp_kernels_for(device::Device& device);

}  // namespace yoke::hpl

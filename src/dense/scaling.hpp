#pragma once

// The sizes of a dense matrix's rows and columns, and the scalings that even them out.

#include <string_view>
#include <vector>

#include "core/blas_operands.hpp"
#include "device/buffer.hpp"
#include "device/context_state.hpp"

namespace yoke::lu {

/// H = R A C, for diagonal R and C.
struct Scaling {
  std::vector<double> rows;
  std::vector<double> cols;
  double norm = 0;  ///< of H: the geometric mean of its 1-norm and its infinity norm
};

/// The greatest magnitude and the sum of the magnitudes, for each row or for each column.
struct LineSizes {
  std::vector<double> maxima;
  std::vector<double> sums;

  /// The first that holds NaN or infinity, or else their number.
  [[nodiscard]] Index first_not_finite() const;
};

struct MatrixSizes {
  LineSizes rows;
  LineSizes cols;

  void require_finite(std::string_view name) const;
};

/// Measures matrices that are in a device's memory, after what its high queue holds.
template <class T>
class Measurer {
 public:
  /// For matrices of up to this shape. It reports `progress` while it waits.
  Measurer(ContextState& context, device::Device& device, Index rows, Index cols,
           const Progress& progress);

  static double workspace_bytes(Index rows, Index cols) {
    return real_product(3, rows + cols, sizeof(double));
  }

  /// Of R A C.
  [[nodiscard]] MatrixSizes measure(ConstView<T> a, const Scaling& scaling);
  [[nodiscard]] MatrixSizes measure(ConstView<T> a);

  [[nodiscard]] bool is_finite(ConstView<T> a);

  /// Throws `InputError`, which calls the matrix `name`, if it holds NaN or infinity.
  void require_finite(ConstView<T> a, std::string_view name);

  /// Scalings that give each row and column of a square matrix a greatest entry near 1. A matrix
  /// that has that already, but for a common factor, has one. Any other has many, and gets three.
  /// Throws as `require_finite` does.
  [[nodiscard]] std::vector<Scaling> equilibrations(ConstView<T> a, std::string_view name);

 private:
  Scaling balance(ConstView<T> a, Scaling scaling);

  ContextState& context_;
  device::Device& device_;
  Progress progress_;
  device::Buffer<double> workspace_;
};

}  // namespace yoke::lu

#pragma once

// The sizes of a dense matrix's rows and columns, and the scalings that even them out.

#include <string_view>
#include <vector>

#include "device/buffer.hpp"
#include "device/context_state.hpp"

namespace yoke::lu {

/// H = R A C, for diagonal R and C.
struct Scaling {
  std::vector<double> rows;
  std::vector<double> cols;
  double norm = 0;  ///< of H: the geometric mean of its 1-norm and its infinity norm
};

/// Measures matrices that are in a device's memory, after what its high queue holds.
class Measurer {
 public:
  /// For matrices of up to this shape. It reports `progress` while it waits.
  Measurer(ContextState& context, device::Device& device, Index rows, Index cols,
           const Progress& progress);

  static double workspace_bytes(Index rows, Index cols) {
    return real_product(3, rows + cols, sizeof(double));
  }

  [[nodiscard]] bool is_finite(ConstMatrix a);

  /// Throws `InputError`, which calls the matrix `name`, if it holds NaN or infinity.
  void require_finite(ConstMatrix a, std::string_view name);

  /// Scalings that give each row and column of a square matrix a greatest entry near 1. A matrix
  /// that has that already, but for a common factor, has one. Any other has many, and gets three.
  /// Throws as `require_finite` does.
  [[nodiscard]] std::vector<Scaling> equilibrations(ConstMatrix a, std::string_view name);

 private:
  struct Lines {
    std::vector<double> maxima;
    std::vector<double> sums;

    /// The first that holds NaN or infinity, or else their number.
    [[nodiscard]] Index first_not_finite() const;
  };
  struct Norms {
    Lines rows;
    Lines cols;

    void require_finite(std::string_view name) const;
  };

  Norms measure(ConstMatrix a, const Scaling& scaling);
  Scaling balance(ConstMatrix a, Scaling scaling);

  ContextState& context_;
  device::Device& device_;
  Progress progress_;
  device::Buffer<double> workspace_;
};

}  // namespace yoke::lu

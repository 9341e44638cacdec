#pragma once

#include <vector>

#include "dense/kernels.hpp"

namespace yoke::lu {

/// Doubles are factored with partial pivoting. Floats are factored without, as HPL-MxP's matrix
/// allows; a float could not hold every row's label.
template <class T>
inline constexpr bool is_pivoted = std::is_same_v<T, double>;

/// The entries of storage that a `Panel` takes.
constexpr Index panel_size_for(Index rows, Index width) {
  return padded_stride(rows) * (width + 1);
}

/// A block column of the matrix from its diagonal down, copied into one contiguous message.
///
/// It is stored by columns, which is what the pivot search wants. It also makes the update of the
/// matrix, stored by rows, the "B transposed" product that cuBLAS runs fastest. One more column
/// labels each row with its place before pivoting. The labels are interchanged along with the rows,
/// and so end up as the whole permutation, in the form that `Kernels::gather_rows` takes.
template <class T>
class Panel {
 public:
  /// The global `columns`, in `storage`. The `rows` are its top and this process's rows below that.
  Panel(Range columns, Index rows, T* storage)
      : columns_(columns),
        labelled_{storage, rows, columns.size() + 1, padded_stride(rows), Layout::column_major} {}

  [[nodiscard]] Range columns() const { return columns_; }
  [[nodiscard]] Index width() const { return columns_.size(); }
  [[nodiscard]] Index size() const { return panel_size_for(labelled_.rows, width()); }
  [[nodiscard]] MatrixView<T> entries() const { return labelled_.col_block({0, width()}); }
  [[nodiscard]] MatrixView<T> diagonal_block() const { return entries().row_block({0, width()}); }
  [[nodiscard]] MatrixView<T> lower() const {
    return entries().row_block({width(), labelled_.rows});
  }
  [[nodiscard]] T* origins() const { return labelled_.at(0, width()); }

  /// m w^2 - w^3 / 3
  [[nodiscard]] double flops() const {
    return real_product(labelled_.rows, width(), width()) -
           real_product(width(), width(), width()) / 3;
  }

  /// Queues the copying in of `source` and its factorization. `pivots` is the whole matrix's.
  void factor(BasicKernels<T>& kernels, device::Queue& queue, ConstView<T> source,
              int* pivots) const
    requires is_pivoted<T>;

 private:
  Range columns_;
  MatrixView<T> labelled_;
};

/// A panel whose factorization and broadcast are queued.
template <class T>
struct FactoredPanel {
  Panel<T> panel;
  int buffer;               ///< which of the panel buffers holds it
  std::vector<int> pivots;  ///< if P > 1
};

}  // namespace yoke::lu

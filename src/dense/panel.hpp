#pragma once

#include <functional>
#include <vector>

#include "dense/kernels.hpp"

namespace yoke::lu {

/// A block column of the matrix from its diagonal down, copied into one contiguous message.
///
/// It is stored by columns, which is what the pivot search wants. It also makes the update of the
/// matrix, stored by rows, the "B transposed" product that cuBLAS runs fastest. One more column
/// labels each row with its place before pivoting. The labels are interchanged along with the rows,
/// and so end up as the whole permutation, in the form that `Kernels::gather_rows` takes.
class Panel {
 public:
  /// The global `columns`, in `storage`. The `rows` are its top and this process's rows below that.
  Panel(Range columns, Index rows, double* storage)
      : columns_(columns),
        labelled_{storage, rows, columns.size() + 1, padded_stride(rows), Layout::column_major} {}

  /// The doubles of storage that a panel takes.
  static Index size(Index rows, Index width) { return padded_stride(rows) * (width + 1); }

  [[nodiscard]] Range columns() const { return columns_; }
  [[nodiscard]] Index width() const { return columns_.size(); }
  [[nodiscard]] Index size() const { return size(labelled_.rows, width()); }
  [[nodiscard]] Matrix entries() const { return labelled_.col_block({0, width()}); }
  [[nodiscard]] Matrix diagonal_block() const { return entries().row_block({0, width()}); }
  [[nodiscard]] Matrix lower() const { return entries().row_block({width(), labelled_.rows}); }
  [[nodiscard]] double* origins() const { return labelled_.at(0, width()); }

  /// m w^2 - w^3 / 3
  [[nodiscard]] double flops() const {
    return real_product(labelled_.rows, width(), width()) -
           real_product(width(), width(), width()) / 3;
  }

  /// Queues the copying in of `source` and its factorization. `pivots` is the whole matrix's.
  void factor(Kernels& kernels, device::Queue& queue, ConstMatrix source, int* pivots) const;

  /// Queues the factorization of the entries that are there, with `factor_strip` for the leaves.
  /// `pivots` is the panel's own.
  void eliminate(Kernels& kernels, device::Queue& queue, int* pivots,
                 const std::function<void(const Strip&)>& factor_strip) const;

 private:
  Range columns_;
  Matrix labelled_;
};

/// A panel whose factorization and broadcast are queued.
struct FactoredPanel {
  Panel panel;
  int buffer;               ///< which of the panel buffers holds it
  std::vector<int> pivots;  ///< if P > 1
};

}  // namespace yoke::lu

#pragma once

#include <complex>
#include <memory>

#include "yoke/context.hpp"
#include "yoke/export.hpp"
#include "yoke/lu_options.hpp"
#include "yoke/matrix_view.hpp"
#include "yoke/solution.hpp"

namespace yoke {

namespace lu {
template <class T>
class Solver;
}

/// Solves a square dense system by LU with partial pivoting, and checks each answer against the
/// matrix. T is `double`, `float`, or the `std::complex` of either.
///
/// It keeps a copy of the matrix beside the factors, on the device that computed them. It uses the
/// context that it was constructed with. Every call has finished when it returns, and the same
/// input on the same device gives the same bits.
template <class T>
class YOKE_API DenseSolver {
 public:
  /// Factors a copy of `a`, which is on the host or on a GPU, in either layout. Rows that differ
  /// much in size are scaled alike first. Throws as `lu_factor` does.
  DenseSolver(Context& context, MatrixView<const T> a, const LuOptions& options = {});
  ~DenseSolver();
  DenseSolver(DenseSolver&&) noexcept;
  DenseSolver& operator=(DenseSolver&&) noexcept;
  DenseSolver(const DenseSolver&) = delete;
  DenseSolver& operator=(const DenseSolver&) = delete;

  /// Factors another matrix of the same order, on the same device.
  ///
  /// A malformed view or another shape throws `InputError`, and the factors stay. After any other
  /// exception there are none until a later call succeeds.
  void refactor(MatrixView<const T> a);

  // All that follows throws `InputError` while there are no factors.

  /// Overwrites `b`, which has a column for each right-hand side, on the host or on a GPU. The
  /// solution gets one residual, and is refined if a row backward error is above 1e-14, or 5e-6 in
  /// single precision. Throws `NumericalError` if that fails or X overflows, and `InputError` for
  /// NaN or infinity. Each leaves `b` as it was.
  Accuracy solve(MatrixView<T> b, Operator op = Operator::plain);

  /// Its error costs a condition estimate.
  [[nodiscard]] LogDeterminant<T> log_determinant();

 private:
  std::unique_ptr<lu::Solver<T>> solver_;
};

extern template class DenseSolver<double>;
extern template class DenseSolver<float>;
extern template class DenseSolver<std::complex<double>>;
extern template class DenseSolver<std::complex<float>>;

}  // namespace yoke

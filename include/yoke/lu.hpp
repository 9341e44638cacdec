#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "yoke/context.hpp"
#include "yoke/export.hpp"
#include "yoke/lu_options.hpp"
#include "yoke/matrix_view.hpp"
#include "yoke/solution.hpp"

namespace yoke {

/// Factors the square matrix `a` in place as P A = L U, with partial pivoting. U and the entries of
/// L below its unit diagonal replace A, as LAPACK's xGETRF leaves them, in either layout. T is
/// `double`, `float`, or the `std::complex` of either.
///
/// Returns the pivots, counted from 0: step k interchanged rows k and pivots[k].
/// The work is finished when the call returns.
///
/// After `a` is overwritten, throws `SingularMatrixError` if a pivot is zero or the condition
/// number is above 1 / epsilon even after scaling, and `NumericalError` if growth or underflow has
/// spoiled the factors. `InputError`, as for NaN or infinity, `MemoryError` and a `DeviceError` for
/// an absent device leave `a` as it was.
template <class T>
[[nodiscard]] YOKE_API std::vector<std::int64_t> lu_factor(Context& context, MatrixView<T> a,
                                                           const LuOptions& options = {});

/// Solves op(A) X = B from the results of `lu_factor`. X replaces `b`, which has a column for each
/// right-hand side. `factors` and `b` may differ in layout and in the memory that they are in.
/// The work is finished when the call returns.
///
/// Throws `SingularMatrixError` if U has a zero on its diagonal, `InputError` for NaN or infinity,
/// and `NumericalError` if X overflows. Each leaves `b` as it was.
template <class T>
YOKE_API void lu_solve(Context& context, MatrixView<std::add_const_t<T>> factors,
                       std::span<const std::int64_t> pivots, MatrixView<T> b,
                       Operator op = Operator::plain);

// A view that is written in braces, as `{data, n, n}`, is of doubles.

[[nodiscard]] YOKE_API std::vector<std::int64_t> lu_factor(Context& context, MatrixView<double> a,
                                                           const LuOptions& options = {});

YOKE_API void lu_solve(Context& context, MatrixView<const double> factors,
                       std::span<const std::int64_t> pivots, MatrixView<double> b,
                       Operator op = Operator::plain);

}  // namespace yoke

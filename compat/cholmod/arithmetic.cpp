#include "arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "checks.hpp"

namespace yoke::cholmod {
namespace {

template <class T>
T narrowed(Complex value) {
  if constexpr (is_complex_v<T>) {
    return value;
  } else {
    return value.real();
  }
}

/// y = alpha op(A) x + beta y for each column. A beta of 0 overwrites even a NaN.
template <class T>
void multiply(const cholmod_sparse& a, bool transpose, T alpha, T beta, const cholmod_dense& xs,
              const cholmod_dense& ys) {
  for (Index r = 0; r < cols_of(xs); ++r) {
    const T* const x = static_cast<const T*>(xs.x) + place_of(xs, 0, r);
    const std::span y(static_cast<T*>(ys.x) + place_of(ys, 0, r), ys.nrow);
    for (T& entry : y) entry = beta == 0.0 ? 0 : beta * entry;
    for_each_entry(a, [&](Index row, Index col, Complex value) {
      if (transpose) {
        y[col] += conjugate(narrowed<T>(value)) * (alpha * x[row]);
      } else {
        y[row] += narrowed<T>(value) * (alpha * x[col]);
      }
    });
  }
}

double magnitude(Complex value) {
  return value.imag() == 0 ? std::abs(value.real()) : std::abs(value);
}

/// Of the rows for norm 0, and of the columns for norm 1. NaN propagates.
template <class Matrix>
double greatest_sum(const Matrix& a, int norm) {
  require(norm == 0 || norm == 1, "the norm must be 0 (infinity), 1, or for a dense column 2");
  std::vector<double> sums(norm == 0 ? a.nrow : a.ncol);
  for_each_entry(a, [&](Index row, Index col, Complex value) {
    sums[norm == 0 ? row : col] += magnitude(value);
  });
  double greatest = 0;
  for (const double sum : sums) greatest = std::isnan(sum) ? sum : std::max(greatest, sum);
  return greatest;
}

}  // namespace

Index nnz(const Call& call, const cholmod_sparse* matrix) {
  const cholmod_sparse& a = described(call, matrix);
  Index count = 0;
  for (Index col = 0; col < cols_of(a); ++col) count += column_of(a, col).size();
  return count;
}

void sdmult(const Call& call, const cholmod_sparse* matrix, bool transpose, const double* alpha,
            const double* beta, const cholmod_dense* operand, cholmod_dense* result) {
  const cholmod_sparse& a = checked(call, matrix);
  const cholmod_dense& x = checked(call, operand);
  const cholmod_dense& y = checked(call, result);
  require(alpha != nullptr && beta != nullptr, "alpha or beta is NULL");
  require(a.xtype == x.xtype && a.xtype == y.xtype, "A, X and Y must have one xtype");
  require(x.nrow == (transpose ? a.nrow : a.ncol) && y.nrow == (transpose ? a.ncol : a.nrow) &&
              x.ncol == y.ncol,
          "the shapes of A, X and Y do not fit");
  if (a.xtype == CHOLMOD_COMPLEX) {
    multiply(a, transpose, Complex(alpha[0], alpha[1]), Complex(beta[0], beta[1]), x, y);
  } else {
    multiply(a, transpose, alpha[0], beta[0], x, y);
  }
}

double norm_sparse(const Call& call, const cholmod_sparse* matrix, int norm) {
  return greatest_sum(checked(call, matrix), norm);
}

double norm_dense(const Call& call, const cholmod_dense* matrix, int norm) {
  const cholmod_dense& x = checked(call, matrix);
  if (norm != 2 || x.ncol > 1) return greatest_sum(x, norm);
  long double squares = 0;  // whose range holds the square of any double
  for_each_entry(x, [&](Index, Index, Complex value) {
    squares += std::norm(std::complex<long double>(value));
  });
  return static_cast<double>(std::sqrt(squares));
}

}  // namespace yoke::cholmod

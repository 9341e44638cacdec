#include "cholesky/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace yoke::test {

Spectrum::Spectrum(const Problem& lower)
    : values_(lower.rows), vectors_(lower.rows, std::vector<long double>(lower.rows)) {
  Table a = vectors_;
  for (const auto& [row, col, value] : lower.entries) a[row][col] = a[col][row] = value.real();
  for (std::size_t k = 0; k < a.size(); ++k) vectors_[k][k] = 1;
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t q = 0; q < a.size(); ++q) {
      for (std::size_t p = 0; p < q; ++p) changed = rotate(a, p, q) || changed;
    }
  }
  for (std::size_t k = 0; k < a.size(); ++k) values_[k] = a[k][k];
}

bool Spectrum::rotate(Table& a, std::size_t p, std::size_t q) {
  constexpr long double epsilon = std::numeric_limits<long double>::epsilon();
  if (std::abs(a[p][q]) <= epsilon * std::sqrt(std::abs(a[p][p] * a[q][q]))) return false;
  const long double cotangent = (a[q][q] - a[p][p]) / (2 * a[p][q]);
  const long double tangent =
      std::copysign(1.0L, cotangent) / (std::abs(cotangent) + std::hypot(cotangent, 1.0L));
  const long double cosine = 1 / std::hypot(tangent, 1.0L);
  const auto turn = [&](long double& x, long double& y) {
    y = cosine * (y + tangent * std::exchange(x, cosine * (x - tangent * y)));
  };
  for (std::size_t k = 0; k < a.size(); ++k) turn(a[p][k], a[q][k]);
  for (std::vector<long double>& row : a) turn(row[p], row[q]);
  for (std::size_t k = 0; k < a.size(); ++k) turn(vectors_[p][k], vectors_[q][k]);
  a[p][q] = a[q][p] = 0;
  return true;
}

Index Spectrum::negative() const {
  return std::ranges::count_if(values_, [](long double value) { return value < 0; });
}

double Spectrum::log_determinant() const {
  long double sum = 0;
  for (const long double value : values_) sum += std::log(std::abs(value));
  return static_cast<double>(sum);
}

double Spectrum::condition() const {
  const auto magnitude = [](long double value) { return std::abs(value); };
  const auto [least, greatest] = std::ranges::minmax(values_, {}, magnitude);
  return static_cast<double>(std::abs(greatest / least));
}

Dense Spectrum::solve(const Dense& b) const {
  std::vector<long double> sums(b.rows());
  for (Index k = 0; k < b.rows(); ++k) {
    long double along = 0;
    for (Index i = 0; i < b.rows(); ++i) along += vectors_[k][i] * b(i, 0).real();
    for (Index i = 0; i < b.rows(); ++i) sums[i] += vectors_[k][i] * along / values_[k];
  }
  Dense x(b.rows(), 1);
  for (Index i = 0; i < b.rows(); ++i) x(i, 0) = static_cast<double>(sums[i]);
  return x;
}

}  // namespace yoke::test

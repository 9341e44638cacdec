#pragma once

#include <vector>

#include "sparse/numeric/problems.hpp"

namespace yoke::test {

/// The eigenvalues and eigenvectors of a small real symmetric matrix, by Jacobi's rotations in long
/// double. It shares nothing with elimination, and gives all that a factor is asked for.
class Spectrum {
 public:
  explicit Spectrum(const Problem& lower);

  [[nodiscard]] Index negative() const;
  [[nodiscard]] double log_determinant() const;

  /// In the 2-norm.
  [[nodiscard]] double condition() const;

  [[nodiscard]] Dense solve(const Dense& b) const;

 private:
  using Table = std::vector<std::vector<long double>>;

  /// Makes entry (p, q) zero. Returns false if it was negligible already.
  bool rotate(Table& a, std::size_t p, std::size_t q);

  std::vector<long double> values_;
  Table vectors_;  ///< one in each row
};

}  // namespace yoke::test

#include "sparse/numeric/problems.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "gallery/gallery.hpp"

namespace yoke::test {
namespace {

std::mt19937 generator(unsigned seed) {
  return std::mt19937(seed);
}

/// Each part is an odd multiple of 1/64, so never zero, and the magnitude is under 1.
Complex random_value(std::mt19937& random, bool is_complex) {
  const auto part = [&] { return (2 * static_cast<double>(random() % 44) - 43) / 64; };
  return {part(), is_complex ? part() : 0};
}

}  // namespace

Complex& Problem::diagonal(Index k) {
  const auto is_it = [k](const Entry& entry) { return entry.row == k && entry.col == k; };
  return std::ranges::find_if(entries, is_it)->value;
}

Problem model(std::string_view spelling, bool is_complex, unsigned seed) {
  const SparseMatrix pattern = io::generate(io::parse_model(spelling), {.threads = 1});
  std::mt19937 random = generator(seed);
  Problem a{pattern.rows, pattern.cols};
  std::vector<double> row_sums(a.rows);
  for (Index col = 0; col < a.cols; ++col) {
    for (Index k = pattern.starts[col] + 1; k < pattern.starts[col + 1]; ++k) {
      const Entry entry{pattern.indices[k], col, random_value(random, is_complex)};
      row_sums[entry.row] += std::abs(entry.value);
      row_sums[entry.col] += std::abs(entry.value);
      a.entries.push_back(entry);
    }
  }
  for (Index k = 0; k < a.rows; ++k) a.entries.push_back({k, k, std::ceil(row_sums[k]) + 1});
  return a;
}

Problem wide_supernodes(bool is_complex) {
  constexpr Index block = 521;
  Problem a = model("cube,grid=1,dof=2143", is_complex);
  std::erase_if(a.entries, [](const Entry& e) { return e.row / block == 1 && e.col < block; });
  return a;
}

Problem second_difference(Index n) {
  Problem a{n, n};
  for (Index k = 0; k < n; ++k) {
    a.entries.push_back({k, k, 2});
    if (k + 1 < n) a.entries.push_back({k + 1, k, -1});
  }
  return a;
}

Problem arrow(Index n) {
  Problem a{n, n, {{0, 0, static_cast<double>(n)}}};
  for (Index k = 1; k < n; ++k) {
    a.entries.push_back({k, 0, -1});
    a.entries.push_back({k, k, 2});
  }
  return a;
}

Problem rectangular(Index rows, Index cols, bool is_complex) {
  std::mt19937 random = generator(2);
  Problem a{rows, cols};
  for (Index col = 0; col < cols; ++col) {
    for (Index row = 0; row < rows; ++row) {
      if (row == col) {
        a.entries.push_back({row, col, 4});
      } else if (random() % rows < 3) {
        a.entries.push_back({row, col, random_value(random, is_complex)});
      }
    }
  }
  return a;
}

Problem quasi_definite(Problem dominant) {
  for (auto& [row, col, value] : dominant.entries) {
    if (row == col && row % 3 == 0) value = -value;
  }
  return dominant;
}

Problem adjoint(Problem a) {
  std::swap(a.rows, a.cols);
  for (Entry& entry : a.entries) entry = {entry.col, entry.row, std::conj(entry.value)};
  return a;
}

Problem shuffled(Problem a) {
  std::ranges::shuffle(a.entries, generator(3));
  return a;
}

std::vector<Index> random_permutation(Index n) {
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, generator(4));
  return order;
}

Dense Dense::random(Index rows, Index cols, bool is_complex) {
  std::mt19937 random = generator(5);
  Dense a(rows, cols);
  for (Complex& entry : a.entries_) entry = random_value(random, is_complex);
  return a;
}

Dense Dense::diagonal(std::span<const double> entries) {
  Dense a(std::ssize(entries), std::ssize(entries));
  for (Index k = 0; k < a.rows(); ++k) a(k, k) = entries[k];
  return a;
}

Dense Dense::permutation(std::span<const Index> order) {
  Dense a(std::ssize(order), std::ssize(order));
  for (Index k = 0; k < a.rows(); ++k) a(k, order[k]) = 1;
  return a;
}

Dense adjoint(const Dense& a) {
  Dense result(a.cols(), a.rows());
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) result(j, i) = std::conj(a(i, j));
  }
  return result;
}

Dense operator*(const Dense& a, const Dense& b) {
  Dense result(a.rows(), b.cols());
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index k = 0; k < a.cols(); ++k) {
      if (b(k, j) == 0.0) continue;
      for (Index i = 0; i < a.rows(); ++i) result(i, j) += a(i, k) * b(k, j);
    }
  }
  return result;
}

Dense as_listed(const Problem& a) {
  Dense result(a.rows, a.cols);
  for (const auto& [row, col, value] : a.entries) result(row, col) = value;
  return result;
}

Dense hermitian(const Problem& lower, double shift) {
  Dense result = as_listed(lower);
  for (const auto& [row, col, value] : lower.entries) result(col, row) = std::conj(value);
  for (Index k = 0; k < lower.rows; ++k) result(k, k) += shift;
  return result;
}

Dense hermitian_product(const Problem& lower, const Dense& x) {
  Dense result(x.rows(), x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (const auto& [row, col, value] : lower.entries) {
      result(row, j) += value * x(col, j);
      if (row != col) result(col, j) += std::conj(value) * x(row, j);
    }
  }
  return result;
}

double relative_distance(const Dense& expected, const Dense& found) {
  double distance = 0;
  double scale = std::numeric_limits<double>::min();
  for (Index j = 0; j < expected.cols(); ++j) {
    for (Index i = 0; i < expected.rows(); ++i) {
      const double difference = std::abs(expected(i, j) - found(i, j));
      if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
      distance = std::max(distance, difference);
      scale = std::max(scale, std::abs(expected(i, j)));
    }
  }
  return distance / scale;
}

Factors textbook_factors(Dense matrix, bool ldl) {
  const Index n = matrix.rows();
  Factors factors{Dense(n, n)};
  for (Index k = 0; k < n; ++k) {
    const double pivot = matrix(k, k).real();
    factors.pivots.push_back(pivot);
    for (Index j = k; j < n; ++j) factors.l(j, k) = matrix(j, k) / (ldl ? pivot : std::sqrt(pivot));
    for (Index j = k + 1; j < n; ++j) {
      const Complex multiplier = std::conj(matrix(j, k)) / pivot;
      for (Index i = j; i < n; ++i) matrix(i, j) -= matrix(i, k) * multiplier;
    }
  }
  return factors;
}

std::vector<Index> brute_force_counts(const Problem& lower, std::span<const Index> order) {
  const Index n = lower.rows;
  std::vector<std::vector<char>> coupled(n, std::vector<char>(n));
  for (const Entry& entry : lower.entries) {
    coupled[entry.row][entry.col] = coupled[entry.col][entry.row] = 1;
  }
  std::vector<Index> counts;
  for (Index k = 0; k < n; ++k) {
    std::vector<Index> clique;
    for (const Index later : order.subspan(k + 1)) {
      if (coupled[order[k]][later] != 0) clique.push_back(later);
    }
    for (const Index i : clique) {
      for (const Index j : clique) coupled[i][j] = 1;
    }
    counts.push_back(std::ssize(clique) + 1);
  }
  return counts;
}

}  // namespace yoke::test

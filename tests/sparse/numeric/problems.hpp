#pragma once

// Matrices for the sparse solver's tests, and answers that owe nothing to the solver. All are
// complex here, and `Arrays` turns them into the type under test.

#include <span>
#include <string_view>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/scalar.hpp"

namespace yoke::test {

struct Entry {
  Index row = 0;
  Index col = 0;
  Complex value;
};

/// A sparse matrix. Unless a test says otherwise, the lower triangle of a Hermitian one.
struct Problem {
  Index rows = 0;
  Index cols = 0;
  std::vector<Entry> entries;

  Complex& diagonal(Index k);
};

/// The pattern of a model from the gallery, such as "cube,grid=5", with random values that a float
/// holds exactly. The diagonal dominates each row by at least 1.
Problem model(std::string_view spelling, bool is_complex = false, unsigned seed = 1);

/// Two dense blocks, and then a dense separator. In natural order its products are tall and deep
/// enough for a GPU to give them to the vendor's BLAS, both in place and into scratch.
Problem wide_supernodes(bool is_complex = false);

/// Rows of (-1, 2, -1). The determinant is n + 1.
Problem second_difference(Index n);

/// Unknown 0 is coupled to all others, and no two of those to each other.
Problem arrow(Index n);

/// A rectangular matrix of full row rank, if `rows` is no more than `cols`.
Problem rectangular(Index rows, Index cols, bool is_complex);

/// With the sign of every third diagonal entry turned, which leaves a dominant matrix
/// quasi-definite.
Problem quasi_definite(Problem dominant);

Problem adjoint(Problem a);

/// The same entries, listed in a random order.
Problem shuffled(Problem a);

std::vector<Index> random_permutation(Index n);

class Dense {
 public:
  Dense(Index rows, Index cols) : rows_(rows), cols_(cols), entries_(rows * cols) {}

  /// Its entries too are exact in a float.
  static Dense random(Index rows, Index cols, bool is_complex = false);
  static Dense diagonal(std::span<const double> entries);

  /// P, for which row k of P B is row `order[k]` of B.
  static Dense permutation(std::span<const Index> order);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  Complex& operator()(Index row, Index col) { return entries_[col * rows_ + row]; }
  Complex operator()(Index row, Index col) const { return entries_[col * rows_ + row]; }

  bool operator==(const Dense&) const = default;

 private:
  Index rows_;
  Index cols_;
  std::vector<Complex> entries_;
};

Dense adjoint(const Dense& a);
Dense operator*(const Dense& a, const Dense& b);

/// The entries that `a` lists.
Dense as_listed(const Problem& a);

/// The whole matrix, plus `shift` times the identity.
Dense hermitian(const Problem& lower, double shift = 0);

/// The whole matrix times X.
Dense hermitian_product(const Problem& lower, const Dense& x);

/// The largest difference between entries, over the largest of `expected`; infinite for a NaN.
double relative_distance(const Dense& expected, const Dense& found);

struct Factors {
  Dense l;
  std::vector<double> pivots;
};

/// Textbook elimination, a column at a time: L D L' with a unit L, or else L L'.
Factors textbook_factors(Dense matrix, bool ldl);

/// The entries in each column of L, found by eliminating in a table of booleans.
std::vector<Index> brute_force_counts(const Problem& lower, std::span<const Index> order);

}  // namespace yoke::test

#pragma once

#include <utility>
#include <vector>

#include "cholesky/symbolic.hpp"
#include "core/parallel.hpp"
#include "core/scalar.hpp"

namespace yoke::cholesky {

/// The type in which the host computes with a T: double precision, whatever T is.
template <class T>
using Wide = std::conditional_t<is_complex_v<T>, Complex, double>;

/// M + shift I on the host, by one triangle.
template <class T>
struct Hermitian {
  Triangle triangle;
  const T* values;
  double shift;
  int threads;

  [[nodiscard]] Vertex n() const { return triangle.pattern.cols(); }

  /// Calls visit(col, value) for the row's entries in both triangles, and last for its diagonal.
  template <class Visit>
  void for_each_in_row(Vertex row, Visit visit) const {
    const Pattern& pattern = triangle.pattern;
    double diagonal = shift;
    for (Index entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry) {
      const Vertex col = pattern.indices[entry];
      if (col == row) {
        diagonal += std::real(values[entry]);
      } else if (transpose::is_in_strict_triangle(col, row, triangle.upper)) {
        visit(col, Wide<T>{conjugate(values[entry])});
      }
    }
    for (const auto [col, rank] : triangle.mirror.row(row)) {
      visit(col, Wide<T>{values[pattern.starts[col] + rank]});
    }
    visit(row, Wide<T>{diagonal});
  }

  /// For each row, `result = step(result, col, value)` over its entries, from a result of 0.
  template <class Result, class Step>
  [[nodiscard]] Array<Result> reduce_rows(Step step) const {
    Array<Result> results(n());
    const int parts = threads_for(triangle.pattern.entries(), threads);
    for_each_task(parts_for(parts), parts, [&](Index part, int) {
      const Range rows = even_part(n(), parts_for(parts), part);
      for (auto row = static_cast<Vertex>(rows.begin); row < rows.end; ++row) {
        Result result{};
        for_each_in_row(row, [&](Vertex col, Wide<T> value) { result = step(result, col, value); });
        results[row] = result;
      }
    });
    return results;
  }

  template <class Scalar>
  [[nodiscard]] Array<Wide<T>> times(const Scalar* x) const {
    return reduce_rows<Wide<T>>(
        [x](Wide<T> sum, Vertex col, Wide<T> value) { return sum + value * Wide<T>{x[col]}; });
  }

  /// |M| x
  [[nodiscard]] Array<double> magnitudes_times(const double* x) const {
    return reduce_rows<double>(
        [x](double sum, Vertex col, Wide<T> value) { return sum + std::abs(value) * x[col]; });
  }
};

/// The first column of a square matrix whose diagonal entry is not real, or else their number.
Vertex first_complex_diagonal(const Pattern& pattern, const Complex* values, int threads);

/// Forms the lower triangle of A A', for one pattern of A and any values.
class NormalProduct {
 public:
  /// `a` must outlive this. Throws `MemoryError` if the product's pattern would pass `budget`
  /// bytes.
  NormalProduct(const Pattern& a, double budget);

  [[nodiscard]] const Pattern& pattern() const { return product_; }

  template <class T>
  [[nodiscard]] std::vector<T> values(const T* of_a) const {
    std::vector<T> result(product_.entries());
    std::vector<T> column(a_.rows);
    for (Vertex j = 0; j < a_.rows; ++j) {
      for_each_term(j, [&](Index in_row_j, Index in_row_i) {
        column[a_.indices[in_row_i]] += of_a[in_row_i] * conjugate(of_a[in_row_j]);
      });
      for (Index entry = product_.starts[j]; entry < product_.starts[j + 1]; ++entry) {
        result[entry] = std::exchange(column[product_.indices[entry]], T{});
      }
    }
    return result;
  }

 private:
  /// Column j of the product is the sum of A(i, k) conj(A(j, k)) over k, for i from j on. This
  /// calls `visit` with the places of A(j, k) and A(i, k).
  template <class Visit>
  void for_each_term(Vertex j, Visit visit) const {
    for (Index place = row_starts_[j]; place < row_starts_[j + 1]; ++place) {
      const Index k = row_columns_[place];
      for (Index entry = a_.starts[k]; entry < a_.starts[k + 1]; ++entry) {
        if (a_.indices[entry] >= j) visit(row_entries_[place], entry);
      }
    }
  }

  const Pattern& a_;
  std::vector<Index> row_starts_;
  std::vector<Index> row_columns_;
  std::vector<Index> row_entries_;
  Pattern product_;
};

}  // namespace yoke::cholesky

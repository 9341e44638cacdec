#pragma once

#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "core/scalar.hpp"
#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse {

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
      } else if (is_in_strict_triangle(col, row, triangle.upper)) {
        visit(col, Wide<T>{conjugate(values[entry])});
      }
    }
    for (const auto [col, rank] : triangle.transposed.row(row)) {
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

/// The first column of a square matrix whose diagonal entry is not real, or n if there is none.
Vertex first_complex_diagonal(const Pattern& pattern, const Complex* values, int threads);

}  // namespace yoke::sparse

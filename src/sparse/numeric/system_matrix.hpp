#pragma once

#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "core/scalar.hpp"
#include "sparse/numeric/matrix_rows.hpp"
#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse {

/// The type in which the host computes with a T: double precision, whatever T is.
template <class T>
using Wide = scalar::Wide<T>;

/// The matrix M of a system, on the host.
template <class T>
struct SystemMatrix {
  MatrixRows<T> rows;
  int threads;

  /// Hermitian, unless it is given whole.
  static SystemMatrix of(const Triangle& lists, const T* values, double shift, int threads) {
    const Reading triangle = lists.upper ? Reading::upper : Reading::lower;
    return {{.n = lists.pattern.cols(),
             .starts = lists.pattern.starts.data(),
             .indices = lists.pattern.indices.data(),
             .values = values,
             .row_starts = lists.transposed.starts.data(),
             .row_entries = lists.transposed.entries.data(),
             .reading = lists.is_whole ? Reading::rows : triangle,
             .shift = shift},
            threads};
  }

  [[nodiscard]] Vertex n() const { return rows.n; }
  [[nodiscard]] Index stored_entries() const { return rows.starts[rows.n]; }
  [[nodiscard]] SystemMatrix adjoint() const { return {rows.adjoint(), threads}; }

  /// Calls `body(range, part)` for even parts of the rows, of which there are `parts()`.
  template <class Body>
  void for_each_part(Body body) const {
    for_each_task(parts(), threads_for(stored_entries(), threads),
                  [&](Index part, int) { body(even_part(n(), parts(), part), part); });
  }
  [[nodiscard]] Index parts() const { return parts_for(threads_for(stored_entries(), threads)); }

  /// For each row, `result = step(result, row, col, value)` over its entries, from a result of 0.
  template <class Result, class Step>
  [[nodiscard]] Array<Result> reduce_rows(Step step) const {
    Array<Result> results(n());
    for_each_part([&](Range range, Index) {
      for (auto row = static_cast<Vertex>(range.begin); row < range.end; ++row) {
        Result result{};
        rows.for_each_in(
            row, [&](Vertex col, Wide<T> value) { result = step(result, row, col, value); });
        results[row] = result;
      }
    });
    return results;
  }

  template <class Scalar>
  [[nodiscard]] Array<Wide<T>> times(const Scalar* x) const {
    return reduce_rows<Wide<T>>([x](Wide<T> sum, Vertex, Vertex col, Wide<T> value) {
      return sum + value * Wide<T>{x[col]};
    });
  }

  /// |M| x
  [[nodiscard]] Array<double> magnitudes_times(const double* x) const {
    return reduce_rows<double>([x](double sum, Vertex, Vertex col, Wide<T> value) {
      return sum + scalar::abs(value) * x[col];
    });
  }

  [[nodiscard]] Array<Wide<T>> diagonal() const {
    return reduce_rows<Wide<T>>([](Wide<T> found, Vertex row, Vertex col, Wide<T> value) {
      return col == row ? value : found;
    });
  }
};

/// The first column of a square matrix whose diagonal entry is not real, or n if there is none.
Vertex first_complex_diagonal(const Pattern& pattern, const Complex* values, int threads);

}  // namespace yoke::sparse

#pragma once

#include <utility>
#include <vector>

#include "core/scalar.hpp"
#include "sparse/matrix/pattern.hpp"

namespace yoke::sparse {

/// Forms the lower triangle of A A', for one pattern of A and any values.
class NormalProduct {
 public:
  /// `a` must outlive this. Throws `MemoryError` if the product's pattern would exceed `budget`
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

}  // namespace yoke::sparse

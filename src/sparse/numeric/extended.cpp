#include "sparse/numeric/extended.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "sparse/symbolic/tree.hpp"

namespace yoke::sparse {

/// An up-looking factorization: each row of L comes from a sparse solve with the rows above it.
template <class T>
ExtendedFactor<T>::ExtendedFactor(const SystemMatrix<T>& matrix, Factor<T>& first, Index entries)
    : context_(first.context()), order_(first.order()) {
  const Vertex n = matrix.n();
  // Allows for double-double values in arrays that grow by doubling, plus the rounded copy.
  context_.require_host_memory(5 * SimplicialFactor<Wide<T>>::bytes(n, entries),
                               "repairing the factor");
  const Stopwatch clock;
  const Array<Real<T>> first_pivots = first.pivots();
  columns_.resize(n);
  std::vector<Vertex> steps(n);
  for (Vertex k = 0; k < n; ++k) steps[order_[k]] = k;

  std::vector<Extended<T>> row(n);
  std::vector<Vertex> last_row_with(n, none);
  std::vector<Vertex> pattern;
  for (Vertex k = 0; k < n; ++k) {
    if (k % 64 == 0) context_.report({"repair", static_cast<double>(k) / n});
    pattern.clear();
    matrix.rows.for_each_in(order_[k], [&](Vertex col, Wide<T> value) {
      if (steps[col] > k) return;
      row[steps[col]] = extended(value);
      // The row gains the ancestors of each entry. A column's parent is its first row, or else k.
      for (Vertex j = steps[col]; j < k && std::exchange(last_row_with[j], k) != k;) {
        pattern.push_back(j);
        j = columns_[j].rows.empty() ? k : columns_[j].rows.front();
      }
    });
    std::ranges::sort(pattern);
    if (!eliminate_row(row, pattern, first_pivots[k])) break;
  }
  context_.ledger().add(
      {.name = "repair", .device = "cpu", .calls = 1, .seconds = clock.seconds()});
}

/// With w = L(k, :) D: w(j) = M(k, j) - sum of w(i) conj(L(j, i)) over i < j, and
/// D(k) = M(k, k) - sum of w(j) conj(L(k, j)).
template <class T>
bool ExtendedFactor<T>::eliminate_row(std::vector<Extended<T>>& row,
                                      std::span<const Vertex> pattern, double first_pivot) {
  const Vertex k = failed();
  double terms = 0;
  for (const Vertex j : pattern) {
    const Extended<T> w = std::exchange(row[j], {});
    auto& [rows, values] = columns_[j];
    rows.push_back(k);
    values.push_back(w / pivots_[j]);
    terms += std::abs(rounded(w) * rounded(values.back()));
    for (std::size_t i = 0; i < rows.size(); ++i) row[rows[i]] = row[rows[i]] - w * conj(values[i]);
  }
  DoubleDouble pivot = real_part(std::exchange(row[k], {}));
  if (std::abs(pivot.high) <= 0x1p-100 * terms) {
    pivot = {first_pivot};
  }
  if (!is_valid_pivot(static_cast<Real<T>>(pivot.high), true)) return false;
  pivots_.push_back(pivot);
  return true;
}

template <class T>
Solve<T> ExtendedFactor<T>::inverse() const {
  return [this](MatrixView<T> b) {
    const Stopwatch clock;
    context_.report({"solve", 0});
    std::vector<Extended<T>> y(b.rows);
    for (Index r = 0; r < b.cols; ++r) {
      for (Index k = 0; k < b.rows; ++k) y[k] = extended(Wide<T>{b(order_[k], r)});
      solve(y);
      for (Index k = 0; k < b.rows; ++k) b(order_[k], r) = static_cast<T>(rounded(y[k]));
    }
    context_.ledger().add(
        {.name = "substitution", .device = "cpu", .calls = 1, .seconds = clock.seconds()});
  };
}

template <class T>
void ExtendedFactor<T>::solve(std::vector<Extended<T>>& y) const {
  for (Index j = 0; j < std::ssize(y); ++j) {
    const auto& [rows, values] = columns_[j];
    for (std::size_t i = 0; i < rows.size(); ++i) y[rows[i]] = y[rows[i]] - values[i] * y[j];
    y[j] = y[j] / pivots_[j];
  }
  for (Index j = std::ssize(y) - 1; j >= 0; --j) {
    const auto& [rows, values] = columns_[j];
    for (std::size_t i = 0; i < rows.size(); ++i) y[j] = y[j] - conj(values[i]) * y[rows[i]];
  }
}

template <class T>
std::shared_ptr<SimplicialFactor<T>> ExtendedFactor<T>::rounded_factor() const {
  std::vector<FactorColumn<T>> columns(columns_.size());
  for (Vertex j = 0; j < std::ssize(columns); ++j) {
    FactorColumn<T>& column = columns[j];
    column.rows = {j};
    column.rows.insert(column.rows.end(), columns_[j].rows.begin(), columns_[j].rows.end());
    column.values = {static_cast<T>(pivots_[j].high)};
    for (const Extended<T> value : columns_[j].values) {
      column.values.push_back(static_cast<T>(rounded(value)));
    }
  }
  return std::make_shared<SimplicialFactor<T>>(context_, order_, std::move(columns));
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template class ExtendedFactor<T>;
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse

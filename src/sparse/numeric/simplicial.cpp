#include "sparse/numeric/simplicial.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::sparse {

template <class T>
SimplicialFactor<T>::SimplicialFactor(ContextState& context, std::span<const Vertex> order,
                                      std::vector<FactorColumn<T>> columns)
    : Factor<T>(context),
      order_(order.begin(), order.end()),
      steps_(order.size()),
      columns_(std::move(columns)) {
  for (Vertex k = 0; k < std::ssize(order_); ++k) steps_[order_[k]] = k;
}

template <class T>
SimplicialFactor<T>::SimplicialFactor(Factor<T>& source, std::span<const Vertex> order)
    : SimplicialFactor(source.context(), order, std::vector<FactorColumn<T>>(order.size())) {
  const Index stored = value_starts(*source.supernodes(), FactorLayout::columns).back();
  this->context().require_host_memory(bytes(source.n(), stored) + real_product(stored, sizeof(T)),
                                      "a copy of the factor");
  const Array<Real<T>> pivots = source.pivots();
  const std::span<const Vertex> unknowns = source.order();
  std::vector<std::pair<Vertex, T>> entries;
  for_each_column<T>(source, true, [&](Vertex j, std::span<const Vertex> rows, const T* values) {
    const Vertex column = steps_[unknowns[j]];
    entries.assign(1, {column, pivots[j]});
    for (Index k = 1; k < std::ssize(rows); ++k) {
      if (values[k] != T{}) entries.emplace_back(steps_[unknowns[rows[k]]], values[k]);
    }
    for (Index k = 0; k < std::ssize(entries); ++k) {
      const double square = k == 0 ? 1 : std::norm(Wide<T>{entries[k].second});
      columns_[entries[k].first].magnitude += square * std::abs(pivots[j]);
    }
    columns_[column] = {sorted_column(entries), columns_[column].magnitude};
  });
}

template <class T>
Index SimplicialFactor<T>::entries() const {
  Index count = 0;
  for (const FactorColumn<T>& column : columns_) count += std::ssize(column.rows);
  return count;
}

template <class T>
void SimplicialFactor<T>::solve(MatrixView<T> b, Memory /*memory*/, const Sweeps& sweeps) {
  this->enter_substitution(entries(), b.cols, sweeps, [&] {
    std::vector<T> y(b.rows);
    for (Index r = 0; r < b.cols; ++r) {
      for (Index k = 0; k < b.rows; ++k) y[k] = b(sweeps.permute ? order_[k] : k, r);
      sweep(y, sweeps);
      for (Index k = 0; k < b.rows; ++k) b(sweeps.unpermute ? order_[k] : k, r) = y[k];
    }
  });
}

/// The sweeps are with C = L sqrt|D|, so each adds a division by sqrt|D|.
template <class T>
void SimplicialFactor<T>::sweep(std::vector<T>& y, const Sweeps& sweeps) const {
  for (Index j = 0; j < std::ssize(y); ++j) {
    const FactorColumn<T>& column = columns_[j];
    const Real<T> root = scale_factor(Scaling::root, column.pivot());
    if (const T known = y[j]; sweeps.forward && known != T{}) {
      for (Index k = 1; k < std::ssize(column.rows); ++k) {
        y[column.rows[k]] -= column.values[k] * known;
      }
    }
    y[j] *= scale_factor(sweeps.scaling, column.pivot()) / (sweeps.forward ? root : 1) /
            (sweeps.backward ? root : 1);
  }
  if (!sweeps.backward) return;
  for (Index j = std::ssize(y) - 1; j >= 0; --j) {
    const FactorColumn<T>& column = columns_[j];
    T sum{};
    for (Index k = 1; k < std::ssize(column.rows); ++k) {
      sum += conjugate(column.values[k]) * y[column.rows[k]];
    }
    y[j] -= sum;
  }
}

template <class T>
Array<Real<T>> SimplicialFactor<T>::pivots() {
  Array<Real<T>> found(columns_.size());
  std::ranges::transform(columns_, found.begin(), &FactorColumn<T>::pivot);
  return found;
}

/// Each column is a supernode.
template <class T>
std::shared_ptr<const CholeskySupernodes> SimplicialFactor<T>::supernodes() {
  if (supernodes_) return supernodes_;
  CholeskySupernodes pattern;
  pattern.rows.reserve(entries());
  for (const FactorColumn<T>& column : columns_) {
    pattern.rows.insert(pattern.rows.end(), column.rows.begin(), column.rows.end());
    pattern.first_columns.push_back(pattern.first_columns.back() + 1);
    pattern.row_starts.push_back(std::ssize(pattern.rows));
  }
  return supernodes_ = std::make_shared<CholeskySupernodes>(std::move(pattern));
}

template <class T>
void SimplicialFactor<T>::export_values(T* values, FactorLayout /*layout*/, bool ldl) {
  const std::shared_ptr<const CholeskySupernodes> pattern = supernodes();
  const int threads = threads_for(pattern->row_starts.back(), this->threads());
  for_each_task(threads, threads, [&](Index part, int) {
    const Range range = balanced_part(pattern->row_starts, threads, part);
    for (Index j = range.begin; j < range.end; ++j) {
      const FactorColumn<T>& column = columns_[j];
      const Real<T> diagonal = ldl ? 1 : scale_factor(Scaling::root, column.pivot());
      T* const to = values + pattern->row_starts[j];
      std::ranges::transform(column.values, to, [&](T value) { return value * diagonal; });
      to[0] = diagonal;
    }
  });
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template class SimplicialFactor<T>;
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse

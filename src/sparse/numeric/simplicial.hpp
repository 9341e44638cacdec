#pragma once

#include <cmath>
#include <vector>

#include "sparse/numeric/factor.hpp"

namespace yoke::sparse {

/// With its rows in increasing order.
template <class T>
struct SparseColumn {
  std::vector<Vertex> rows;
  std::vector<T> values;
};

/// A column of the unit L, with its pivot stored in place of the diagonal, and the error tracking
/// that updates need.
template <class T>
struct FactorColumn : SparseColumn<T> {
  double magnitude = 0;  ///< the largest term accumulated into the row of the same index
  /// The pivot is suspect below this fraction of `magnitude`. It is infinite until the factor is
  /// verified.
  double floor = HUGE_VAL;

  [[nodiscard]] Real<T> pivot() const { return std::real(this->values.front()); }
};

/// A factor on the host in which each column has storage of its own, so that its pattern can
/// change.
template <class T>
class SimplicialFactor final : public Factor<T> {
 public:
  SimplicialFactor(ContextState& context, std::span<const Vertex> order,
                   std::vector<FactorColumn<T>> columns);

  /// A copy, without explicit zeros. `order` may differ from the source's, but only by a
  /// rearrangement that keeps each column before its ancestors in the elimination tree.
  SimplicialFactor(Factor<T>& source, std::span<const Vertex> order);

  /// The memory of a factor of this size.
  static double bytes(Index n, Index entries) {
    return real_product(n, 2 * sizeof(FactorColumn<T>)) +
           real_product(entries, sizeof(T) + sizeof(Vertex));
  }

  [[nodiscard]] Index entries() const;

  /// Call `note_new_pattern` after changing their rows.
  [[nodiscard]] std::span<FactorColumn<T>> columns() { return columns_; }
  void note_new_pattern() noexcept { supernodes_.reset(); }

  /// Each unknown's position in `order()`.
  [[nodiscard]] std::span<const Vertex> steps() const { return steps_; }

  [[nodiscard]] std::span<const Vertex> order() const override { return order_; }
  [[nodiscard]] const device::DeviceInfo& device() const override {
    return this->context().host().info();
  }

  void solve(MatrixView<T> b, Memory memory, const Sweeps& sweeps) override;
  Array<Real<T>> pivots() override;
  std::shared_ptr<const CholeskySupernodes> supernodes() override;
  void export_values(T* values, FactorLayout layout, bool ldl) override;

 private:
  void sweep(std::vector<T>& y, const Sweeps& sweeps) const;

  std::vector<Vertex> order_;
  std::vector<Vertex> steps_;
  std::vector<FactorColumn<T>> columns_;
  std::shared_ptr<const CholeskySupernodes> supernodes_;
};

/// Sorts the entries, and returns them as a column.
template <class T>
SparseColumn<T> sorted_column(std::vector<std::pair<Vertex, T>>& entries) {
  constexpr auto row = &std::pair<Vertex, T>::first;
  if (!std::ranges::is_sorted(entries, {}, row)) std::ranges::sort(entries, {}, row);
  SparseColumn<T> column{std::vector<Vertex>(entries.size()), std::vector<T>(entries.size())};
  std::ranges::transform(entries, column.rows.begin(), row);
  std::ranges::transform(entries, column.values.begin(), &std::pair<Vertex, T>::second);
  return column;
}

}  // namespace yoke::sparse

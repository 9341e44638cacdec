#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "sparse/numeric/simplicial.hpp"

namespace yoke::sparse {

/// A factor as seen in the caller's own order, of which the plan's is a rearrangement. The two
/// orders give the same factor, with its rows and columns renumbered.
template <class T>
class ReorderedFactor final : public Factor<T> {
 public:
  /// `order` must outlive it.
  ReorderedFactor(std::shared_ptr<Factor<T>> inner, std::span<const Vertex> order)
      : Factor<T>(inner->context()), inner_(std::move(inner)), order_(order) {}

  [[nodiscard]] std::span<const Vertex> order() const override { return order_; }
  [[nodiscard]] const device::DeviceInfo& device() const override { return inner_->device(); }

  /// The inner factor also works in the unknowns' original numbering. Unless the sweeps start and
  /// end in that numbering, `b` is on the host.
  void solve(MatrixView<T> b, Memory memory, const Sweeps& sweeps) override {
    if (sweeps.permute && sweeps.unpermute) return inner_->solve(b, memory, sweeps);
    std::vector<T> storage(b.rows * b.cols);
    const MatrixView<T> y{storage.data(), b.rows, b.cols, b.rows};
    for (Index r = 0; r < b.cols; ++r) {
      for (Index k = 0; k < b.rows; ++k) y(sweeps.permute ? k : order_[k], r) = b(k, r);
    }
    inner_->solve(y, Memory::host, {true, sweeps.forward, sweeps.scaling, sweeps.backward, true});
    for (Index r = 0; r < b.cols; ++r) {
      for (Index k = 0; k < b.rows; ++k) b(k, r) = y(sweeps.unpermute ? k : order_[k], r);
    }
  }

  Array<Real<T>> pivots() override {
    Array<Real<T>> pivots = inner_->pivots();
    Array<Real<T>> of_unknown(pivots.size());
    const std::span<const Vertex> inner_order = inner_->order();
    for (Index k = 0; k < std::ssize(pivots); ++k) of_unknown[inner_order[k]] = pivots[k];
    for (Index k = 0; k < std::ssize(pivots); ++k) pivots[k] = of_unknown[order_[k]];
    return pivots;
  }

  std::shared_ptr<const CholeskySupernodes> supernodes() override { return copy().supernodes(); }

  void export_values(T* values, FactorLayout layout, bool ldl) override {
    copy().export_values(values, layout, ldl);
  }

 private:
  SimplicialFactor<T>& copy() { return copy_ ? *copy_ : copy_.emplace(*inner_, order_); }

  std::shared_ptr<Factor<T>> inner_;
  std::span<const Vertex> order_;
  std::optional<SimplicialFactor<T>> copy_;
};

}  // namespace yoke::sparse

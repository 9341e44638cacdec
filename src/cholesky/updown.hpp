#pragma once

// Updates and downdates. They change the factor's pattern, which an engine's plan cannot follow, so
// they work on a copy of the factor on the host, in which each column has storage of its own.

#include <span>
#include <vector>

#include "cholesky/sweeps.hpp"
#include "cholesky/symbolic.hpp"
#include "core/scalar.hpp"
#include "device/context_state.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::cholesky {

/// With its rows in increasing order.
template <class T>
struct SparseColumn {
  std::vector<Vertex> rows;
  std::vector<T> values;
};

/// M + sign W W', where W is on the host and has its rows in the caller's numbering.
template <class T>
struct Modification {
  const Pattern& pattern;
  const T* values;
  double sign;
};

/// P M P' = L D L' with a unit L, by columns. The diagonal that leads each column holds D.
template <class T>
class SimplicialFactor {
 public:
  /// From an engine's results, less their zeros. `order` may differ from the plan's, but only by a
  /// rearrangement that keeps each column before its ancestors in the elimination tree.
  SimplicialFactor(const Symbolic& plan, const T* panels, std::span<const Real<T>> pivots,
                   std::span<const Vertex> order);

  /// What a factor of this size takes.
  static double bytes(Index n, Index entries) {
    return real_product(n, 2 * sizeof(SparseColumn<T>)) +
           real_product(entries, sizeof(T) + sizeof(Vertex));
  }

  [[nodiscard]] Vertex n() const { return static_cast<Vertex>(columns_.size()); }
  [[nodiscard]] Index entries() const;

  /// Returns n, or else the first column whose pivot fails. Then, and after an exception, the
  /// factor is as it was.
  Vertex modify(ContextState& context, const Modification<T>& change, bool ldl);

  /// As `Engine::solve`, on the host.
  void solve(BasicMatrix<T> b, const Sweeps& sweeps) const;

  [[nodiscard]] std::vector<Real<T>> pivots() const;

  /// L, or else L sqrt(D).
  [[nodiscard]] CholeskyFactor<T> exported(bool ldl) const;

 private:
  void sweep(std::vector<T>& y, const Sweeps& sweeps) const;

  std::vector<Vertex> order_;
  std::vector<Vertex> place_;  ///< of each unknown in `order_`
  std::vector<SparseColumn<T>> columns_;
};

}  // namespace yoke::cholesky

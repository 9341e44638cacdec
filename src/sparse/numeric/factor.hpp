#pragma once

#include <memory>
#include <span>

#include "device/context_state.hpp"
#include "sparse/numeric/condition.hpp"
#include "sparse/numeric/sweeps.hpp"
#include "yoke/cholesky.hpp"

namespace yoke::sparse {

/// P M P' = L D L' = C S C', however it is stored. Arrays of n numbers are in the order of
/// elimination.
template <class T>
class Factor {
 public:
  explicit Factor(ContextState& context) : context_(context) {}
  virtual ~Factor() = default;

  [[nodiscard]] ContextState& context() const { return context_; }
  [[nodiscard]] int threads() const { return context_.host().info().units; }
  [[nodiscard]] Vertex n() const { return static_cast<Vertex>(order().size()); }

  /// Unknown `order()[k]` is eliminated kth.
  [[nodiscard]] virtual std::span<const Vertex> order() const = 0;
  [[nodiscard]] virtual const device::DeviceInfo& device() const = 0;

  /// `b` is on the host or on the factor's own device. Records the work in the ledger.
  virtual void solve(MatrixView<T> b, Memory memory, const Sweeps& sweeps) = 0;

  virtual Array<Real<T>> pivots() = 0;

  /// As `Cholesky`'s. The values are those of the unit L if `ldl`, and otherwise of C.
  virtual std::shared_ptr<const CholeskySupernodes> supernodes() = 0;
  virtual void export_values(T* values, FactorLayout layout, bool ldl) = 0;

  /// The full solve, on the host.
  Solve<T> inverse() {
    return [this](MatrixView<T> b) {
      solve(b, Memory::host, {true, true, Scaling::sign, true, true});
    };
  }

 protected:
  Factor(const Factor&) = default;

  /// Runs `work`, which solves on `device()` with a factor of `entries` entries, and records it in
  /// the ledger.
  void enter_substitution(Index entries, Index columns, const Sweeps& sweeps,
                          const std::function<void()>& work) const;

 private:
  ContextState& context_;
};

/// Where each supernode's values start in that layout, and then their number.
std::vector<Index> value_starts(const CholeskySupernodes& supernodes, FactorLayout layout);

/// Where column j of a supernode with `height` rows starts, from the start of the supernode.
constexpr Index column_start(Index j, Index height, FactorLayout layout) {
  return j * height - (layout == FactorLayout::columns ? j * (j - 1) / 2 : 0);
}

/// Calls `visit(j, rows, values)` for each column of the unit L if `ldl`, and otherwise of C. The
/// arrays point into a copy on the host.
template <class T>
using ColumnVisitor = std::function<void(Vertex, std::span<const Vertex>, const T*)>;
template <class T>
void for_each_column(Factor<T>& factor, bool ldl, const ColumnVisitor<T>& visit);

/// The diagonal of C S C' is `positive - negative`, by the signs of S. Their sum is the size of the
/// terms that made each row, to which its rounding errors are in proportion.
struct RowSums {
  /// A row's negative part counts as rounding error up to this fraction of its sum. The last normal
  /// equations of an interior-point method amplify rounding errors this much.
  static constexpr double negligible = 1e-3;

  Array<double> positive;
  Array<double> negative;

  /// Whether the matrix is positive semidefinite up to rounding.
  [[nodiscard]] bool is_semidefinite() const;
};

template <class T>
RowSums row_sums(Factor<T>& factor);

}  // namespace yoke::sparse

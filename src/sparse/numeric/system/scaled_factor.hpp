#pragma once

#include "sparse/numeric/supernodal.hpp"
#include "sparse/numeric/system/pivot_plan.hpp"
#include "sparse/numeric/system/stored_matrix.hpp"

namespace yoke::sparse {

/// An array on the host and, if the matrix is on a GPU, there too.
template <class Items>
class Replicated {
 public:
  using Item = Items::value_type;

  void assign(ContextState& context, device::Device* gpu, Items items) {
    items_ = std::move(items);
    if (gpu != nullptr) on_gpu_ = gpu::uploaded(context, *gpu, items_);
  }

  [[nodiscard]] const Items& on_host() const { return items_; }

  /// Null if it is empty.
  [[nodiscard]] const Item* in(Memory memory) const {
    if (items_.empty()) return nullptr;
    return memory == Memory::host ? items_.data() : on_gpu_->data();
  }

 private:
  Items items_;
  std::optional<device::Buffer<Item>> on_gpu_;
};

/// An engine's factor of H = Q R A C, for scalings R and C and, in LU, a permutation Q of the rows.
/// It takes the pivots that it is given, and does not judge the result.
template <class T>
class ScaledFactor {
 public:
  ScaledFactor(ContextState& context, StoredMatrix<T>& matrix, Elimination elimination);

  void set_scalings(Weights rows, Weights cols);
  [[nodiscard]] Scalings scalings() const { return {rows_.on_host(), cols_.on_host()}; }
  [[nodiscard]] const double* scaling(Memory memory, Operator op) const {
    return (op == Operator::plain ? cols_ : rows_).in(memory);
  }

  /// The ordering that `options` ask for is used unless the plan has its own.
  void analyze(PivotPlan plan, CholeskyOptions options);
  [[nodiscard]] bool is_analyzed() const { return factor_ != nullptr; }
  [[nodiscard]] const PlacedAnalysis& placed() const { return *placed_; }
  [[nodiscard]] Footprint footprint() const { return factor_->engine().footprint(); }

  /// Pivots for `analyze` that pass a threshold; see `delay_pivots`.
  PivotPlan search_pivots(double threshold);

  /// Of H + shift I.
  PivotExtremes factor(double shift = 0);

  /// Applies the inverse of A, of its transpose or of its adjoint.
  void solve(MatrixView<T> b, Operator op);
  Solves<T> solves() {
    return {[this](MatrixView<T> b) { solve(b, Operator::plain); },
            [this](MatrixView<T> b) { solve(b, Operator::adjoint); }};
  }

  /// How far a symmetric factor is from H + shift I.
  FactorError error_with_shift(double shift);

  Index negative_pivots();

  /// Of A. Its error is only that of adding up the pivots.
  LogDeterminant<T> log_determinant();

 private:
  /// Of R A C, in the order of A's.
  const T* scaled_values(Memory memory);
  void solve_scaled(MatrixView<T> b, bool adjoint);

  ContextState& context_;
  StoredMatrix<T>& matrix_;
  Elimination elimination_;
  Replicated<Weights> rows_;
  Replicated<Weights> cols_;
  Replicated<Permutation> row_of_;  ///< empty unless it is LU
  std::optional<PlacedAnalysis> placed_;
  std::unique_ptr<SupernodalFactor<T>> factor_;

  /// On the host and where the matrix is, indexed by `Memory`.
  std::array<VectorWork<T>, 2> values_;
  std::array<VectorWork<T>, 2> vectors_;
};

}  // namespace yoke::sparse

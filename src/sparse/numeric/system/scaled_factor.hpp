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
/// It takes the pivots that it is given, and does not judge the result. If the analysis is for
/// mixed precision, H and the vectors are rounded to floats after they have been scaled.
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
  void analyze(PivotPlan plan, CholeskyOptions options, SparsePrecision precision);

  /// Takes an analysis of the matrix's own pattern.
  void adopt(PlacedAnalysis placed);

  [[nodiscard]] bool is_analyzed() const { return factor_ != nullptr || rounded_ != nullptr; }
  [[nodiscard]] Elimination elimination() const { return elimination_; }
  [[nodiscard]] const PlacedAnalysis& placed() const { return *placed_; }

  /// Of the analysis, with the engine's memory.
  [[nodiscard]] CholeskyAnalysis summary() const;

  /// Pivots for `analyze` that pass a threshold; see `delay_pivots`.
  PivotPlan search_pivots(double threshold);

  /// Of H + shift I.
  PivotScreen factor(double shift = 0);

  /// For Cholesky: a later pivot is suspect if its ratio to its diagonal entry has shrunk by more
  /// than `decline`.
  void limit_pivots(double decline);

  /// Applies the inverse of A, of its transpose or of its adjoint.
  void solve(MatrixView<T> b, Operator op);
  Solves<T> solves() {
    return {[this](MatrixView<T> b) { solve(b, Operator::plain); },
            [this](MatrixView<T> b) { solve(b, Operator::adjoint); }};
  }

  /// How far a symmetric factor is from H + shift I.
  FactorError error_with_shift(double shift);

  Index negative_pivots();

  /// Of A, in full precision. Its error is only that of adding up the pivots.
  LogDeterminant<T> log_determinant();

 private:
  /// The factor in mixed precision, and room for its arguments.
  struct Rounded {
    SupernodalFactor<float> factor;
    VectorWork<float> values;
    std::array<VectorWork<float>, 2> vectors;
    std::array<VectorWork<double>, 2> largest;
  };

  template <class Visit>
  auto with_factor(Visit visit) const {
    return rounded_ ? visit(rounded_->factor) : visit(*factor_);
  }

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
  std::unique_ptr<Rounded> rounded_;  ///< in its place

  /// On the host and where the matrix is, indexed by `Memory`.
  std::array<VectorWork<T>, 2> values_;
  std::array<VectorWork<T>, 2> vectors_;
};

}  // namespace yoke::sparse

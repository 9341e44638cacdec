#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cholesky/analysis.hpp"
#include "cholesky/engine.hpp"

namespace yoke::cholesky {

template <class T>
class SimplicialFactor;

/// What stands behind `yoke::Cholesky`, whose contracts it has: it checks the caller's arguments,
/// and turns each call into the terms of an engine or, after an update, of the factor on the host.
template <class T>
class Solver {
 public:
  Solver(ContextState& context, const SparseView<T>& a, const CholeskyOptions& options = {});
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  [[nodiscard]] const CholeskyAnalysis& analysis() const { return summary_; }
  [[nodiscard]] const Symbolic& symbolic() const { return analysis_->symbolic(); }

  /// The order of elimination as the caller sees it: the plan's, unless another is kept.
  [[nodiscard]] std::span<const Vertex> order() const;

  void factor(const SparseView<T>& a, double shift = 0);
  void set_ldl(bool ldl);
  std::unique_ptr<Solver> clone();

  /// To the factor of M + sign W W'.
  void modify(const SparseView<T>& w, double sign);

  void solve(MatrixView<T> b, CholeskySystem system = CholeskySystem::full);
  Accuracy solve_refined(const SparseView<T>& a, MatrixView<T> b);
  Condition estimate_condition(const SparseView<T>& a);
  std::vector<double> pivots();
  double log_determinant();
  CholeskyFactor<T> export_factor();

 private:
  /// Shares the analysis of `original`, and has no factor.
  explicit Solver(const Solver* original);

  /// One that computes the form `ldl_`. A new one has no factor.
  void prepare_engine();

  void require_factor() const;
  [[noreturn]] void reject_pivot(std::string_view cause, Vertex unknown) const;
  void admit(const void* array, Memory memory);
  void admit_matrix(const SparseView<T>& a);
  BasicMatrix<T> admit_right_hand_side(MatrixView<T> b);

  // Copies on the host, where the caller's arrays are not there already.
  Pattern host_pattern(const SparseView<T>& a);
  const T* host_values(const SparseView<T>& a, Index entries, std::vector<T>& storage);
  template <class Work>
  void on_host(BasicMatrix<T> b, Memory memory, Work work);
  void transfer(const device::Copy& copy);

  /// Calls `use` with the matrix M that `a` stands for, on the host.
  template <class Use>
  auto with_matrix(const SparseView<T>& a, Use use);

  /// The present factor, as a copy that can be updated.
  std::unique_ptr<SimplicialFactor<T>> simplicial_copy();

  void run_solve(BasicMatrix<T> b, Memory memory, CholeskySystem system);
  void solve_in_kept_order(BasicMatrix<T> b, Sweeps sweeps);

  ContextState& context_;
  std::shared_ptr<const Analysis> analysis_;
  CholeskyAnalysis summary_;
  std::vector<Vertex> kept_order_;  ///< the caller's own, if it is to be kept and is not the plan's
  bool ldl_;
  std::unique_ptr<Engine<T>> engine_;
  bool engine_ldl_ = false;
  std::unique_ptr<SimplicialFactor<T>> simplicial_;  ///< if there is one, the engine's is stale
  bool has_factor_ = false;
  double shift_ = 0;
};

}  // namespace yoke::cholesky

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dense/operand.hpp"
#include "dense/verification.hpp"
#include "yoke/lu_options.hpp"
#include "yoke/solution.hpp"

namespace yoke::lu {

/// What stands behind `DenseSolver`, whose contracts it has.
template <class T>
class Solver {
 public:
  Solver(ContextState& context, ConstView<T> a, const LuOptions& options = {});

  void refactor(ConstView<T> a);
  Accuracy solve(MatrixView<T> b, Operator op);
  LogDeterminant<T> log_determinant();

 private:
  /// The arrays on the device.
  struct Storage {
    WorkMatrix<T> matrix;
    WorkMatrix<T> triangles;
    device::Buffer<double> vectors;  ///< the origins of P, those of P', and R
  };

  device::Device& enter();
  void factor(const Operand<T>& a, Layout layout);
  void require_factors() const;
  Accuracy refine(Operator op, MatrixView<T> b, MatrixView<T> x, MatrixView<T> scratch,
                  device::StepLog& steps);

  std::shared_ptr<ContextState> context_;
  Index n_;
  LuOptions options_;
  device::Device* device_ = nullptr;
  std::string reason_;  ///< for that device
  std::optional<Storage> storage_;
  std::optional<Verification<T>> verification_;
  bool has_factors_ = false;
  MatrixView<T> matrix_;  ///< A, in the layout that it came in
  MatrixSizes sizes_;     ///< of A
  std::vector<Index> pivots_;
  std::vector<double> weights_;  ///< R, in P R A = L U; empty for the identity
};

}  // namespace yoke::lu

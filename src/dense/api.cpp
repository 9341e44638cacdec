#include "dense/dense.hpp"
#include "dense/solver.hpp"
#include "yoke/dense_solver.hpp"
#include "yoke/lu.hpp"

namespace yoke {

template <class T>
std::vector<std::int64_t> lu_factor(Context& context, MatrixView<T> a, const LuOptions& options) {
  return lu::factor(context.state(), a, options);
}

template <class T>
void lu_solve(Context& context, ConstView<T> factors, std::span<const std::int64_t> pivots,
              MatrixView<T> b, Operator op) {
  lu::solve(context.state(), factors, pivots, b, op);
}

std::vector<std::int64_t> lu_factor(Context& context, MatrixView<double> a,
                                    const LuOptions& options) {
  return lu_factor<double>(context, a, options);
}

void lu_solve(Context& context, MatrixView<const double> factors,
              std::span<const std::int64_t> pivots, MatrixView<double> b, Operator op) {
  lu_solve<double>(context, factors, pivots, b, op);
}

template <class T>
DenseSolver<T>::DenseSolver(Context& context, MatrixView<const T> a, const LuOptions& options)
    : solver_(std::make_unique<lu::Solver<T>>(context.state(), a, options)) {}

template <class T>
DenseSolver<T>::~DenseSolver() = default;

template <class T>
DenseSolver<T>::DenseSolver(DenseSolver&&) noexcept = default;

template <class T>
DenseSolver<T>& DenseSolver<T>::operator=(DenseSolver&&) noexcept = default;

template <class T>
void DenseSolver<T>::refactor(MatrixView<const T> a) {
  solver_->refactor(a);
}

template <class T>
Accuracy DenseSolver<T>::solve(MatrixView<T> b, Operator op) {
  return solver_->solve(b, op);
}

template <class T>
LogDeterminant<T> DenseSolver<T>::log_determinant() {
  return solver_->log_determinant();
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                                    \
  template std::vector<std::int64_t> lu_factor(Context&, MatrixView<T>, const LuOptions&);     \
  template void lu_solve(Context&, ConstView<T>, std::span<const std::int64_t>, MatrixView<T>, \
                         Operator);                                                            \
  template class DenseSolver<T>;
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke

#include "sparse/numeric/solver.hpp"
#include "yoke/cholesky.hpp"

namespace yoke {

template <class T>
Cholesky<T>::Cholesky(Context& context, const SparseView<T>& a, const CholeskyOptions& options)
    : context_(context.state().shared_from_this()),
      solver_(std::make_unique<sparse::Solver<T>>(*context_, a, options)) {}

template <class T>
Cholesky<T>::Cholesky(std::shared_ptr<ContextState> context,
                      std::unique_ptr<sparse::Solver<T>> solver)
    : context_(std::move(context)), solver_(std::move(solver)) {}

template <class T>
Cholesky<T>::~Cholesky() = default;

template <class T>
Cholesky<T>::Cholesky(Cholesky&&) noexcept = default;

template <class T>
Cholesky<T>& Cholesky<T>::operator=(Cholesky&& other) noexcept {
  solver_ = std::move(other.solver_);  // the old solver must go before its context does
  context_ = std::move(other.context_);
  return *this;
}

template <class T>
const CholeskyAnalysis& Cholesky<T>::analysis() const {
  return solver_->analysis();
}

template <class T>
std::vector<std::int64_t> Cholesky<T>::permutation() const {
  const auto order = solver_->order();
  return {order.begin(), order.end()};
}

template <class T>
void Cholesky<T>::factor(const SparseView<T>& a, double shift) {
  solver_->factor(a, shift);
}

template <class T>
void Cholesky<T>::set_ldl(bool ldl) {
  solver_->set_ldl(ldl);
}

template <class T>
Cholesky<T> Cholesky<T>::clone() {
  return {context_, solver_->clone()};
}

template <class T>
void Cholesky<T>::update(const SparseView<T>& w) {
  solver_->modify(w, 1);
}

template <class T>
void Cholesky<T>::downdate(const SparseView<T>& w) {
  solver_->modify(w, -1);
}

template <class T>
void Cholesky<T>::solve(MatrixView<T> b, CholeskySystem system) {
  solver_->solve(b, system);
}

template <class T>
Accuracy Cholesky<T>::solve_refined(const SparseView<T>& a, MatrixView<T> b) {
  return solver_->solve_refined(a, b);
}

template <class T>
Condition Cholesky<T>::estimate_condition(const SparseView<T>& a) {
  return solver_->estimate_condition(a);
}

template <class T>
std::vector<double> Cholesky<T>::pivots() {
  return solver_->pivots();
}

template <class T>
double Cholesky<T>::log_determinant() {
  return solver_->log_determinant();
}

template <class T>
CholeskyFactor<T> Cholesky<T>::export_factor() {
  return solver_->export_factor();
}

template <class T>
std::shared_ptr<const CholeskySupernodes> Cholesky<T>::supernodes() {
  return solver_->supernodes();
}

template <class T>
void Cholesky<T>::export_values(std::span<T> values, FactorLayout layout) {
  solver_->export_values(values, layout);
}

template class Cholesky<double>;
template class Cholesky<float>;
template class Cholesky<Complex>;

}  // namespace yoke

#include "sparse/numeric/system/null_space.hpp"

#include <algorithm>

#include "core/norms.hpp"
#include "sparse/numeric/cpu/dense.hpp"

namespace yoke::sparse {
namespace {

/// x -= Q Q' x
template <class T>
void subtract_projection(MatrixView<T> q, MatrixView<T> x, int threads) {
  if (q.empty()) return;
  Array<T> storage(q.cols * x.cols);
  const MatrixView<T> parts{storage.data(), q.cols, x.cols, q.cols};
  dense::apply<T>(1, q, true, x, 0, parts, threads);
  dense::apply<T>(-1, q, false, parts, 1, x, threads);
}

/// Returns its length before that, or 0 if it has no direction. It then stays as it is.
template <class T>
double normalize(std::span<T> x) {
  const double largest = infinity_norm(x);
  if (!(largest > 0 && std::isfinite(largest))) return 0;
  double squares = 0;
  for (const T entry : x) squares += std::norm(Wide<T>{entry} / largest);
  for (T& entry : x) entry = static_cast<T>(Wide<T>{entry} / largest / std::sqrt(squares));
  return largest * std::sqrt(squares);
}

template <class T>
void fill_with_probe(std::span<T> x, Index which) {
  for (Index i = 0; i < std::ssize(x); ++i)
    x[i] = static_cast<Real<T>>(probe_entry(which * std::ssize(x) + i));
}

/// Gram-Schmidt, repeated for as long as it cancels. A column that vanishes is drawn anew.
template <class T>
void orthonormalize(MatrixView<T> x, int threads) {
  for (Index j = 0; j < x.cols; ++j) {
    const std::span<T> column(x.at(0, j), x.rows);
    double length = normalize(column);
    Index draws = 0;
    do {
      if (length == 0) {
        fill_with_probe(column, j + ++draws * x.cols);
        normalize(column);
      }
      subtract_projection(x.col_block({0, j}), x.col_block({j, j + 1}), threads);
      length = normalize(column);
    } while (length < 0.7);
  }
}

template <class T>
void scale_rows(MatrixView<T> x, const Weights& weights, bool divides) {
  for (Index j = 0; j < x.cols; ++j) {
    for (Index i = 0; i < x.rows; ++i)
      x(i, j) = scalar::weighted(x(i, j), divides ? 1 / weights[i] : weights[i]);
  }
}

/// to = an orthonormal basis of inverse(R M C) from
template <class T>
void iterate(const Solve<T>& solve, const Scalings& scalings, const Array<T>& from,
             MatrixView<T> to, int threads) {
  std::ranges::copy(from, to.data);
  scale_rows(to, scalings.rows, true);
  solve(to);
  scale_rows(to, scalings.cols, true);
  orthonormalize(to, threads);
}

/// How many of the first columns, of unit length, R M C takes to zero.
template <class T>
Index count_null_vectors(const SystemMatrix<T>& matrix, const Scalings& scalings, MatrixView<T> x) {
  Array<Wide<T>> unscaled(x.rows);
  for (Index j = 0; j < x.cols; ++j) {
    for (Index i = 0; i < x.rows; ++i) unscaled[i] = Wide<T>{x(i, j)} * scalings.cols[i];
    const Array<Wide<T>> image = matrix.times(unscaled.data());
    double squares = 0;
    for (Index i = 0; i < x.rows; ++i) squares += std::norm(image[i] * scalings.rows[i]);
    if (!(std::sqrt(squares) <= null_tolerance<T>)) return j;
  }
  return x.cols;
}

}  // namespace

/// The columns converge to singular vectors, the least first. The subspace is doubled until it
/// holds one that is not null.
template <class T>
NullSpace<T>::NullSpace(ContextState& context, const SystemMatrix<T>& matrix,
                        const Solves<T>& solves, const Scalings& scalings, Index max_nullity)
    : n_(matrix.n()), threads_(matrix.threads) {
  constexpr Index first_width = 8;
  constexpr int iterations = 2;
  max_nullity = std::min(max_nullity, n_);
  for (Index width = 0; nullity_ == width && width < max_nullity;) {
    const Index known =
        std::exchange(width, std::min(std::max(2 * width, first_width), max_nullity));
    context.require_host_memory(real_product(4, n_, width, sizeof(T)), "the null space");
    right_.resize(n_ * width);
    left_.resize(n_ * width);
    const MatrixView<T> right{right_.data(), n_, width, n_};
    for (Index j = known; j < width; ++j) fill_with_probe<T>({right.at(0, j), right.at(n_, j)}, j);
    for (int step = 0; step < iterations; ++step) {
      iterate<T>(solves.adjoint, {scalings.cols, scalings.rows}, right_,
                 {left_.data(), n_, width, n_}, threads_);
      iterate<T>(solves.plain, scalings, left_, right, threads_);
    }
    nullity_ = count_null_vectors(matrix, scalings, right);
  }

  const auto size = [](T entry) { return scalar::abs(entry); };
  dependent_row_ = static_cast<Vertex>(
      std::ranges::max_element(left_.begin(), left_.begin() + n_, {}, size) - left_.begin());
  for (const bool of_adjoint : {false, true}) {
    scale_rows(basis(of_adjoint), of_adjoint ? scalings.rows : scalings.cols, false);
    orthonormalize(basis(of_adjoint), threads_);
  }
}

template <class T>
void NullSpace<T>::project_out(bool of_adjoint, MatrixView<T> x) {
  subtract_projection(basis(of_adjoint), x, threads_);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template class NullSpace<T>;
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse

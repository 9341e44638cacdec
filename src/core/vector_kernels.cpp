#include "core/vector_kernels.hpp"

// These come first, so that no instruction set is in force for them.
#include <algorithm>

#include "core/prefetch.hpp"
#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/vector_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include "core/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::blas::HWY_NAMESPACE {
namespace {

template <class T>
class MatrixVector {
 public:
  MatrixVector(Real<T> alpha, const Product<T>& product, Real<T> beta, const MatrixView<T>& y)
      : alpha_(alpha), product_(product), beta_(beta), y_(y) {}

  void run() { product_.a.by_rows() ? take_dot_products() : add_columns(); }

 private:
  using Vector = Lanes<T>;

  /// Lines of A that are read at once. One core needs several streams to draw its bandwidth.
  static constexpr int streams = is_complex_v<T> ? 4 : 8;

  /// A vector of this length stays in the first cache.
  static constexpr Index chunk = 16384 / sizeof(T);

  /// conj(A) x is the conjugate of A conj(x), so only x and the sums are ever conjugated.
  [[nodiscard]] HWY_INLINE T factor(Index k) const {
    const T x = product_.b(k, 0);
    const T entry = product_.conjugates_a != product_.conjugates_b ? conjugate(x) : x;
    return product_.signs != nullptr && std::signbit(product_.signs[k]) ? -entry : entry;
  }

  HWY_INLINE void add_to_result(Range rows, const T* sums, bool is_first) const {
    T* const y = y_.at(rows.begin, 0);
    const Index step = y_.by_rows() ? y_.stride : 1;
    const bool overwrites = is_first && beta_ == 0;
    const bool conjugates = product_.conjugates_a;
    const Real<T> alpha = alpha_;
    for (Index i = 0; i < rows.size(); ++i) {
      const T term = alpha * (conjugates ? conjugate(sums[i]) : sums[i]);
      y[i * step] = overwrites ? term : y[i * step] + term;
    }
  }

  /// Calls `visit<Count>(first)` for groups of lines that cover `lines`.
  template <int Count = streams, class Visit>
  static HWY_INLINE void for_each_group(Range lines, Visit visit) {
    for (; lines.size() >= Count; lines.begin += Count)
      visit(std::integral_constant<int, Count>(), lines.begin);
    if constexpr (Count > 1) for_each_group<Count / 2>(lines, visit);
  }

  /// The hardware's prefetcher starts too late for short lines.
  template <int Count>
  static HWY_INLINE void prefetch_next_group(const T* a, Index stride) {
    for (int k = 0; k < Count; ++k) prefetch_entries(a + (Count + k) * stride, Vector::count);
  }

  template <class V, int Count>
  static HWY_INLINE void add_lines(const T* a, Index stride, const T (&x)[Count], T* sums) {
    if (V::count > 1) prefetch_next_group<Count>(a, stride);
    V sum = V::load(sums);
    for (int k = 0; k < Count; ++k) sum.add_product(V::load(a + k * stride), x[k]);
    sum.store(sums);
  }

  void add_columns() {
    const ConstView<T> a = product_.a;
    const Index step = depth_step<T>(a.cols);
    T* const sums = reinterpret_cast<T*>(buffer_);
    for (Index top = 0; top < a.rows; top += chunk) {
      const Index count = std::min(chunk, a.rows - top);
      for (Index first = 0; first < a.cols; first += step) {
        std::fill_n(sums, count, T{});
        for_each_group({first, std::min(first + step, a.cols)}, [&](auto lines, Index k) HWY_ATTR {
          const T* const columns = a.data + k * a.stride + top;
          T x[lines()];
          for (int j = 0; j < lines; ++j) x[j] = factor(k + j);
          Index i = 0;
          for (; i + Vector::count <= count; i += Vector::count)
            add_lines<Vector>(columns + i, a.stride, x, sums + i);
          for (; i < count; ++i) add_lines<Lanes<T, 1>>(columns + i, a.stride, x, sums + i);
        });
        add_to_result({top, top + count}, sums, first == 0);
      }
    }
  }

  template <class V, int Count>
  static HWY_INLINE void add_dot_products(const T* a, Index stride, const T* x, Range depth,
                                          T (&totals)[Count]) {
    if (depth.empty()) return;
    V sums[Count];
    for (V& sum : sums) sum = V::zero();
    for (Index k = depth.begin; k < depth.end; k += V::count) {
      if (V::count > 1) prefetch_next_group<Count>(a + k, stride);
      const V factors = V::load(x + k);
      for (int i = 0; i < Count; ++i) sums[i].add_product(V::load(a + i * stride + k), factors);
    }
    for (int i = 0; i < Count; ++i) totals[i] += sums[i].sum();
  }

  void take_dot_products() {
    const ConstView<T> a = product_.a;
    T* const x = reinterpret_cast<T*>(buffer_);
    for (Index first = 0; first < a.cols; first += chunk) {
      const Index count = std::min(chunk, a.cols - first);
      const Index whole = round_down(count, Vector::count);
      for (Index k = 0; k < count; ++k) x[k] = factor(first + k);
      for_each_group({0, a.rows}, [&](auto lines, Index i) HWY_ATTR {
        const T* const rows = a.data + i * a.stride + first;
        T sums[lines()] = {};
        add_dot_products<Vector>(rows, a.stride, x, {0, whole}, sums);
        add_dot_products<Lanes<T, 1>>(rows, a.stride, x, {whole, count}, sums);
        add_to_result({i, i + lines}, sums, first == 0);
      });
    }
  }

  Real<T> alpha_;
  const Product<T>& product_;
  Real<T> beta_;
  const MatrixView<T>& y_;
  alignas(64) Real<T> buffer_[chunk * reals_in<T>];
};

template <class T>
void multiply_vector(Real<T> alpha, const Product<T>& product, Real<T> beta,
                     const MatrixView<T>& y) {
  MatrixVector<T>(alpha, product, beta, y).run();
}

template <class T>
Index index_of_largest(const T* x, Index count) {
  const auto magnitude = [x](Index i) HWY_ATTR {
    return is_complex_v<T> ? std::abs(std::real(x[i])) + std::abs(std::imag(x[i]))
                           : std::abs(std::real(x[i]));
  };
  // Vectors find the block that holds it, and only that is searched entry by entry.
  constexpr Index block = 128;
  Real<T> largest = 0;
  Index best = 0;
  for (Index first = 0; first < count; first += block) {
    Real<T> in_block = 0;
    const Index end = std::min(first + block, count);
#pragma omp simd reduction(max : in_block)
    for (Index i = first; i < end; ++i) {
      const Real<T> own = magnitude(i);
      in_block = own > in_block ? own : in_block;
    }
    if (in_block > largest) best = first;
    largest = std::max(largest, in_block);
  }
  while (largest > 0 && magnitude(best) != largest) ++best;
  return best;
}

template <class T>
void scale(T* x, Index count, T factor) {
  Index i = 0;
  for (; i + Lanes<T>::count <= count; i += Lanes<T>::count)
    Lanes<T>::load(x + i).times(factor).store(x + i);
  for (; i < count; ++i) Lanes<T, 1>::load(x + i).times(factor).store(x + i);
}

}  // namespace
}  // namespace yoke::blas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::blas {

template <class T>
void multiply_vector(Real<T> alpha, const Product<T>& product, Real<T> beta,
                     const MatrixView<T>& y) {
  YOKE_BEST_VERSION(multiply_vector<T>)(alpha, product, beta, y);
}

template <class T>
Index index_of_largest(const T* x, Index count) {
  return YOKE_BEST_VERSION(index_of_largest<T>)(x, count);
}

template <class T>
void scale(T* x, Index count, T factor) {
  YOKE_BEST_VERSION(scale<T>)(x, count, factor);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                                                                 \
  template void multiply_vector(Real<T>, const Product<T>&, Real<T>, const MatrixView<T>&); \
  template Index index_of_largest(const T*, Index);                                         \
  template void scale(T*, Index, T);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_BLAS_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::blas
#endif

#pragma once

#include "core/product.hpp"

namespace yoke::blas {

/// Products are summed in blocks of this many real terms, each of which is then added to C.
inline constexpr Index depth_block = 256;

template <class T>
inline constexpr Index reals_in = is_complex_v<T> ? 2 : 1;

/// The even blocks of an inner dimension are this long.
template <class T>
constexpr Index depth_step(Index depth) {
  constexpr Index longest = depth_block / reals_in<T>;
  return depth <= longest ? longest : ceil_div(depth, ceil_div(depth, longest));
}

/// `multiply` for a single column, which reads A once, in the order in which it is stored.
template <class T>
void multiply_vector(Real<T> alpha, const Product<T>& product, Real<T> beta,
                     const MatrixView<T>& y);

/// The first entry of greatest |re| + |im|, counted from 0. A NaN counts as zero.
template <class T>
Index index_of_largest(const T* x, Index count);

template <class T>
void scale(T* x, Index count, T factor);

}  // namespace yoke::blas

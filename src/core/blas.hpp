#pragma once

#include <string>

#include "core/blas_operands.hpp"

namespace yoke::blas {

/// C -= A B
template <class T>
void subtract_product(ConstView<T> a, ConstView<T> b, MatrixView<T> c);

/// B = inverse(T) B, where T is that part of `t`.
template <class T>
void solve_triangular(TriangularPart part, ConstView<T> t, MatrixView<T> b);

/// The first entry of greatest |re| + |im|, counted from 0.
template <class T>
Index index_of_largest(const T* x, Index count);

template <class T>
void scale(T* x, Index count, T factor);

struct Identity {
  std::string name;        ///< the library and its version
  std::string kernel_set;  ///< the CPU generation that it chose its kernels for; empty if unknown
};

/// The BLAS that this process has loaded, which need not be the one it was linked with.
Identity identify();

/// While any of these exists the BLAS uses one thread a call, since our own tasks fill the cores.
/// The thread count belongs to the whole process: the last guard to go restores it.
class SingleThreaded {
 public:
  SingleThreaded();
  ~SingleThreaded();
  SingleThreaded(const SingleThreaded&) = delete;
  SingleThreaded& operator=(const SingleThreaded&) = delete;
};

/// The BLAS's own thread count, or 0 if it has none.
int thread_count();
void set_thread_count(int count);

}  // namespace yoke::blas

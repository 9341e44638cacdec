#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

namespace yoke::sparse::dense {

/// The host's team for `SquareElimination`.
struct OneThread {
  template <class F>
  static void for_each_row(int n, F f) {
    for (int i = 0; i < n; ++i) f(i);
  }

  template <class F>
  static void for_each_entry(int n, F f) {
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < n; ++i) f(i, j);
    }
  }

  template <class F>
  static unsigned greatest(int n, F f) {
    unsigned key = 0;
    for (int i = 0; i < n; ++i) key = std::max(key, f(i));
    return key;
  }

  template <class S>
  static void scale_column(S* l, const S* x, S a, unsigned rows, int n) {
    for_each_row(n, [&](int i) { l[i] = (rows >> i & 1) != 0 ? x[i] * a : S{}; });
  }

  template <class Matrix, class T>
  static void subtract_row(Matrix& m, const T* __restrict l, int p, unsigned columns, int n) {
    for (columns &= ~0U >> (32 - n); columns != 0; columns &= columns - 1) {
      T* __restrict const column = m[std::countr_zero(columns)];
      const T factor = column[p];
      if (factor == T{}) continue;
      for (int i = 0; i < n; ++i) column[i] -= l[i] * factor;
    }
  }

  static void synchronize() {}
};

/// Room for a block on the stack. Unlike an array of complex numbers, it is not cleared.
template <class Contents>
struct Uninitialized {
  Contents& operator*() { return *reinterpret_cast<Contents*>(bytes); }

  alignas(64) std::byte bytes[sizeof(Contents)];
};

}  // namespace yoke::sparse::dense

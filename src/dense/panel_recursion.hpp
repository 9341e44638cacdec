#pragma once

#include <functional>

#include "dense/kernels.hpp"

namespace yoke::lu {

/// Recursive LU (Toledo), which puts most of a panel's flops into large products. The last levels
/// go strip by strip instead, since a strip's kernel does the triangular solve as it finishes.
template <class T>
class PanelRecursion {
 public:
  PanelRecursion(BasicKernels<T>& kernels, device::Queue& queue, const BasicStrip<T>& whole_panel,
                 Index strip_width, const std::function<void(const BasicStrip<T>&)>& leaf)
      : kernels_(kernels),
        queue_(queue),
        whole_(whole_panel),
        leaf_(leaf),
        strip_width_(strip_width) {}

  void factor(Range columns) const {
    if (columns.size() <= strip_width_) return factor_strip(columns, columns.end);

    const MatrixView<T>& a = whole_.panel;
    const Index group = 4 * strip_width_;
    const bool by_strips = columns.size() <= group;
    const Index middle =
        columns.begin + (by_strips ? strip_width_ : round_up(columns.size() / 2, group));
    const Range left{columns.begin, middle};
    const Range right{middle, columns.end};
    const Range below{middle, a.rows};

    // [A11; A21] = P [L11; L21] U11, and U12 = inverse(L11) A12
    if (by_strips) {
      factor_strip(left, right.end);
    } else {
      factor(left);
      kernels_.solve_triangular(queue_, Triangle::unit_lower, a.block(left, left),
                                a.block(left, right));
    }
    // A22 -= L21 U12
    kernels_.subtract_product(queue_, a.block(below, left), a.block(left, right),
                              a.block(below, right));
    factor(right);
  }

 private:
  void factor_strip(Range columns, Index solve_end) const {
    BasicStrip<T> strip = whole_;
    strip.columns = columns;
    strip.solve_end = solve_end;
    leaf_(strip);
  }

  BasicKernels<T>& kernels_;
  device::Queue& queue_;
  BasicStrip<T> whole_;
  const std::function<void(const BasicStrip<T>&)>& leaf_;
  Index strip_width_;
};

}  // namespace yoke::lu

#include "dense/panel.hpp"

namespace yoke::lu {
namespace {

/// Recursive LU (Toledo), which puts most of a panel's flops into large products. The last levels
/// go strip by strip instead, since a strip's kernel does the triangular solve as it finishes.
class Recursion {
 public:
  Recursion(Kernels& kernels, device::Queue& queue, const Strip& whole_panel,
            const std::function<void(const Strip&)>& leaf)
      : kernels_(kernels),
        queue_(queue),
        whole_(whole_panel),
        leaf_(leaf),
        strip_width_(kernels.strip_width(whole_panel.panel.rows)) {}

  void factor(Range columns) const {
    if (columns.size() <= strip_width_) return factor_strip(columns, columns.end);

    const Matrix& a = whole_.panel;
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
    Strip strip = whole_;
    strip.columns = columns;
    strip.solve_end = solve_end;
    leaf_(strip);
  }

  Kernels& kernels_;
  device::Queue& queue_;
  Strip whole_;
  const std::function<void(const Strip&)>& leaf_;
  Index strip_width_;
};

}  // namespace

void Panel::factor(Kernels& kernels, device::Queue& queue, ConstMatrix source, int* pivots) const {
  kernels.number_rows(queue, origins(), labelled_.rows);
  kernels.copy(queue, source, entries());
  eliminate(kernels, queue, pivots + columns_.begin,
            [&](const Strip& strip) { kernels.factor_strip(queue, strip); });
}

void Panel::eliminate(Kernels& kernels, device::Queue& queue, int* pivots,
                      const std::function<void(const Strip&)>& factor_strip) const {
  const Strip whole{.panel = labelled_, .pivots = pivots, .first_row = columns_.begin};
  Recursion(kernels, queue, whole, factor_strip).factor({0, width()});
}

}  // namespace yoke::lu

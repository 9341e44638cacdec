#include "dense/panel.hpp"

#include "dense/panel_recursion.hpp"

namespace yoke::lu {
void Panel::factor(Kernels& kernels, device::Queue& queue, ConstMatrix source, int* pivots) const {
  kernels.number_rows(queue, origins(), labelled_.rows);
  kernels.copy(queue, source, entries());
  eliminate(kernels, queue, pivots + columns_.begin,
            [&](const Strip& strip) { kernels.factor_strip(queue, strip); });
}

void Panel::eliminate(Kernels& kernels, device::Queue& queue, int* pivots,
                      const std::function<void(const Strip&)>& factor_strip) const {
  const Strip whole{.panel = labelled_, .pivots = pivots, .first_row = columns_.begin};
  PanelRecursion<double>(kernels, queue, whole, factor_strip).factor({0, width()});
}

}  // namespace yoke::lu

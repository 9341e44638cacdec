#include "dense/panel.hpp"

#include "dense/panel_recursion.hpp"

namespace yoke::lu {

template <class T>
void Panel<T>::factor(BasicKernels<T>& kernels, device::Queue& queue, ConstView<T> source,
                      int* pivots) const  // NOLINT(readability-non-const-parameter)
  requires is_pivoted<T>
{
  kernels.number_rows(queue, origins(), labelled_.rows);
  kernels.copy(queue, source, entries());
  const Strip whole{
      .panel = labelled_, .pivots = pivots + columns_.begin, .first_row = columns_.begin};
  const std::function leaf = [&](const Strip& strip) { kernels.factor_strip(queue, strip); };
  PanelRecursion<T>(kernels, queue, whole, kernels.strip_width(labelled_.rows), leaf)
      .factor({0, width()});
}

template class Panel<double>;

}  // namespace yoke::lu

#include "dense/panel_factorizer.hpp"

#include <numeric>
#include <utility>

namespace yoke::lu {

template <class T>
PanelFactorizer<T>::PanelFactorizer(const Job& job, device::Device& device, device::StepLog& steps,
                                    std::shared_ptr<PanelMethod<T>> method)
    : job_(job),
      device_(device),
      steps_(steps),
      method_(std::move(method)),
      pivots_(device, job.problem.n) {
  if constexpr (is_pivoted<T>) {
    if (!method_) method_ = pivoted_panel_method(job.grid);
  }
  const bool passes_through_host =
      job.grid.all.size() > 1 && !job.grid.all.between_devices().carries_device_memory();
  while (std::ssize(buffers_) < job.extent.panel_buffer_count()) {
    buffers_.emplace_back(job.context, device, job.extent.panel_size, passes_through_host);
  }
}

template <class T>
double PanelFactorizer<T>::bytes(const Extent& extent, Index n) {
  return real_product(extent.panel_buffer_count(), extent.panel_size, sizeof(T)) +
         real_product(n, sizeof(int));
}

template <class T>
FactoredPanel<T> PanelFactorizer<T>::factor(const LocalMatrix<T>& a, Range columns, int buffer) {
  const comm::MessageBuffer<T>& message = buffers_[buffer];
  const Range below = job_.rows.local(Range{columns.end, job_.problem.n});
  const Panel<T> panel(columns, columns.size() + below.size(), message.on_device());
  std::vector<int> pivots(job_.extent.exchanges_rows ? columns.size() : 0);
  std::iota(pivots.begin(), pivots.end(), static_cast<int>(columns.begin));  // no interchanges
  if (job_.columns.owns(columns.begin)) {
    method_->factor({job_, device_, steps_, a.columns(job_.columns.local(columns)), panel,
                     pivots_.data(), pivots});
  }

  constexpr const char* name = "panel broadcast";
  const comm::Group& own_row = job_.grid.own_row;
  const int owner = job_.columns.owner(columns.begin);
  if (is_pivoted<T> && job_.extent.exchanges_rows) {
    job_.pass_messages(name, own_row, [&] { own_row.broadcast(std::span(pivots), owner); });
  }
  job_.broadcast(device_, own_row, name, message, {0, panel.size()}, owner);
  return {panel, buffer, std::move(pivots)};
}

template class PanelFactorizer<float>;
template class PanelFactorizer<double>;

}  // namespace yoke::lu

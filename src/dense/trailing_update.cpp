#include "dense/trailing_update.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "dense/emulation/update.hpp"

namespace yoke::lu {

using device::EventPtr;
using device::Priority;
using device::Queue;

namespace {

template <class T>
std::shared_ptr<UpdateMethod<T>> or_default(std::shared_ptr<UpdateMethod<T>> method, const Job& job,
                                            device::Device& device) {
  if constexpr (std::is_same_v<T, double>) {
    if (!method && job.tuning.emulation.moduli > 0) {
      return std::make_shared<EmulatedUpdate>(job, device);
    }
  }
  return method;
}

}  // namespace

template <class T>
TrailingUpdate<T>::TrailingUpdate(const Job& job, device::Device& device, device::StepLog& steps,
                                  std::shared_ptr<UpdateMethod<T>> method)
    : job_(job),
      kernels_(kernels_for<T>(device)),
      high_(device.queue(Priority::high)),
      medium_(device.queue(Priority::medium)),
      low_(device.queue(Priority::low)),
      updater_(job, device, steps, or_default(std::move(method), job, device)),
      buffer_readers_(job.extent.panel_buffer_count()) {
  if (job.extent.host_column_count > 0) out_of_core_.emplace(job, device);
  if (!device.info().is_host() && job.tuning.cpu_update_share > 0) cpu_.emplace(job, device);
}

template <class T>
double TrailingUpdate<T>::bytes(const Extent& extent, const Emulation& emulation) {
  return Updater<T>::bytes(extent) +
         (emulation.moduli > 0 ? EmulatedUpdate::bytes(extent, emulation) : 0) +
         (extent.host_column_count > 0 ? OutOfCorePipeline<T>::bytes(extent) : 0);
}

template <class T>
double TrailingUpdate<T>::host_bytes(const Extent& extent, double cpu_share) {
  return cpu_share > 0 ? CpuShare<T>::host_bytes(extent, cpu_share) : 0;
}

template <class T>
void TrailingUpdate<T>::begin(const LocalMatrix<T>& a, Range ahead) {
  a_ = a;
  deferred_.reset();
  if (cpu_) cpu_->begin(a, ahead, high_);
}

template <class T>
void TrailingUpdate<T>::await_readers(int buffer) {
  for (const EventPtr& reader : std::exchange(buffer_readers_[buffer], {})) high_.wait(*reader);
}

template <class T>
Range TrailingUpdate<T>::begin_step(const Panel<T>& panel) {
  earlier_updates_ = std::exchange(updates_, {});
  if (!cpu_) return a_.resident_columns();
  const Range returned = cpu_->hand_over(medium_);
  if (!returned.empty()) earlier_updates_.push_back({returned, medium_.record()});
  cpu_->fetch(panel, high_);
  return {a_.resident_columns().begin, cpu_->first_resident()};
}

template <class T>
void TrailingUpdate<T>::update_look_ahead(const Panel<T>& panel, Range ahead) {
  update(panel, ahead, high_, high_);
  // The next panel is read from the matrix, so wait until out-of-core columns are back on the host.
  if (out_of_core_) {
    for (const PendingUpdate& batch : updates_) high_.wait(*batch.done);
  }
}

template <class T>
void TrailingUpdate<T>::end_step(const FactoredPanel<T>& current, Range ahead, Range next_ahead) {
  update_host_columns(current, {ahead.end, cpu_ ? cpu_->first_on_host() : a_.host_columns().end});
  store_panel(current.panel);
  buffer_readers_[current.buffer] = {medium_.record(), low_.record()};
  if (cpu_) cpu_->update(current.panel, current.pivots, next_ahead);
}

template <class T>
void TrailingUpdate<T>::finish() {
  if (cpu_) cpu_->hand_over_all(medium_);
  if (out_of_core_) out_of_core_->finish();
}

/// Applies the panel to local columns that are all on the host, or all resident.
template <class T>
void TrailingUpdate<T>::update(const Panel<T>& panel, Range columns, Queue& prepare,
                               Queue& multiply) {
  if (columns.empty()) return;
  if (!out_of_core_ || columns.begin >= job_.extent.host_column_count) {
    await_updates(columns, prepare);
    updates_.push_back(
        {columns, updater_.update(panel, a_.columns(columns), columns, prepare, multiply)});
    return;
  }
  const Index width = OutOfCorePipeline<T>::batch_columns(job_.extent);
  for (Range batch{0, columns.begin}; batch.end < columns.end;) {
    const bool is_behind = deferred_ && batch.end < deferred_->columns.end;
    const Panel<T>& oldest = is_behind ? deferred_->panel : panel;
    const Index top = job_.rows.local(oldest.columns().begin);
    batch = {batch.end, std::min(batch.end + width, columns.end)};
    if (is_behind) batch.end = std::min(batch.end, deferred_->columns.end);
    await_updates(batch, out_of_core_->inbound());
    const auto apply = [&](MatrixView<T> copy) {
      if (is_behind) updater_.update(oldest, copy, batch, multiply, multiply);
      updater_.update(panel, copy, batch, multiply, multiply);
    };
    updates_.push_back(
        {batch, out_of_core_->take_through(a_.columns(batch), top, multiply, apply)});
  }
}

template <class T>
void TrailingUpdate<T>::update_host_columns(const FactoredPanel<T>& current, Range columns) {
  const bool is_last = current.panel.columns().end == job_.problem.n;
  if (!deferred_ && !is_last && job_.extent.defers_host_columns() && !columns.empty()) {
    deferred_ = {current.panel, current.buffer, columns};
    std::ranges::copy_if(earlier_updates_, std::back_inserter(updates_),
                         [&](const PendingUpdate& last) { return last.columns.overlaps(columns); });
    return;
  }
  update(current.panel, columns, medium_, medium_);
  if (deferred_) buffer_readers_[deferred_->buffer].push_back(medium_.record());
  deferred_.reset();
}

template <class T>
void TrailingUpdate<T>::await_updates(Range columns, Queue& queue) const {
  for (const PendingUpdate& earlier : earlier_updates_) {
    if (earlier.columns.overlaps(columns)) queue.wait(*earlier.done);
  }
}

/// Kernels access host columns directly over the bus, which is fast enough for a single pass.
template <class T>
void TrailingUpdate<T>::store_panel(const Panel<T>& panel) {
  const Range top = job_.rows.local(panel.columns());
  const Range columns = job_.columns.local(panel.columns());
  if (!columns.empty()) {
    const Range kept{top.begin, job_.problem.carries_rhs ? top.end : a_.rows()};
    const Index first = panel.width() - top.size();
    kernels_.copy(medium_, panel.entries().row_block({first, first + kept.size()}),
                  a_.columns(columns).row_block(kept));
  }

  if (job_.problem.carries_rhs || !is_pivoted<T>) return;
  const Index border = std::min(job_.extent.host_column_count, columns.begin);
  for (const Range finished : {Range{0, border}, Range{border, columns.begin}}) {
    if (!finished.empty()) updater_.interchange(panel, a_.columns(finished), finished, medium_);
  }
}

template class TrailingUpdate<float>;
template class TrailingUpdate<double>;

}  // namespace yoke::lu

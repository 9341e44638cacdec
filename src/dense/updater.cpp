#include "dense/updater.hpp"

namespace yoke::lu {

using device::EventPtr;
using device::Queue;

template <class T>
Updater<T>::Updater(const Job& job, device::Device& device, device::StepLog& steps,
                    std::shared_ptr<UpdateMethod<T>> method)
    : job_(job),
      device_(device),
      kernels_(kernels_for<T>(device)),
      steps_(steps),
      method_(method ? std::move(method) : std::make_shared<UpdateMethod<T>>(kernels_)),
      pivot_rows_(device, job.extent.widest_panel, job.extent.columns, Layout::row_major) {
  if (!job.extent.exchanges_rows) return;
  const comm::Group& processes = job.grid.own_column;
  row_exchange_.emplace(job.context, device,
                        device.info().is_host() ? processes : processes.between_devices(), job.rows,
                        job.extent.widest_panel, job.extent.columns);
}

template <class T>
double Updater<T>::bytes(const Extent& extent) {
  return MatrixStorage<T>::bytes(extent.widest_panel, extent.columns, Layout::row_major) +
         (extent.exchanges_rows ? RowExchange<T>::bytes(extent.widest_panel, extent.columns) : 0);
}

template <class T>
void Updater<T>::plan_exchange(Queue& queue, const Panel<T>& panel, std::span<const int> pivots) {
  if (row_exchange_) row_exchange_->plan(queue, panel.columns().begin, pivots);
}

template <class T>
EventPtr Updater<T>::update(const Panel<T>& panel, MatrixView<T> part, Range columns,
                            Queue& prepare, Queue& multiply) {
  // U12 = inverse(L11) A12
  const MatrixView<T> u = raise_pivot_rows(panel, part, columns, prepare);
  const EventPtr solved = steps_.run(
      prepare, {.name = "triangular solve", .flops = real_product(u.rows, u.rows, u.cols)}, [&] {
        method_->solve_triangular(prepare, Triangle::unit_lower, panel.diagonal_block(), u);
        store_top(panel, u, part, prepare);
      });

  // A22 -= L21 U12
  if (&multiply != &prepare) multiply.wait(*solved);
  const MatrixView<T> trailing = part.row_block({job_.rows.local(panel.columns().end), part.rows});
  const char* const name = method_->choose_product(multiply, panel.lower(), u);
  return steps_.run(multiply,
                    {.name = name, .flops = real_product(2, trailing.rows, u.rows, u.cols)},
                    [&] { method_->subtract_product(multiply, panel.lower(), u, trailing); });
}

template <class T>
void Updater<T>::interchange(const Panel<T>& panel, MatrixView<T> part, Range columns,
                             Queue& queue) {
  store_top(panel, raise_pivot_rows(panel, part, columns, queue), part, queue);
}

template <class T>
MatrixView<T> Updater<T>::raise_pivot_rows(const Panel<T>& panel, MatrixView<T> part, Range columns,
                                           Queue& queue) {
  const MatrixView<T> top = pivot_rows_.view().block({0, panel.width()}, columns);
  if (row_exchange_) {
    row_exchange_->pack(queue, part, columns);
    job_.finish(device_, queue);
    job_.pass_messages("row exchange", row_exchange_->processes(),
                       [&] { row_exchange_->pass(columns); });
  }
  steps_.run(queue, {.name = is_pivoted<T> ? "row swaps" : "copy U", .bytes = 4 * top.bytes()},
             [&] {
               if (row_exchange_) return row_exchange_->unpack(queue, part, columns, top);
               if constexpr (is_pivoted<T>) {
                 kernels_.gather_rows(queue, part.row_block({panel.columns().begin, part.rows}),
                                      panel.origins(), top);
               } else {
                 kernels_.copy(queue, part.row_block(panel.columns()), top);
               }
             });
  return top;
}

template <class T>
void Updater<T>::store_top(const Panel<T>& panel, ConstView<T> top, MatrixView<T> part,
                           Queue& queue) {
  if (!job_.rows.owns(panel.columns().begin)) return;
  kernels_.copy(queue, top, part.row_block(job_.rows.local(panel.columns())));
}

template class Updater<float>;
template class Updater<double>;

}  // namespace yoke::lu

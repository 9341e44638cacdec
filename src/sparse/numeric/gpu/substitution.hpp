#pragma once

#include <algorithm>
#include <memory>

#include "sparse/numeric/engine.hpp"
#include "sparse/numeric/gpu/kernels.hpp"
#include "sparse/numeric/gpu/resident.hpp"

namespace yoke::sparse::gpu {

/// Solves on the device, a few right-hand sides at a time. A sweep is one launch for each segment.
template <class T>
class Substitution {
 public:
  Substitution(const Job& job, const Plan& plan, Resident<T>& resident)
      : job_(job),
        plan_(plan),
        resident_(resident),
        kernels_(kernels_for<T>(job.device)),
        queue_(job.device.queue(device::Priority::high)),
        n_(job.plan.n()) {}

  /// `spare_bytes` may be spent on taking more than one right-hand side at a time.
  void solve(MatrixView<T> b, Memory memory, const Sweeps& sweeps, double spare_bytes) {
    constexpr Index max_columns = 8;
    const Index per_column = entries_per_right_hand_side(job_.plan);
    const double affordable = spare_bytes / real_product(per_column, sizeof(T));
    const auto wanted = static_cast<Index>(std::min<double>(affordable, max_columns));
    if (columns_ < std::min(wanted, b.cols)) {
      columns_ = 1;
      storage_.reset();
      storage_ =
          std::make_unique<device::Buffer<T>>(job_.device, std::min(wanted, b.cols) * per_column);
      columns_ = std::min(wanted, b.cols);
    }
    for (Index first = 0; first < b.cols; first += columns_) {
      solve_part(b.col_block({first, std::min(first + columns_, b.cols)}), memory, sweeps);
      job_.context.finish(job_.device, queue_,
                          {"solve", static_cast<double>(first) / static_cast<double>(b.cols)});
    }
  }

 private:
  /// The storage holds three blocks of vectors, and then the sums.
  [[nodiscard]] MatrixView<T> vectors(int block, Index cols) const {
    T* const storage = storage_ ? storage_->data() : resident_.vectors.data();
    return {storage + block * n_ * cols, n_, cols, n_};
  }

  void solve_part(MatrixView<T> b, Memory memory, const Sweeps& sweeps) {
    MatrixView<T> given = b;
    if (memory == Memory::host) {
      given = vectors(0, b.cols);
      if (b.by_rows()) given = {given.data, n_, b.cols, b.cols, Layout::row_major};
      queue_.upload(device::Copy::matrix(b, given), job_.context.host().info().units);
    }
    MatrixView<T> current = vectors(1, b.cols);
    MatrixView<T> other = vectors(2, b.cols);
    const int* const order = resident_.order.data();

    kernels_.move(queue_,
                  {.from = given, .to = current, .from_order = sweeps.permute ? order : nullptr});
    if (sweeps.forward) sweep(current, other, true, sweeps.adjoint ? 1 : 0);
    // If V is the conjugate of C, inverse(V') y is the conjugate of inverse(C') conj(y).
    const bool is_symmetric = !conjugates(job_.elimination);
    if (sweeps.scaling != Scaling::one || is_symmetric) {
      kernels_.move(queue_, {.from = current,
                             .to = current,
                             .scaling = sweeps.scaling,
                             .pivots = resident_.pivots.data(),
                             .conjugates = is_symmetric});
    }
    if (sweeps.backward) sweep(current, other, false, sweeps.adjoint ? 0 : 1);
    kernels_.move(queue_, {.from = current,
                           .to = given,
                           .to_order = sweeps.unpermute ? order : nullptr,
                           .conjugates = is_symmetric});
    if (memory == Memory::host) queue_.copy(device::Copy::matrix(given, b));
  }

  /// Leaves the result in `current`.
  void sweep(MatrixView<T>& current, MatrixView<T>& other, bool forward, int side) {
    side = std::min(side, resident_.sides - 1);
    const Index cols = current.cols;
    const SweepArrays<T> arrays{.factor = resident_.slots.data() + side * resident_.side_stride,
                                .nodes = resident_.nodes.data(),
                                .rows = resident_.rows.data(),
                                .row_starts = resident_.row_starts.data(),
                                .row_sums = resident_.row_sums.data(),
                                .in = current.data,
                                .out = other.data,
                                .sums = vectors(3, cols).data,
                                .n = n_,
                                .sum_count = plan_.sum_count,
                                .right_hand_sides = static_cast<int>(cols),
                                .tickets = resident_.word.data(),
                                .is_pivoted = is_pivoted(job_.elimination)};
    queue_.fill(arrays.out, pending_byte, n_ * cols * sizeof(T));
    if (forward) queue_.fill(arrays.sums, pending_byte, plan_.sum_count * cols * sizeof(T));

    const Index count = std::ssize(plan_.segments);
    for (Index k = 0; k < count; ++k) {
      const Segment& segment = plan_.segments[forward ? k : count - 1 - k];
      if (plan_.spills()) queue_.copy(resident_.fetch(segment, side, 0));
      queue_.fill(arrays.tickets, 0, sizeof(unsigned));
      kernels_.sweep(
          queue_, arrays,
          resident_.chunks.part(forward ? segment.forward_chunks : segment.backward_chunks),
          forward);
    }
    std::swap(current, other);
  }

  Job job_;
  const Plan& plan_;
  Resident<T>& resident_;
  Kernels<T>& kernels_;
  device::Queue& queue_;
  Index n_;
  Index columns_ = 1;
  std::unique_ptr<device::Buffer<T>> storage_;  ///< for more than one column
};

}  // namespace yoke::sparse::gpu

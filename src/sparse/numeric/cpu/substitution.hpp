#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "core/parallel.hpp"
#include "core/prefetch.hpp"
#include "core/product.hpp"
#include "sparse/numeric/cpu/pivoted_panel.hpp"
#include "sparse/numeric/cpu/polling.hpp"
#include "sparse/numeric/cpu/simd_kernels.hpp"
#include "sparse/numeric/cpu/sweep_schedule.hpp"

namespace yoke::sparse {

/// Forward and back substitution. Several right-hand sides are stored by rows, so that an unknown's
/// values are gathered and scattered as vectors.
template <class T>
class Substitution {
 public:
  Substitution(const Symbolic& plan, bool is_pivoted, int threads)
      : plan_(plan),
        schedule_(schedule_sweeps(plan)),
        is_pivoted_(is_pivoted),
        threads_(schedule_.is_parallel ? threads : 1),
        finished_(is_one_task() ? 0 : schedule_.tasks.size()) {}

  [[nodiscard]] double bytes(Index count) const { return real_product(entries(count), sizeof(T)); }

  /// Room for that many right-hand sides, which the sweeps overwrite.
  MatrixView<T> prepare(Index count) {
    columns_ = count;
    scratch_stride_ = round_up(plan_.max_below * count, 32);
    if (entries(count) > std::ssize(storage_)) storage_ = Array<T>(entries(count));
    if (count > 1) places_.resize(Index{threads_} * plan_.max_below);
    scratch_ = storage_.data() + round_up(plan_.n() * count, 32);
    sums_ = rows_at(scratch_ + threads_ * scratch_stride_, std::ssize(schedule_.sum_rows));
    return y_ = rows_at(storage_.data(), plan_.n());
  }

  /// The room for one is kept, since fresh pages would cost a tenth of a solve.
  void release_all_but_one() {
    if (columns_ > 1) storage_ = Array<T>();
  }

  void forward(T* factor) {
    sweep(factor, schedule_.forward_order, [&](Index k, int thread) {
      const Task& task = schedule_.tasks[k];
      if (!is_one_task()) subtract_inputs(k);
      std::fill_n(sums_.at(task.sums.begin, 0), task.sums.size() * columns_, T{});
      if (!task.block.empty()) return forward_block(task);
      for (Vertex s = task.first; s <= task.last; ++s) {
        step_forward(plan_.supernodes[s], task, thread);
      }
    });
  }

  void backward(T* factor) {
    sweep(factor, schedule_.backward_order, [&](Index k, int thread) {
      const Task& task = schedule_.tasks[k];
      if (!task.block.empty()) return backward_block(task, thread);
      if (!task.sums.empty()) await_unknown(schedule_.sum_rows[task.sums.begin]);
      for (Vertex s = task.last; s >= task.first; --s) {
        step_back(plan_.supernodes[s], thread);
      }
    });
  }

 private:
  using Task = SweepSchedule::Task;

  /// The number of the last sweep in which a task was finished.
  struct alignas(64) Mark {
    std::atomic<Index> sweep = 0;
  };

  [[nodiscard]] bool is_one_task() const { return schedule_.tasks.size() == 1; }

  /// Of y, the threads' scratch and the partial sums.
  [[nodiscard]] Index entries(Index count) const {
    return round_up(plan_.n() * count, 32) + threads_ * round_up(plan_.max_below * count, 32) +
           std::ssize(schedule_.sum_rows) * count;
  }

  template <class Run>
  void sweep(T* factor, const std::vector<Vertex>& order, Run run) {
    factor_ = factor;
    if (is_one_task()) return run(0, 0);
    ++sweeps_;
    for_each_task(std::ssize(order), threads_, [&](Index k, int thread) {
      run_then([&] { run(order[k], thread); },
               [&] { finished_[order[k]].sweep.store(sweeps_, std::memory_order_release); });
    });
  }

  void await(Index task) const {
    poll_until([&] { return finished_[task].sweep.load(std::memory_order_acquire) == sweeps_; });
  }
  void await_unknown(Index unknown) const { await(schedule_.owner_of(unknown)); }

  [[nodiscard]] MatrixView<T> rows_at(T* data, Index count) const {
    if (columns_ == 1) return {data, count, 1, count};
    return {data, count, columns_, columns_, Layout::row_major};
  }

  [[nodiscard]] T* scratch_of(int thread) const { return scratch_ + thread * scratch_stride_; }

  [[nodiscard]] MatrixView<T> unknowns(const Supernode& node, Range cols) const {
    return y_.row_block({node.first + cols.begin, node.first + cols.end});
  }

  /// For what a block needs once the last unknowns are known, while it waits for them.
  static void prefetch(MatrixView<T> block) {
    for (Index j = 0; j < block.cols; ++j) prefetch_entries(block.at(0, j), block.rows + 7);
  }

  /// y[rows] -= terms
  void subtract(std::span<const Vertex> rows, const T* terms) const {
    T* const y = y_.data;
    if (columns_ == 1) {
      for (const Vertex row : rows) y[row] -= *terms++;
      return;
    }
    for (const Vertex row : rows) {
      for (T& entry : std::span(y + row * columns_, columns_)) entry -= *terms++;
    }
  }

  MatrixView<T> gather(std::span<const Vertex> rows, int thread) const {
    T* copy = scratch_of(thread);
    const T* const y = y_.data;
    if (columns_ == 1) {
      for (const Vertex row : rows) *copy++ = y[row];
    } else {
      for (const Vertex row : rows) copy = std::copy_n(y + row * columns_, columns_, copy);
    }
    return rows_at(scratch_of(thread), std::ssize(rows));
  }

  void subtract_inputs(Index task) const {
    for (Index i = schedule_.input_starts[task]; i < schedule_.input_starts[task + 1]; ++i) {
      const auto& [source, sums] = schedule_.inputs[i];
      await(source);
      subtract(rows_of(sums), sums_.at(sums.begin, 0));
    }
  }

  [[nodiscard]] std::span<const Vertex> rows_of(Range sums) const {
    return std::span(schedule_.sum_rows).subspan(sums.begin, sums.size());
  }

  [[nodiscard]] bool has_triangular_kernels() const {
    return !is_pivoted_ && columns_ == 1 && simd_ != nullptr;
  }

  [[nodiscard]] bool is_small_strip(const Supernode& node) const {
    if (!is_pivoted_ || columns_ > 1) return false;
    if (simd_ != nullptr) return node.width <= Strips::max_width && node.below < 256;
    return node.width <= dense::max_small_width && node.below < 64;
  }

  /// Plain loops beat vectors on the smallest panels.
  [[nodiscard]] bool takes_vectors(const Supernode& node) const {
    return simd_ != nullptr && (node.width > 2 || node.below > 16);
  }

  /// Solves with the diagonal block of `cols`, or with its adjoint.
  void substitute(const Supernode& node, Range cols, bool transposed) const {
    const MatrixView<T> panel = node.panel(factor_);
    if (!is_pivoted_)
      return dense::substitute(panel.block(cols, cols), transposed, unknowns(node, cols));
    const Strips strips =
        plan_.strips_of(static_cast<Vertex>(&node - plan_.supernodes.data()), node.width);
    dense::substitute_strips(panel, strips, strips.covering(cols), transposed,
                             unknowns(node, {0, node.width}));
  }

  /// y1 = inverse(C11) y1, and y2 -= C21 y1. The rows past the task go to its partial sums.
  void step_forward(const Supernode& node, const Task& task, int thread) {
    const MatrixView<T> panel = node.panel(factor_);
    const MatrixView<T> own = unknowns(node, {0, node.width});
    const MatrixView<T> below = panel.row_block({node.width, node.height()});
    const std::span<const Vertex> rows = plan_.rows_below(node);
    const Vertex end = plan_.supernodes[task.last].end();
    Index inner = node.below;
    while (inner > 0 && rows[inner - 1] >= end) --inner;

    if (columns_ > 1) {
      substitute(node, {0, node.width}, false);
      blas::multiply<T>(-1, {below.row_block({0, inner}), own}, 1, y_, {rows.data()});
      Vertex* const places = places_.data() + Index{thread} * plan_.max_below;
      for_each_sum(task, rows.subspan(inner),
                   [&](Index i, Index sum) { places[i] = static_cast<Vertex>(sum); });
      return blas::multiply<T>(1, {below.row_block({inner, node.below}), own}, 1,
                               sums_.row_block(task.sums), {places});
    }
    T* const terms = scratch_of(thread);
    if (has_triangular_kernels()) {
      simd_->forward_triangular(panel, own.data, terms);
    } else if (is_small_strip(node)) {
      takes_vectors(node) ? simd_->forward(panel, own.data, terms)
                          : dense::small_forward(panel, own.data, terms);
    } else {
      substitute(node, {0, node.width}, false);
      if (node.below > 0) dense::apply<T>(1, below, false, own, 0, rows_at(terms, node.below), 1);
    }
    subtract(rows.first(inner), terms);
    T* const sums = sums_.data + task.sums.begin;
    for_each_sum(task, rows.subspan(inner),
                 [&](Index i, Index sum) { sums[sum] += terms[inner + i]; });
  }

  /// Calls `visit(i, sum)` with the place of each rows[i] among the task's partial sums.
  template <class Visit>
  void for_each_sum(const Task& task, std::span<const Vertex> rows, Visit visit) const {
    const std::span<const Vertex> outer = rows_of(task.sums);
    auto place = outer.begin();
    for (Index i = 0; i < std::ssize(rows); ++i, ++place) {
      if (*place != rows[i]) place = std::lower_bound(place, outer.end(), rows[i]);
      visit(i, place - outer.begin());
    }
  }

  /// y1 = inverse(C11') (y1 - C21' y2)
  void step_back(const Supernode& node, int thread) {
    const MatrixView<T> panel = node.panel(factor_);
    const MatrixView<T> own = unknowns(node, {0, node.width});
    const MatrixView<T> below = gather(plan_.rows_below(node), thread);
    if (has_triangular_kernels()) return simd_->backward_triangular(panel, own.data, below.data);
    if (is_small_strip(node)) {
      return takes_vectors(node) ? simd_->backward(panel, own.data, below.data)
                                 : dense::small_backward(panel, own.data, below.data);
    }
    if (node.below > 0)
      dense::apply<T>(-1, panel.row_block({node.width, node.height()}), true, below, 1, own, 1);
    substitute(node, {0, node.width}, true);
  }

  /// Calls `visit(distances)` for parts of the `count` unknowns that a block waits for, the
  /// farthest from its diagonal first. They shrink, so that little is left to do once the nearest
  /// are known.
  template <class Visit>
  static void for_each_part(Index count, Visit visit) {
    for (const Index near : {4096, 1024, 256, 64, 0}) {
      if (count > near) visit(Range{near, std::exchange(count, near)});
    }
  }

  void forward_block(const Task& task) {
    const Supernode& node = plan_.supernodes[task.last];
    const MatrixView<T> rows = node.panel(factor_).row_block(task.block);
    const bool is_below = task.block.begin >= node.width;
    const Index known = is_below ? node.width : task.block.begin;
    for_each_part(known, [&](Range distances) {
      const Range cols{known - distances.end, known - distances.begin};
      if (distances.begin == 0 && !is_below) prefetch(rows.col_block({cols.begin, task.block.end}));
      await_unknown(node.first + cols.end - 1);
      dense::apply<T>(is_below ? 1 : -1, rows.col_block(cols), false, unknowns(node, cols), 1,
                      is_below ? sums_.row_block(task.sums) : unknowns(node, task.block), 1);
    });
    if (!is_below) substitute(node, task.block, false);
  }

  void backward_block(const Task& task, int thread) {
    const Supernode& node = plan_.supernodes[task.last];
    const MatrixView<T> cols = node.panel(factor_).col_block(task.block);
    const MatrixView<T> own = unknowns(node, task.block);
    for_each_part(node.height() - task.block.end, [&](Range distances) {
      const Range rows{task.block.end + distances.begin, task.block.end + distances.end};
      if (distances.begin == 0) prefetch(cols.row_block({task.block.begin, rows.end}));
      const Range below{std::max<Index>(rows.begin, node.width), rows.end};
      if (!below.empty()) {
        const auto list = plan_.rows_below(node).subspan(below.begin - node.width, below.size());
        await_unknown(list.front());
        dense::apply<T>(-1, cols.row_block(below), true, gather(list, thread), 1, own, 1);
      }
      const Range within{rows.begin, std::min<Index>(rows.end, node.width)};
      if (within.empty()) return;
      await_unknown(node.first + within.begin);
      dense::apply<T>(-1, cols.row_block(within), true, unknowns(node, within), 1, own, 1);
    });
    substitute(node, task.block, true);
  }

  const Symbolic& plan_;
  SweepSchedule schedule_;
  const dense::SimdKernels<T>* simd_ = dense::simd_kernels<T>();
  bool is_pivoted_;
  int threads_;
  std::vector<Mark> finished_;
  Index sweeps_ = 0;

  T* factor_ = nullptr;
  Index columns_ = 0;
  Array<T> storage_;
  MatrixView<T> y_;
  MatrixView<T> sums_;
  T* scratch_ = nullptr;  ///< for each thread
  Index scratch_stride_ = 0;
  Array<Vertex> places_;  ///< for each thread
};

}  // namespace yoke::sparse

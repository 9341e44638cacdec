#pragma once

#include <algorithm>
#include <ranges>
#include <span>

#include "core/parallel.hpp"
#include "sparse/numeric/cpu/pivoted_panel.hpp"
#include "sparse/numeric/cpu/polling.hpp"
#include "sparse/numeric/cpu/simd_kernels.hpp"
#include "sparse/numeric/cpu/sweep_schedule.hpp"

namespace yoke::sparse {

/// Forward and back substitution on all columns of `y`. Threads take the runs of a stage or, where
/// those are few and large, share each supernode.
template <class T>
class Substitution {
 public:
  Substitution(const Symbolic& plan, const SweepSchedule& schedule, bool is_pivoted,
               MatrixView<T> y, int threads)
      : plan_(plan),
        schedule_(schedule),
        is_pivoted_(is_pivoted),
        y_(y),
        threads_(threads),
        scratch_stride_(round_up(plan.max_below * y.cols, 32)),
        scratch_(threads * scratch_stride_),
        sums_(schedule.max_sums * y.cols) {}

  void forward(T* factor) {
    factor_ = factor;
    const auto substitute_run = [&](const Stage& stage, const Run& run, ThreadGroup group) {
      const bool alone = stage.runs.size() == 1;
      if (!alone) std::fill_n(sums_of(run).data, sums_of(run).rows * y_.cols, T{});
      for (Vertex s = run.first; s <= run.last; ++s) {
        const Supernode& node = plan_.supernodes[s];
        const MatrixView<T> terms = step_forward(node, group);
        alone ? subtract(node, terms, node.below) : subtract_or_keep(node, terms, run);
      }
    };
    sweep(schedule_.stages, true, substitute_run);
  }

  void backward(T* factor) {
    factor_ = factor;
    sweep(std::views::reverse(schedule_.stages), false,
          [&](const Stage&, const Run& run, ThreadGroup group) {
            for (Vertex s = run.last; s >= run.first; --s) step_back(plan_.supernodes[s], group);
          });
  }

 private:
  using Run = SweepSchedule::Run;
  using Stage = SweepSchedule::Stage;

  /// The threads that process a run.
  struct ThreadGroup {
    T* scratch;
    int threads;
  };

  /// Some of a stage's runs or, if it has none, the subtraction of all their sums.
  struct Task {
    const Stage* stage;
    Range runs;
    Index after;  ///< the tasks that must be finished first
  };

  /// Sharing a supernode keeps about a third of the threads busy, and only if it is large.
  [[nodiscard]] bool shares_supernodes(const Stage& stage) const {
    constexpr Index min_shared = Index{1} << 19;
    if (stage.runs.size() == 1) return stage.max_entries > min_shared / 8;
    return stage.max_entries > min_shared && 3 * stage.entries < threads_ * stage.max_entries;
  }

  static void add_tasks(const Stage& stage, bool has_sums, std::vector<Task>& tasks) {
    constexpr Index entries_per_task = 2048;
    const Index count =
        std::min({stage.runs.size(), 1 + stage.entries / entries_per_task, Index{1024}});
    const Index after = std::ssize(tasks);
    for (Index k = 0; k < count; ++k) {
      const Range part = even_part(stage.runs.size(), count, k);
      if (!part.empty())
        tasks.push_back(
            {&stage, {stage.runs.begin + part.begin, stage.runs.begin + part.end}, after});
    }
    if (has_sums && stage.runs.size() > 1) tasks.push_back({&stage, {}, std::ssize(tasks)});
  }

  /// Calls `visit(stage, run, group)` for each run. All stages between two that share their
  /// supernodes take one call of the team.
  template <class Stages, class Visit>
  void sweep(const Stages& stages, bool has_sums, Visit visit) {
    std::vector<Task> tasks;
    Index entries = 0;
    const auto run_tasks = [&](bool shares) {
      StageOrder order;
      const int team = threads_for(std::exchange(entries, 0), shares ? 1 : threads_);
      for_each_task(std::ssize(tasks), team, [&](Index k, int thread) {
        const Task& task = tasks[k];
        const ThreadGroup group{scratch_.data() + thread * scratch_stride_, shares ? threads_ : 1};
        order.run(task.after, [&] {
          for (Index r = task.runs.begin; r < task.runs.end; ++r)
            visit(*task.stage, schedule_.runs[r], group);
          if (task.runs.empty()) subtract_sums(*task.stage);
        });
      });
      tasks.clear();
    };
    for (const Stage& stage : stages) {
      const bool shares = shares_supernodes(stage);
      if (shares) run_tasks(false);
      add_tasks(stage, has_sums, tasks);
      entries += stage.entries;
      if (shares) run_tasks(true);
    }
    run_tasks(false);
  }

  void subtract_sums(const Stage& stage) {
    for (Index k = stage.runs.begin; k < stage.runs.end; ++k) {
      const Run& run = schedule_.runs[k];
      subtract(plan_.supernodes[run.last], sums_of(run), sums_of(run).rows);
    }
  }

  MatrixView<T> sums_of(const Run& run) {
    const Index rows = plan_.supernodes[run.last].below;
    return {sums_.data() + run.first_sum * y_.cols, rows, y_.cols, rows};
  }

  [[nodiscard]] bool is_small_strip(const Supernode& node) const {
    if (!is_pivoted_ || y_.cols > 1) return false;
    if (simd_ != nullptr) return node.width <= Strips::max_width && node.below < 256;
    return node.width <= dense::max_small_width && node.below < 64;
  }

  /// Plain loops beat vectors on the smallest panels.
  [[nodiscard]] bool takes_vectors(const Supernode& node) const {
    return simd_ != nullptr && (node.width > 2 || node.below > 16);
  }

  void substitute(const Supernode& node, bool transposed, MatrixView<T> own, int threads) const {
    const MatrixView<T> square = node.panel(factor_).row_block({0, node.width});
    if (!is_pivoted_) return dense::substitute(square, transposed, own, threads);
    const Strips strips =
        plan_.strips_of(static_cast<Vertex>(&node - plan_.supernodes.data()), node.width);
    dense::substitute_strips(square, strips, strips.all(), transposed, own, threads);
  }

  /// y1 = inverse(C11) y1. Returns C21 y1.
  MatrixView<T> step_forward(const Supernode& node, ThreadGroup group) {
    const MatrixView<T> panel = node.panel(factor_);
    const MatrixView<T> own = y_.row_block({node.first, node.end()});
    const MatrixView<T> terms{group.scratch, node.below, y_.cols, node.below};
    if (is_small_strip(node)) {
      takes_vectors(node) ? simd_->forward(panel, own.data, terms.data)
                          : dense::small_forward(panel, own.data, terms.data);
      return terms;
    }
    substitute(node, false, own, group.threads);
    if (node.below > 0) {
      dense::apply<T>(1, panel.row_block({node.width, node.height()}), false, own, 0, terms,
                      group.threads);
    }
    return terms;
  }

  /// y2 -= terms, for the first `count` rows below a supernode.
  void subtract(const Supernode& node, MatrixView<T> terms, Index count) {
    const Vertex* const rows = plan_.rows_below(node).data();
    for (Index r = 0; r < y_.cols; ++r) {
      T* const column = y_.data + r * y_.stride;
      for (Index i = 0; i < count; ++i) column[rows[i]] -= terms.data[r * terms.stride + i];
    }
  }

  /// Other runs also update the rows past this run, so those terms go to this run's partial sums.
  void subtract_or_keep(const Supernode& node, MatrixView<T> terms, const Run& run) {
    const Supernode& root = plan_.supernodes[run.last];
    const std::span<const Vertex> rows = plan_.rows_below(node);
    const std::span<const Vertex> outer = plan_.rows_below(root);
    Index inner = node.below;
    while (inner > 0 && rows[inner - 1] >= root.end()) --inner;
    subtract(node, terms, inner);

    const MatrixView<T> sums = sums_of(run);
    auto place = outer.begin();
    for (Index i = inner; i < node.below; ++i, ++place) {
      if (*place != rows[i]) place = std::lower_bound(place, outer.end(), rows[i]);
      for (Index r = 0; r < y_.cols; ++r) sums(place - outer.begin(), r) += terms(i, r);
    }
  }

  /// y1 = inverse(C11') (y1 - C21' y2)
  void step_back(const Supernode& node, ThreadGroup group) {
    const MatrixView<T> panel = node.panel(factor_);
    const MatrixView<T> own = y_.row_block({node.first, node.end()});
    if (node.below > 0) {
      T* copy = group.scratch;
      for (Index r = 0; r < y_.cols; ++r) {
        for (const Vertex row : plan_.rows_below(node)) *copy++ = y_.data[r * y_.stride + row];
      }
    }
    if (is_small_strip(node)) {
      return takes_vectors(node) ? simd_->backward(panel, own.data, group.scratch)
                                 : dense::small_backward(panel, own.data, group.scratch);
    }
    if (node.below > 0) {
      dense::apply<T>(-1, panel.row_block({node.width, node.height()}), true,
                      {group.scratch, node.below, y_.cols, node.below}, 1, own, group.threads);
    }
    substitute(node, true, own, group.threads);
  }

  const Symbolic& plan_;
  const SweepSchedule& schedule_;
  const dense::SimdKernels<T>* simd_ = dense::simd_kernels<T>();
  bool is_pivoted_;
  T* factor_ = nullptr;
  MatrixView<T> y_;
  int threads_;
  Index scratch_stride_;
  Array<T> scratch_;  ///< for each thread
  Array<T> sums_;
};

}  // namespace yoke::sparse

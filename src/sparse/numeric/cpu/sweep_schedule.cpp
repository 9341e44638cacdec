#include "sparse/numeric/cpu/sweep_schedule.hpp"

#include <numeric>

#include "core/lists.hpp"
#include "sparse/numeric/cpu/tree_pieces.hpp"

namespace yoke::sparse {
namespace {

// Costs are in entries of the factor that a core reads in the same time.

constexpr Index handover_cost = 1500;

/// A supernode above the subtrees is cut into blocks from this size.
constexpr Index min_blocked_entries = Index{1} << 15;

/// The blocks of a square follow each other, so they are narrow.
constexpr Index strips_per_block = 2;

/// A block below the square has about this many entries, but is never so short that its columns
/// cannot be streamed.
constexpr Index entries_per_block = Index{1} << 15;
constexpr Index min_block_rows = 128;

class SweepBuilder {
 public:
  explicit SweepBuilder(const Symbolic& plan) : plan_(plan) {}

  SweepSchedule build(const std::vector<TreePiece>& pieces) && {
    std::vector<Vertex> parents;  // of the pieces above the subtrees
    for (const TreePiece& piece : pieces) {
      if (piece.level > 0) parents.push_back(parent_of(piece.last));
    }
    std::ranges::sort(parents);
    for (const TreePiece& piece : pieces) {
      if (piece.level == 0) {
        add_subtree(piece);
      } else if (plan_.supernodes[piece.last].size() >= min_blocked_entries) {
        add_blocks(piece.last);
      } else {
        add_to_path(piece.last, std::ranges::equal_range(parents, piece.last).size() == 1);
      }
    }
    for (Task& task : tasks()) list_sums(task);
    list_inputs();
    order_tasks();
    return std::move(schedule_);
  }

 private:
  using Task = SweepSchedule::Task;

  std::vector<Task>& tasks() { return schedule_.tasks; }
  [[nodiscard]] Vertex parent_of(Vertex s) const { return plan_.supernodes[s].parent; }

  void add(const Task& task, bool is_subtree) {
    const Supernode& node = plan_.supernodes[task.first];
    tasks().push_back(task);
    schedule_.first_unknowns.push_back(
        node.first + static_cast<Vertex>(std::min<Index>(task.block.begin, node.width)));
    is_subtree_.push_back(is_subtree);
  }

  /// Small siblings share a task.
  void add_subtree(const TreePiece& piece) {
    const Index limit = std::max(plan_.stored_entries / 512, 4 * handover_cost);
    if (!tasks().empty() && is_subtree_.back() &&
        parent_of(tasks().back().last) == parent_of(piece.last) &&
        entries_of(plan_, tasks().back().first, piece.last) <= limit) {
      tasks().back().last = piece.last;
    } else {
      add({piece.first, piece.last}, true);
    }
  }

  void add_to_path(Vertex s, bool has_one_branch) {
    if (has_one_branch && !is_subtree_.back() && tasks().back().block.empty() &&
        parent_of(s - 1) == s) {
      tasks().back().last = s;
    } else {
      add({s, s}, false);
    }
  }

  void add_blocks(Vertex s) {
    const Supernode& node = plan_.supernodes[s];
    const Strips strips = plan_.strips_of(s, node.width);
    for (Index k = 0; k < strips.all().end; k += strips_per_block)
      add({s, s, strips.columns({k, k + strips_per_block})}, false);
    const Index count =
        ceil_div(node.below, std::max(entries_per_block / node.width, min_block_rows));
    for (Index k = 0; k < count; ++k) {
      const Range rows = even_part(node.below, count, k, 8);
      add({s, s, {node.width + rows.begin, node.width + rows.end}}, false);
    }
  }

  void list_sums(Task& task) {
    std::vector<Vertex>& rows = schedule_.sum_rows;
    const Supernode& last = plan_.supernodes[task.last];
    const Index begin = std::ssize(rows);
    if (task.block.empty()) {
      // The rows below a subtree or a path are those below its root.
      for (Vertex s = task.first; s <= task.last && last.parent != none; ++s) {
        if (parent_of(s) != last.parent) continue;
        const std::span<const Vertex> below = plan_.rows_below(plan_.supernodes[s]);
        rows.insert(rows.end(), below.begin(), below.end());
      }
      if (std::ssize(rows) - begin > last.below) {
        std::sort(rows.begin() + begin, rows.end());
        rows.erase(std::unique(rows.begin() + begin, rows.end()), rows.end());
      }
    } else if (task.block.begin >= last.width) {
      const auto below =
          plan_.rows_below(last).subspan(task.block.begin - last.width, task.block.size());
      rows.insert(rows.end(), below.begin(), below.end());
    }
    task.sums = {begin, std::ssize(rows)};
  }

  void list_inputs() {
    const Index count = std::ssize(tasks());
    const auto rows = schedule_.sum_rows.begin();
    fill_lists(count, schedule_.input_starts, schedule_.inputs, [&](auto emit) {
      for (Index source = 0; source < count; ++source) {
        for (Range rest = tasks()[source].sums; !rest.empty();) {
          const Index owner = schedule_.owner_of(rows[rest.begin]);
          const Vertex next = owner + 1 < count ? schedule_.first_unknowns[owner + 1] : plan_.n();
          const Index end = std::lower_bound(rows + rest.begin, rows + rest.end, next) - rows;
          emit(owner, SweepSchedule::Input{source, {rest.begin, end}});
          rest.begin = end;
        }
      }
    });
  }

  /// When each task could be finished going forward, if each had a thread of its own. A block does
  /// most of its work while it waits for the last unknowns.
  std::vector<Index> earliest_ends() {
    std::vector<Index> ends(tasks().size());
    for (Index k = 0; k < std::ssize(ends); ++k) {
      const Task& task = tasks()[k];
      const Supernode& node = plan_.supernodes[task.last];
      const Index done = std::min<Index>(task.block.begin, node.width);
      if (done > 0) ends[k] = ends[schedule_.owner_of(node.first + done - 1)];
      for (Index i = schedule_.input_starts[k]; i < schedule_.input_starts[k + 1]; ++i)
        ends[k] = std::max(ends[k], ends[schedule_.inputs[i].source]);
      ends[k] +=
          handover_cost + (task.block.empty() ? entries_of(plan_, task.first, task.last)
                                              : task.block.size() * std::min(node.width, 96));
    }
    return ends;
  }

  /// The subtrees go in order of decreasing size, so that the threads finish together.
  void order_tasks() {
    const std::vector<Index> ends = earliest_ends();
    schedule_.is_parallel = 3 * std::ranges::max(ends) < 2 * plan_.stored_entries;
    std::vector<Vertex>& order = schedule_.forward_order;
    order.resize(ends.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](Vertex k) { return is_subtree_[k] ? -ends[k] : ends[k]; });
    const auto top = std::ranges::find_if(order, [&](Vertex k) { return !is_subtree_[k]; });
    std::vector<Vertex>& back = schedule_.backward_order;
    std::copy_if(
        order.rbegin(), std::reverse_iterator(top), std::back_inserter(back),
        [&](Vertex k) { return tasks()[k].block.begin < plan_.supernodes[tasks()[k].last].width; });
    back.insert(back.end(), order.begin(), top);
  }

  const Symbolic& plan_;
  SweepSchedule schedule_;
  std::vector<bool> is_subtree_;  ///< for each task
};

}  // namespace

SweepSchedule schedule_sweeps(const Symbolic& plan) {
  const std::vector<TreePiece> pieces = tree_pieces(plan);
  if (pieces.size() == 1 && pieces.front().level == 0) return {.tasks = {{0, plan.count() - 1}}};
  return SweepBuilder(plan).build(pieces);
}

}  // namespace yoke::sparse

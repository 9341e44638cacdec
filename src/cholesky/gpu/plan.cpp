#include "cholesky/gpu/plan.hpp"

#include <algorithm>
#include <utility>

#include "cholesky/gpu/launch_builder.hpp"
#include "core/lists.hpp"

namespace yoke::cholesky::gpu {
namespace {

/// Cuts the postorder into the longest runs that fit a slot, and gives each node its place in it.
void cut_segments(const Symbolic& symbolic, Index slot_entries, Plan& plan) {
  plan.lists.nodes.reserve(symbolic.count());
  for (Vertex s = 0; s < symbolic.count(); ++s) {
    const Supernode& node = symbolic.supernodes[s];
    const Index end = node.offset + node.size();
    const auto used = [&](const Segment& in) { return in.slot_offset() + end - in.values.begin; };
    if (plan.segments.empty() || used(plan.segments.back()) > slot_entries) {
      plan.segments.push_back(
          {.supernodes = {s}, .values = {node.offset}, .columns = {node.first}});
    }
    Segment& segment = plan.segments.back();
    segment.supernodes.end = s + 1;
    segment.values.end = end;
    segment.columns.end = node.end();
    plan.slot_entries = std::max(plan.slot_entries, round_up(used(segment), 4));
    plan.lists.nodes.push_back({used(segment) - node.size(), node.first_row, plan.sum_count,
                                node.first, node.width, node.below, node.stride});
    plan.sum_count += node.below;
  }
}

void place_entries(const Symbolic& symbolic, Lists& lists) {
  lists.entries.reserve(symbolic.placements.size());
  lists.diagonals.reserve(symbolic.n());
  for (const Node& node : lists.nodes) {
    for (int j = 0; j < node.width; ++j) {
      const Index column = node.offset + Index{j} * node.stride;
      lists.diagonals.push_back(column + j);
      for (const Placement placement : symbolic.placements_in(node.first + j)) {
        lists.entries.push_back({placement.source(), column + j + placement.drop()});
      }
    }
  }
}

/// For each row of the matrix, the sums that the supernodes with that row leave for it.
void list_row_sums(const Symbolic& symbolic, Lists& lists) {
  fill_lists(symbolic.n(), lists.row_starts, lists.row_sums, [&](auto emit) {
    Index sum = 0;
    for (const Supernode& node : symbolic.supernodes) {
      for (const Vertex row : symbolic.rows_below(node)) emit(row, sum++);
    }
  });
}

/// A segment's supernodes by their height within it. A level lists its widest first: their blocks
/// take longest, and so should start soonest.
class Levels {
 public:
  Levels(const Symbolic& symbolic, Range supernodes) {
    std::vector<Vertex> heights(supernodes.size());
    for (Index s = supernodes.begin; s < supernodes.end; ++s) {
      const Vertex parent = symbolic.supernodes[s].parent;
      if (parent == none || parent >= supernodes.end) continue;
      Vertex& above = heights[parent - supernodes.begin];
      above = std::max(above, heights[s - supernodes.begin] + 1);
    }
    fill_lists(std::ranges::max(heights) + 1, starts_, members_, [&](auto emit) {
      for (Index k = 0; k < supernodes.size(); ++k) {
        emit(heights[k], static_cast<Vertex>(supernodes.begin + k));
      }
    });
    for (Index level = 0; level < count(); ++level) {
      std::stable_sort(members_.begin() + starts_[level], members_.begin() + starts_[level + 1],
                       [&](Vertex a, Vertex b) {
                         return symbolic.supernodes[a].width > symbolic.supernodes[b].width;
                       });
    }
  }

  [[nodiscard]] Index count() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] std::span<const Vertex> operator[](Index level) const {
    return {members_.data() + starts_[level], members_.data() + starts_[level + 1]};
  }

 private:
  std::vector<Index> starts_;
  std::vector<Vertex> members_;
};

/// Lists the chunks of one level's squares in step with each other. Then the warps that are at work
/// at any one time are spread over all the supernodes, and not queued up behind one diagonal.
void list_square_chunks(std::span<const Vertex> level, bool forward, Lists& lists) {
  for (int step = 0; step * Chunk::size < lists.nodes[level.front()].width; ++step) {
    for (const Vertex s : level) {
      const auto chunks = static_cast<int>(ceil_div(lists.nodes[s].width, Chunk::size));
      if (step >= chunks) break;
      lists.chunks.push_back({s, (forward ? step : chunks - 1 - step) * Chunk::size});
    }
  }
}

void list_chunks(const Levels& levels, Segment& segment, Lists& lists) {
  segment.forward_chunks.begin = std::ssize(lists.chunks);
  for (Index level = 0; level < levels.count(); ++level) {
    list_square_chunks(levels[level], true, lists);
    for (const Vertex s : levels[level]) {
      const Node& node = lists.nodes[s];
      for (int row = 0; row < node.below; row += Chunk::size) {
        lists.chunks.push_back({s, node.width + row});
      }
    }
  }
  segment.forward_chunks.end = segment.backward_chunks.begin = std::ssize(lists.chunks);
  for (Index level = levels.count() - 1; level >= 0; --level) {
    list_square_chunks(levels[level], false, lists);
  }
  segment.backward_chunks.end = std::ssize(lists.chunks);
}

/// Has each earlier segment that updates this one visit it.
void add_visits(const Symbolic& symbolic, Segment& segment, LaunchBuilder& builder, Plan& plan) {
  std::vector<Vertex> sources;
  for (Index k = symbolic.update_starts[segment.supernodes.begin];
       k < symbolic.update_starts[segment.supernodes.end]; ++k) {
    const Vertex source = symbolic.updates[k].source;
    if (source < segment.supernodes.begin) sources.push_back(source);
  }
  std::ranges::sort(sources);
  sources.erase(std::ranges::unique(sources).begin(), sources.end());

  auto next = sources.begin();
  for (Index visitor = 0; next != sources.end(); ++visitor) {
    const auto last = std::lower_bound(next, sources.end(), plan.segments[visitor].supernodes.end);
    if (last == next) continue;
    const Index first_launch = std::ssize(plan.launches);
    builder.update({std::exchange(next, last), last}, segment.columns, plan.slot_entries);
    segment.visits.push_back({visitor, {first_launch, std::ssize(plan.launches)}});
  }
}

}  // namespace

double Lists::bytes() const {
  const auto total = [](const auto&... lists) {
    return (real_product(lists.size(), sizeof(lists.front())) + ...);
  };
  return total(entries, diagonals, strips, products, blocks, targets, terms, places, nodes, chunks,
               row_starts, row_sums);
}

Plan make_plan(const Symbolic& symbolic, const Limits& limits) {
  Plan plan;
  cut_segments(symbolic, limits.slot_entries, plan);
  place_entries(symbolic, plan.lists);
  list_row_sums(symbolic, plan.lists);

  LaunchBuilder builder(symbolic, limits, plan);
  for (Segment& segment : plan.segments) {
    segment.entries = {symbolic.placement_starts[segment.columns.begin],
                       symbolic.placement_starts[segment.columns.end]};
    add_visits(symbolic, segment, builder, plan);
    const Levels levels(symbolic, segment.supernodes);
    segment.launches.begin = std::ssize(plan.launches);
    for (Index level = 0; level < levels.count(); ++level) {
      builder.factor(levels[level]);
      builder.update(levels[level], segment.columns, 0);
    }
    segment.launches.end = std::ssize(plan.launches);
    list_chunks(levels, segment, plan.lists);
  }
  plan.lists.targets.push_back({0, std::ssize(plan.lists.terms)});
  return plan;
}

}  // namespace yoke::cholesky::gpu

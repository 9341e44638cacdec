#include "sparse/numeric/gpu/plan.hpp"

#include <algorithm>
#include <utility>

#include "sparse/numeric/gpu/assembly.hpp"
#include "sparse/numeric/gpu/launch_builder.hpp"
#include "sparse/numeric/gpu/levels.hpp"

namespace yoke::sparse::gpu {
namespace {

/// Cuts the postorder into the longest runs that fit a slot.
void cut_segments(const Symbolic& symbolic, Index slot_entries, Plan& plan) {
  const std::span<const Supernode> nodes = symbolic.supernodes;
  for (auto first = nodes.begin(); first != nodes.end();) {
    Segment segment{.values = {first->offset}};
    const auto used_with = [&](const Supernode& node) {
      return segment.slot_offset() + node.offset + node.size() - segment.values.begin;
    };
    const auto end = std::partition_point(first + 1, nodes.end(), [&](const Supernode& node) {
      return used_with(node) <= slot_entries;
    });
    const Supernode& last = end[-1];
    segment.supernodes = {first - nodes.begin(), end - nodes.begin()};
    segment.values.end = last.offset + last.size();
    segment.columns = {first->first, last.end()};
    plan.slot_entries = std::max(plan.slot_entries, round_up(used_with(last), 4));
    plan.segments.push_back(segment);
    first = end;
  }
}

/// Assigns the slot offsets of some supernodes and of their columns' diagonal entries.
void lay_out(const Symbolic& symbolic, Range supernodes, Index first_sum, Plan& plan) {
  auto segment = plan.segments.begin();
  for (Index s = supernodes.begin; s < supernodes.end; ++s) {
    while (s >= segment->supernodes.end) ++segment;
    const Supernode& node = symbolic.supernodes[s];
    const Index offset = segment->slot_offset() + node.offset - segment->values.begin;
    plan.lists.nodes[s] = {offset,     node.first_row, first_sum,  node.first,
                           node.width, node.below,     node.stride};
    for (Index j = 0; j < node.width; ++j) {
      plan.lists.diagonals[node.first + j] = offset + j * (node.stride + 1);
    }
    first_sum += node.below;
  }
}

/// The supernodes of earlier segments that update this one, in order.
std::vector<Vertex> updating_supernodes(const Symbolic& symbolic, const Segment& segment) {
  std::vector<Vertex> sources;
  if (segment.supernodes.begin == 0) return sources;
  for (Index k = symbolic.update_starts[segment.supernodes.begin];
       k < symbolic.update_starts[segment.supernodes.end]; ++k) {
    const Vertex source = symbolic.updates[k].source;
    if (source < segment.supernodes.begin) sources.push_back(source);
  }
  std::ranges::sort(sources);
  sources.erase(std::ranges::unique(sources).begin(), sources.end());
  return sources;
}

class Planner {
 public:
  Planner(const Symbolic& symbolic, const Limits& limits, int threads)
      : symbolic_(symbolic), limits_(limits), threads_(threads) {}

  Plan plan() && {
    plan_.sum_count = symbolic_.total_below;
    cut_segments(symbolic_, limits_.slot_entries, plan_);
    lay_out_and_sort();
    for (Index segment = 0; segment < std::ssize(plan_.segments); ++segment) add_pieces(segment);

    for_each_task(std::ssize(pieces_), threads_, [&](Index k, int) {
      LaunchBuilder counter(symbolic_, limits_, plan_);
      build(pieces_[k], counter);
      pieces_[k].cursor = counter.cursor();
      pieces_[k].tally = counter.tally();
      pieces_[k].scratch_entries = counter.scratch_entries();
    });
    const Cursor total = make_room();
    Array<Band> bands(total.bands);
    for_each_task(std::ssize(pieces_), threads_, [&](Index k, int) {
      LaunchBuilder writer(symbolic_, limits_, plan_);
      writer.write_from(pieces_[k].cursor, bands);
      build(pieces_[k], writer);
    });
    for (const Launch& launch : plan_.launches) plan_.flops += launch.flops;
    list_assembly(symbolic_, bands, total.scatters, plan_, threads_);
    return std::move(plan_);
  }

 private:
  enum class Stage : std::uint8_t { fetch, eliminate, forward, backward };

  /// One builder's work: some steps of one stage of a segment. A `fetch` stage has one step per
  /// updating supernode of earlier segments, a sweep has one per level, and elimination has two per
  /// level.
  struct Piece {
    Index segment;
    Stage stage;
    Range steps;
    Cursor cursor;  ///< its size, and then its start
    Tally tally;
    Index scratch_entries = 0;
  };

  struct Members {
    Levels levels;
    std::vector<Vertex> sources;
  };

  void lay_out_and_sort() {
    const Index parts = parts_for(threads_);
    const auto part = [&](Index k) { return even_part(symbolic_.count(), parts, k); };
    std::vector<Index> first_sums(parts + 1);
    for_each_task(parts, threads_, [&](Index k, int) {
      const Range range = part(k);
      Index sums = 0;
      for (Index s = range.begin; s < range.end; ++s) sums += symbolic_.supernodes[s].below;
      first_sums[k] = sums;
    });
    sizes_to_starts(first_sums, 1);

    const Index segments = std::ssize(plan_.segments);
    members_.resize(segments);
    plan_.lists.nodes.resize(symbolic_.count());
    plan_.lists.diagonals.resize(symbolic_.n());
    for_each_task(segments + parts, threads_, [&](Index k, int) {
      if (k >= segments)
        return lay_out(symbolic_, part(k - segments), first_sums[k - segments], plan_);
      const Segment& segment = plan_.segments[k];
      members_[k] = {Levels(symbolic_, segment.supernodes),
                     updating_supernodes(symbolic_, segment)};
    });
  }

  void add_pieces(Index segment) {
    const auto& [levels, sources] = members_[segment];
    for (Index earlier = 0, first = 0; first < std::ssize(sources); ++earlier) {
      const Index end = std::ranges::lower_bound(sources, plan_.segments[earlier].supernodes.end) -
                        sources.begin();
      if (end == first) continue;
      pieces_.push_back({segment, Stage::fetch, {std::exchange(first, end), end}});
      plan_.segments[segment].fetches.push_back({.segment = earlier});
    }
    // The lowest levels are by far the largest, so the pieces start short and grow.
    const auto add = [&](Stage stage, Index steps) {
      for (Index first = 0, end = 0; first < steps; first = end) {
        end = std::min(steps, first + 1 + first / 32);
        pieces_.push_back({segment, stage, {first, end}});
      }
    };
    add(Stage::eliminate, 2 * levels.count());
    add(Stage::forward, levels.count());
    add(Stage::backward, levels.count());
  }

  void build(const Piece& piece, LaunchBuilder& builder) const {
    const auto& [levels, sources] = members_[piece.segment];
    const Range columns = plan_.segments[piece.segment].columns;
    if (piece.stage == Stage::fetch) {
      return builder.update(std::span(sources).subspan(piece.steps.begin, piece.steps.size()),
                            columns, plan_.slot_entries);
    }
    for (Index step = piece.steps.begin; step < piece.steps.end; ++step) {
      if (piece.stage == Stage::forward) {
        builder.sweep(levels[step], true);
      } else if (piece.stage == Stage::backward) {
        builder.sweep(levels[levels.count() - 1 - step], false);
      } else if (step % 2 == 0) {
        builder.factor(levels[step / 2]);
      } else {
        builder.update(levels[step / 2], columns, 0);
      }
    }
  }

  /// Turns the pieces' sizes into their starts, and stores each segment's ranges.
  Cursor make_room() {
    Cursor total;
    for (Piece& piece : pieces_) {
      const Cursor size = std::exchange(piece.cursor, total);
      total += size;
      note_extent(piece, total);
      plan_.tally += piece.tally;
      plan_.scratch_entries = std::max(plan_.scratch_entries, piece.scratch_entries);
    }
    plan_.launches.resize(total.launches);
    plan_.large_products.resize(total.large_products);
    plan_.lists.strips.resize(total.strips);
    plan_.lists.products.resize(total.products);
    plan_.lists.blocks.resize(total.blocks);
    plan_.lists.chunks.resize(total.chunks);
    return total;
  }

  void note_extent(const Piece& piece, const Cursor& end) {
    Segment& segment = plan_.segments[piece.segment];
    const auto extend = [&](Range& range, Index Cursor::* list) {
      range = {range.empty() ? piece.cursor.*list : range.begin, end.*list};
    };
    if (piece.stage == Stage::fetch) {
      const auto is_unset = [](const Fetch& fetch) { return fetch.launches.empty(); };
      extend(std::ranges::find_if(segment.fetches, is_unset)->launches, &Cursor::launches);
    } else if (piece.stage == Stage::eliminate) {
      extend(segment.launches, &Cursor::launches);
    } else {
      extend(piece.stage == Stage::forward ? segment.forward_chunks : segment.backward_chunks,
             &Cursor::chunks);
    }
  }

  const Symbolic& symbolic_;
  const Limits& limits_;
  int threads_;
  Plan plan_;
  std::vector<Members> members_;  ///< of each segment
  std::vector<Piece> pieces_;
};

}  // namespace

double Lists::bytes() const {
  const auto total = [](const auto&... lists) {
    return (real_product(lists.size(), sizeof(lists.front())) + ...);
  };
  return total(diagonals, strips, products, blocks, targets, terms, places, nodes, chunks,
               row_starts, row_sums);
}

Plan make_plan(const Symbolic& symbolic, const Limits& limits, int threads) {
  return Planner(symbolic, limits, threads_for(symbolic.n() + 4 * symbolic.total_below, threads))
      .plan();
}

}  // namespace yoke::sparse::gpu

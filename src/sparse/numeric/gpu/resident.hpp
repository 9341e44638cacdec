#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "device/buffer.hpp"
#include "sparse/numeric/engine.hpp"
#include "sparse/numeric/gpu/budget.hpp"

namespace yoke::sparse::gpu {

/// An array in device memory that someone else owns.
template <class Item>
struct Slice {
  Item* items = nullptr;

  [[nodiscard]] Item* data() const { return items; }
  [[nodiscard]] List<Item> part(Range range) const { return {items + range.begin, range.size()}; }
};

/// Queues a copy to the job's device. The original must stay valid until the high-priority queue
/// has copied it.
template <class Item>
void upload(const Job& job, const Item* from, Item* to, Index count) {
  job.device.queue(device::Priority::high)
      .upload(device::Copy::array(from, to, count), job.context.host().info().units);
}

/// All that a factorization keeps in memory from one call to the next. On the device it is one
/// allocation, since each allocation takes as long as a small factorization.
template <class T>
class Resident {
 public:
  Resident(const Job& job, const Plan& plan)
      : sides(sides_of(job.elimination)),
        side_stride(sides == 1 ? 0 : plan.slot_entries * (plan.spills() ? 2 : 1)),
        spilled_entries(plan.spills() ? job.plan.stored_entries : 0),
        spilled(job.context.host(), sides * spilled_entries) {
    Index bytes = 0;
    const auto take = [&]<class Item>(Slice<Item>& slice, Index count, const Item* contents) {
      if (memory_) {
        slice.items = reinterpret_cast<Item*>(memory_->data() + bytes);
        if (contents != nullptr) upload(job, contents, slice.items, count);
      }
      bytes += round_up(count * Index{sizeof(Item)}, array_alignment);
    };
    for_each_array(job, plan, take);
    memory_.emplace(job.device, std::exchange(bytes, 0));
    for_each_array(job, plan, take);
    if (is_pivoted(job.elimination)) return;
    job.device.queue(device::Priority::high).fill(floors.data(), 0, job.plan.n() * sizeof(Real<T>));
  }

  /// The copies of one side of a segment between the host and the slot that starts at `slot_start`.
  [[nodiscard]] device::Copy fetch(const Segment& segment, int side, Index slot_start) const {
    return device::Copy::array<T>(
        spilled.data() + side * spilled_entries + segment.values.begin,
        slots.data() + side * side_stride + slot_start + segment.slot_offset(),
        segment.values.size());
  }
  [[nodiscard]] device::Copy spill(const Segment& segment, int side) const {
    return device::Copy::array<T>(slots.data() + side * side_stride + segment.slot_offset(),
                                  spilled.data() + side * spilled_entries + segment.values.begin,
                                  segment.values.size());
  }

  int sides;
  Index side_stride;          ///< in the slots
  Index spilled_entries;      ///< of each side
  device::Buffer<T> spilled;  ///< on the host

  Slice<T> slots;
  Slice<T> scratch;
  Slice<T> operands;  ///< for each queue, the signed B of a large product
  Slice<T> values;    ///< for a matrix on the host
  Slice<T> vectors;   ///< for a solve with one right-hand side
  Slice<Real<T>> pivots;
  Slice<Real<T>> phases;
  Slice<Real<T>> diagonal;
  Slice<Real<T>> floors;
  Slice<unsigned> arrivals;
  Slice<Findings> findings;
  Slice<unsigned> word;  ///< a flag or a counter, for whichever kernel is running

  Slice<Vertex> order;
  Slice<Vertex> rows;
  Slice<Index> placement_starts;
  Slice<Placement> placements;
  Slice<Index> diagonals;
  Slice<Strip> strips;
  Slice<Product> products;
  Slice<Block> blocks;
  Slice<Target> targets;
  Slice<Term> terms;
  Slice<int> places;
  Slice<Node> nodes;
  Slice<Chunk> chunks;
  Slice<Index> row_starts;
  Slice<Index> row_sums;

 private:
  /// Calls `take(slice, count, contents)`, with null contents for a work array.
  template <class Take>
  void for_each_array(const Job& job, const Plan& plan, Take take) {
    const auto work = [&]<class Item>(Slice<Item>& slice, Index count) {
      take(slice, count, static_cast<const Item*>(nullptr));
    };
    const auto list = [&](auto& slice, const auto& items) {
      take(slice, std::ssize(items), items.data());
    };
    const Symbolic& symbolic = job.plan;
    work(slots, sides * plan.slot_entries * (plan.spills() ? 2 : 1));
    work(scratch, sides * plan.scratch_entries);
    work(operands, has_signs(job.elimination) ? device::queue_count * plan.operand_entries : 0);
    work(values, job.pattern.entries());
    work(vectors, entries_per_right_hand_side(symbolic));
    work(pivots, symbolic.n());
    work(diagonal, symbolic.n());
    work(is_pivoted(job.elimination) ? phases : floors, symbolic.n());
    work(arrivals, symbolic.n());
    work(findings, 1);
    work(word, 1);
    list(order, symbolic.order);
    list(rows, symbolic.rows);
    list(placement_starts, symbolic.placement_starts);
    list(placements, symbolic.placements);
    list(diagonals, plan.lists.diagonals);
    list(strips, plan.lists.strips);
    list(products, plan.lists.products);
    list(blocks, plan.lists.blocks);
    list(targets, plan.lists.targets);
    list(terms, plan.lists.terms);
    list(places, plan.lists.places);
    list(nodes, plan.lists.nodes);
    list(chunks, plan.lists.chunks);
    list(row_starts, plan.lists.row_starts);
    list(row_sums, plan.lists.row_sums);
  }

  std::optional<device::Buffer<std::byte>> memory_;
};

}  // namespace yoke::sparse::gpu

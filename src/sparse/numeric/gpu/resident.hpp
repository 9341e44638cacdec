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
      : spilled(job.context.host(), plan.spills() ? job.plan.stored_entries : 0) {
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
    job.device.queue(device::Priority::high).fill(floors.data(), 0, job.plan.n() * sizeof(Real<T>));
  }

  /// The copies of a segment between the host and the slot that starts at `slot_start`.
  [[nodiscard]] device::Copy fetch(const Segment& segment, Index slot_start) const {
    return device::Copy::array<T>(spilled.data() + segment.values.begin,
                                  slots.data() + slot_start + segment.slot_offset(),
                                  segment.values.size());
  }
  [[nodiscard]] device::Copy spill(const Segment& segment) const {
    return device::Copy::array<T>(slots.data() + segment.slot_offset(),
                                  spilled.data() + segment.values.begin, segment.values.size());
  }

  device::Buffer<T> spilled;  ///< on the host

  Slice<T> slots;
  Slice<T> scratch;
  Slice<T> values;   ///< for a matrix on the host
  Slice<T> vectors;  ///< for a solve with one right-hand side
  Slice<Real<T>> pivots;
  Slice<Real<T>> diagonal;
  Slice<Real<T>> floors;
  Slice<unsigned> arrivals;
  Slice<unsigned> words;  ///< two flags or counters, for whichever kernels are running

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
    work(slots, plan.slot_entries * (plan.spills() ? 2 : 1));
    work(scratch, plan.scratch_entries);
    work(values, job.pattern.entries());
    work(vectors, entries_per_right_hand_side(symbolic));
    work(pivots, symbolic.n());
    work(diagonal, symbolic.n());
    work(floors, symbolic.n());
    work(arrivals, symbolic.n());
    work(words, 2);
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

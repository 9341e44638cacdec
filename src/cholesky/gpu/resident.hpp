#pragma once

#include <memory>
#include <span>

#include "cholesky/gpu/plan.hpp"
#include "device/buffer.hpp"
#include "device/context_state.hpp"

namespace yoke::cholesky::gpu {

/// A copy of a list in device memory. The original must stay until the high queue has taken it.
template <class Item>
class Uploaded {
 public:
  Uploaded(device::Device& device, std::span<const Item> items)
      : buffer_(device, std::ssize(items)), count_(std::ssize(items)) {
    device.queue(device::Priority::high)
        .copy(device::Copy::array(items.data(), buffer_.data(), count_));
  }

  [[nodiscard]] const Item* data() const { return buffer_.data(); }
  [[nodiscard]] List<Item> part(Range range) const { return {data() + range.begin, range.size()}; }

 private:
  device::Buffer<Item> buffer_;
  Index count_;
};

/// All that a factorization keeps in memory from one call to the next.
template <class T>
struct Resident {
  Resident(ContextState& context, device::Device& gpu, const Symbolic& symbolic, const Plan& plan)
      : slots(gpu, plan.slot_entries * (plan.spills() ? 2 : 1)),
        scratch(gpu, plan.scratch_entries),
        pivots(gpu, symbolic.n()),
        arrivals(gpu, symbolic.n()),
        word(gpu, 1),
        spilled(context.host(), plan.spills() ? symbolic.stored_entries : 0),
        order(gpu, symbolic.order),
        rows(gpu, symbolic.rows),
        entries(gpu, plan.lists.entries),
        diagonals(gpu, plan.lists.diagonals),
        strips(gpu, plan.lists.strips),
        products(gpu, plan.lists.products),
        blocks(gpu, plan.lists.blocks),
        targets(gpu, plan.lists.targets),
        terms(gpu, plan.lists.terms),
        places(gpu, plan.lists.places),
        nodes(gpu, plan.lists.nodes),
        chunks(gpu, plan.lists.chunks),
        row_starts(gpu, plan.lists.row_starts),
        row_sums(gpu, plan.lists.row_sums) {}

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

  device::Buffer<T> slots;
  device::Buffer<T> scratch;
  device::Buffer<Real<T>> pivots;
  device::Buffer<unsigned> arrivals;
  device::Buffer<unsigned> word;  ///< a flag or a counter, for whichever kernel is running
  device::Buffer<T> spilled;      ///< on the host

  Uploaded<Vertex> order;
  Uploaded<Vertex> rows;
  Uploaded<Entry> entries;
  Uploaded<Index> diagonals;
  Uploaded<Strip> strips;
  Uploaded<Product> products;
  Uploaded<Block> blocks;
  Uploaded<Target> targets;
  Uploaded<Term> terms;
  Uploaded<int> places;
  Uploaded<Node> nodes;
  Uploaded<Chunk> chunks;
  Uploaded<Index> row_starts;
  Uploaded<Index> row_sums;
};

}  // namespace yoke::cholesky::gpu

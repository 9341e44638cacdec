#pragma once

#include <span>

#include "sparse/numeric/gpu/plan.hpp"

namespace yoke::sparse::gpu {

/// The columns of a supernode's update that one product leaves in the scratch.
struct Band {
  Vertex source;
  int first;  ///< among the rows below the source
  int cols;
  int offset;  ///< in the scratch
  int stride;
  int scatter;  ///< which of the plan's scatters takes it from there
};

/// An offset into each of the lists that a `LaunchBuilder` writes.
struct Cursor {
  Index launches = 0;
  Index scatters = 0;
  Index strips = 0;
  Index products = 0;
  Index large_products = 0;
  Index blocks = 0;
  Index bands = 0;
  Index chunks = 0;

  Cursor& operator+=(const Cursor& other);
};

/// Lists launches and their tasks, for a plan whose `nodes` are laid out. Several builders can work
/// on one plan: each first counts what it would write, and then writes from its own cursor. A
/// scatter's targets are left for `list_assembly`.
class LaunchBuilder {
 public:
  /// One that only counts.
  LaunchBuilder(const Symbolic& symbolic, const Limits& limits, Plan& plan)
      : symbolic_(symbolic), limits_(limits), plan_(plan), lists_(plan.lists) {}

  void write_from(const Cursor& start, Array<Band>& bands) {
    at_ = start;
    bands_ = &bands;
  }

  /// Factors supernodes that do not depend on each other, and that come widest first.
  void factor(std::span<const Vertex> level);

  /// Subtracts the updates of finished `sources` from the `columns` of the matrix. The sources'
  /// panels are `slot_start` further on in the device's memory than their nodes say.
  void update(std::span<const Vertex> sources, Range columns, Index slot_start);

  /// Lists the chunks of such a level for a sweep.
  void sweep(std::span<const Vertex> level, bool forward);

  [[nodiscard]] const Cursor& cursor() const { return at_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] Index scratch_entries() const { return scratch_entries_; }

 private:
  /// What the scratch holds.
  struct Pending {
    Index entries = 0;
    Index terms = 0;
    Index total_length = 0;
  };

  template <class Item>
  void append(Array<Item>& list, Index& at, const Item& item) const {
    if (bands_ != nullptr) list[at] = item;
    ++at;
  }

  void add_strip(const Node& node, Range cols);
  void add_panel_update(const Node& node, Range cols, Range depth);
  void add_product(const Product& product);
  void begin(Launch::Kind kind, Into into);
  void end();
  void update_from(Vertex source, Range columns, Index slot_start);
  void scatter_scratch();

  const Symbolic& symbolic_;
  Limits limits_;
  Plan& plan_;
  Lists& lists_;
  Array<Band>* bands_ = nullptr;  ///< null while counting
  Cursor at_;
  Launch launch_;
  Pending pending_;
  Tally tally_;
  Index scratch_entries_ = 0;
};

}  // namespace yoke::sparse::gpu

#pragma once

#include <algorithm>
#include <span>

#include "core/lists.hpp"
#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse::gpu {

/// A range of supernodes, grouped into levels by their height in the tree. A level lists its widest
/// first: their blocks take longest, and so should start soonest.
class Levels {
 public:
  Levels() = default;

  Levels(const Symbolic& symbolic, Range supernodes) {
    struct Key {
      Vertex height;
      Vertex width;
    };
    Array<Key> keys(supernodes.size(), Key{});
    Key most{};
    for (Index k = 0; k < supernodes.size(); ++k) {
      const Supernode& node = symbolic.supernodes[supernodes.begin + k];
      keys[k].width = node.width;
      most = {std::max(most.height, keys[k].height), std::max(most.width, node.width)};
      if (node.parent == none || node.parent >= supernodes.end) continue;
      Vertex& above = keys[node.parent - supernodes.begin].height;
      above = std::max(above, keys[k].height + 1);
    }
    Array<Vertex> widest_first;
    fill_lists(most.width, starts_, widest_first, [&](auto emit) {
      for (Vertex k = 0; k < supernodes.size(); ++k) emit(most.width - keys[k].width, k);
    });
    fill_lists(most.height + 1, starts_, members_, [&](auto emit) {
      for (const Vertex k : widest_first) {
        emit(keys[k].height, static_cast<Vertex>(supernodes.begin + k));
      }
    });
  }

  [[nodiscard]] Index count() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] std::span<const Vertex> operator[](Index level) const {
    return {members_.data() + starts_[level], members_.data() + starts_[level + 1]};
  }

 private:
  Array<Index> starts_;
  Array<Vertex> members_;
};

}  // namespace yoke::sparse::gpu

#pragma once

#include <span>
#include <string>
#include <vector>

#include "comm/group.hpp"
#include "yoke/context.hpp"

namespace yoke::comm {

/// Moves arrays of which each rank has a run of items for each other. Scatter and gather are the
/// cases in which only one rank sends, or receives. Counts have 64 bits.
class AllToAll {
 public:
  /// Tells each rank what to expect: this one has `counts[k]` items for rank k, and none for the
  /// ranks past the end of `counts`.
  AllToAll(Group ranks, std::vector<Index> counts);

  /// The items that this rank gets.
  [[nodiscard]] Index incoming() const { return received_.back(); }

  /// In `from` the runs are in the order of their receivers, and in `to` in that of their senders.
  void pass(const void* from, void* to, Index item_bytes);

  /// For the ledger: all that this rank has sent, a message as a call.
  [[nodiscard]] Step step(std::string name) const;

 private:
  void pass(const void* from, std::span<const Index> sent, void* to,
            std::span<const Index> received, Index item_bytes);

  Group ranks_;
  std::vector<Index> sent_;  ///< where each rank's run starts, and where the last ends
  std::vector<Index> received_;
  Traffic traffic_;
  double seconds_ = 0;
};

/// The counts with which rank 0 distributes its `items` evenly.
std::vector<Index> even_deal(const Group& ranks, Index items);

}  // namespace yoke::comm

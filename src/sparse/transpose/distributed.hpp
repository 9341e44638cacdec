#pragma once

#include <functional>
#include <span>
#include <vector>

#include "comm/all_to_all.hpp"
#include "core/array.hpp"
#include "sparse/transpose/call.hpp"
#include "sparse/transpose/job.hpp"

namespace yoke::transpose {

/// Transposes a matrix or tensor of which each rank holds some entries, on its host.
///
/// Each entry travels once, to the rank that owns its coordinate in the output's first mode, and
/// each rank sorts what it gets by the transposition of one process. Entries arrive in the order of
/// their senders and keep their order on the way. So the ranks' outputs, one after another, are the
/// stable transposition of their inputs, one after another.
class Distributed {
 public:
  /// Runs a step that passes no messages, and that may fail on some ranks only.
  using Guard = std::function<void(const std::function<void()>&)>;

  /// `keys` are this rank's valid coordinates in the mode that comes first in the output. Rank k
  /// gets those from `cuts[k]` up to `cuts[k + 1]`; the cuts are the same on every rank.
  Distributed(
      ContextState& context, const comm::Group& ranks, IndexArray keys, Index entries,
      std::span<const Index> cuts, Guard guard = [](const auto& step) { step(); });

  /// Of this rank's output.
  [[nodiscard]] Index entries() const { return routes_.incoming(); }

  /// Once, with a valid job that has those keys, and room for `entries()`. The ledger gets the
  /// messages as the step "exchange".
  void run(const TensorJob& job);

 private:
  std::vector<Index> order_by_owner(IndexArray keys, Index entries, std::span<const Index> cuts);

  Call call_;
  Guard guard_;
  Array<Index> sources_;  ///< this rank's entries in the order in which they leave
  comm::AllToAll routes_;
};

/// Cuts of a mode of this `length` that give `ranks` about equal shares of the `keys`, judged by a
/// sample. Equal keys stay together, so a share may be empty.
std::vector<Index> balanced_cuts(std::span<const Index> keys, Index length, int ranks);

}  // namespace yoke::transpose

#include "suite/ranks/team.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::suite {

std::string Team::name_of(int rank) const {
  return fmt::format("rank {} ({} of {})", rank, bindings_[rank].device, bindings_[rank].host);
}

int Team::ranks_on_host() const {
  return static_cast<int>(
      std::ranges::count(bindings_, bindings_[ranks_.rank()].host, &comm::RankBinding::host));
}

int Team::ranks_on_device() const {
  int count = 0;
  for (int rank = 0; rank < ranks_.size(); ++rank) count += share_a_device(rank, ranks_.rank());
  return count;
}

/// Where a scheduler shows each rank one GPU, they all call theirs cuda:0, and only UUIDs differ.
bool Team::share_a_device(int rank, int other) const {
  const comm::RankBinding& a = bindings_[rank];
  const comm::RankBinding& b = bindings_[other];
  return a.host == b.host && a.uuid == b.uuid && (!a.uuid.empty() || a.device == b.device);
}

void Team::start_together(const ContextState& context, std::string_view task) const {
  context.report({task, 0});
  static_cast<void>(barrier({.is_at_work = true, .is_elsewhere = true}));
}

void Team::finish() const {
  while (barrier({.is_elsewhere = true}).is_at_work) {
  }
}

Team::State Team::barrier(State own) const {
  ranks_.all_merge(std::span(&own, 1), [](std::span<State> any, std::span<const State> other) {
    any[0].is_at_work |= other[0].is_at_work;
    any[0].is_elsewhere |= other[0].is_elsewhere;
  });
  return own;
}

}  // namespace yoke::suite

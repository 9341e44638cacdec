#include "comm/all_to_all.hpp"

#include <algorithm>
#include <numeric>

namespace yoke::comm {

AllToAll::AllToAll(Group ranks, std::vector<Index> counts)
    : ranks_(std::move(ranks)), sent_(ranks_.size() + 1), received_(ranks_.size() + 1) {
  counts.resize(ranks_.size());
  std::vector<Index> one_each(ranks_.size() + 1);
  std::iota(one_each.begin(), one_each.end(), 0);
  pass(counts.data(), one_each, &received_[1], one_each, sizeof(Index));
  std::partial_sum(counts.begin(), counts.end(), sent_.begin() + 1);
  std::partial_sum(received_.begin(), received_.end(), received_.begin());
}

void AllToAll::pass(const void* from, void* to, Index item_bytes) {
  pass(from, sent_, to, received_, item_bytes);
}

void AllToAll::pass(const void* from, std::span<const Index> sent, void* to,
                    std::span<const Index> received, Index item_bytes) {
  const auto run = [item_bytes](auto* items, std::span<const Index> starts, int rank) {
    return std::span(items + starts[rank] * item_bytes, items + starts[rank + 1] * item_bytes);
  };
  const auto* const source = static_cast<const std::byte*>(from);
  auto* const target = static_cast<std::byte*>(to);
  const int own = ranks_.rank();
  const Traffic before = ranks_.traffic();
  const Stopwatch clock;

  std::ranges::copy(run(source, sent, own), run(target, received, own).begin());
  std::vector<Send> sends;
  std::vector<Receive> receives;
  // Each starts with its neighbour, so that they do not all send to the same rank at once.
  for (int distance = 1; distance < ranks_.size(); ++distance) {
    const int other = (own + distance) % ranks_.size();
    sends.push_back({other, run(source, sent, other)});
    receives.push_back({other, run(target, received, other)});
  }
  ranks_.exchange(std::move(sends), std::move(receives));

  seconds_ += clock.seconds();
  traffic_.messages += ranks_.traffic().messages - before.messages;
  traffic_.bytes += ranks_.traffic().bytes - before.bytes;
}

Step AllToAll::step(std::string name) const {
  return {.name = std::move(name),
          .device = "mpi",
          .calls = traffic_.messages,
          .seconds = seconds_,
          .bytes = traffic_.bytes};
}

std::vector<Index> even_deal(const Group& ranks, Index items) {
  std::vector<Index> counts(ranks.rank() == 0 ? ranks.size() : 0);
  for (Index rank = 0; rank < std::ssize(counts); ++rank) {
    counts[rank] = (items + ranks.size() - 1 - rank) / ranks.size();
  }
  return counts;
}

}  // namespace yoke::comm

#pragma once

#include <cstdint>

#include "suite/harness.hpp"

namespace yoke::suite::joint {

/// Pairs of ranks that pass a message there and back, between the hosts' memories.
class PingPong {
 public:
  /// The first half of the `participants` is paired with the second, which a launcher puts farthest
  /// away. With an odd count, one is left out.
  PingPong(const Harness& harness, std::span<const int> participants, Index bytes);

  [[nodiscard]] bool participates() const { return partner_.has_value(); }

  /// Exchanges messages for at least `duration`, and returns half of a round trip's seconds.
  double exchange_for(double duration);

  /// Of the last message that arrived.
  [[nodiscard]] std::string check();

  /// In microseconds.
  [[nodiscard]] Metric latency(std::string name) const;
  [[nodiscard]] Metric bandwidth(std::string name) const;

 private:
  void round_trip();

  const Harness& harness_;
  std::optional<int> partner_;
  bool sends_first_ = false;
  std::vector<std::uint8_t> sent_;
  std::vector<std::uint8_t> received_;
};

std::vector<int> all_ranks(const Harness& harness);

}  // namespace yoke::suite::joint

#include "suite/joint/ping_pong.hpp"

#include <numeric>

#include "core/stopwatch.hpp"
#include "suite/ranks/team.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::joint {
namespace {

/// Never 0, which is what a buffer holds before a message arrives.
std::uint8_t byte_at(Index k) {
  return static_cast<std::uint8_t>(1 + random_bits(3, k) % 255);
}

/// What the initiating rank sends its partner after each batch of round trips, outside the timing.
struct Score {
  double seconds = 0;
  Index round_trips = 0;
};

}  // namespace

PingPong::PingPong(const Harness& harness, std::span<const int> participants, Index bytes)
    : harness_(harness), sent_(bytes), received_(bytes) {
  const Index pairs = std::ssize(participants) / 2;
  const Index place =
      std::ranges::find(participants, harness.team().ranks().rank()) - participants.begin();
  sends_first_ = place < pairs;
  if (place < 2 * pairs) partner_ = participants[sends_first_ ? place + pairs : place - pairs];
  for (Index k = 0; k < bytes; ++k) sent_[k] = byte_at(k);
}

void PingPong::round_trip() {
  const comm::Group& ranks = harness_.team().ranks();
  const comm::Receive receive{*partner_, std::as_writable_bytes(std::span(received_))};
  if (sends_first_)
    return ranks.exchange({{*partner_, std::as_bytes(std::span(sent_))}}, {receive});
  ranks.exchange({}, {receive});
  ranks.exchange({{*partner_, receive.bytes}}, {});
}

double PingPong::exchange_for(double duration) {
  if (!participates()) return 0;
  const Index rally = std::clamp<Index>((1 << 20) / std::ssize(sent_), 1, 64);
  const comm::Group& ranks = harness_.team().ranks();
  Score score;
  const std::span message = std::as_writable_bytes(std::span(&score, 1));
  do {
    const Stopwatch clock;
    for (Index k = 0; k < rally; ++k) round_trip();
    if (sends_first_) {
      score = {score.seconds + clock.seconds(), score.round_trips + rally};
      ranks.exchange({{*partner_, message}}, {});
    } else {
      ranks.exchange({}, {{*partner_, message}});
    }
  } while (score.seconds < duration);
  return score.seconds / real_product(2, score.round_trips);
}

std::string PingPong::check() {
  if (!participates()) return "";
  return compare(harness_.with_fault(std::span(received_)), harness_.threads(), byte_at);
}

Metric PingPong::latency(std::string name) const {
  return {std::move(name), fmt::format("{:8}B", sent_.size()), "MicroSeconds", 1e6, true};
}

Metric PingPong::bandwidth(std::string name) const {
  return {std::move(name), fmt::format("{:8}B", sent_.size()), "GB/s",
          real_product(sent_.size()) / 1e9};
}

std::vector<int> all_ranks(const Harness& harness) {
  std::vector<int> ranks(harness.team().ranks().size());
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

}  // namespace yoke::suite::joint

// Whether messages and copies to the devices slow each other: each is timed alone, and then both at
// once. A trial keeps each going for the same span of time, so that they overlap throughout.

#include <future>

#include "suite/joint/benchmarks.hpp"
#include "suite/joint/measure.hpp"
#include "suite/joint/ping_pong.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::joint {
namespace {

using Word = std::uint32_t;

Word word_at(Index k) {
  return static_cast<Word>(random_bits(4, k));
}

/// Copies from pinned memory to the device.
class Download {
 public:
  explicit Download(Harness& harness)
      : harness_(harness),
        target_(harness.scratch<Word>(harness.settings().smoke ? 1 << 10 : 4 << 20)),
        pinned_(harness.runtime().pinned(target_.storage().bytes())) {
    for_each_index(target_.size(), harness.threads(), [&](Index k) { source()[k] = word_at(k); });
  }

  void clear() { harness_.fill(target_.storage(), 0xff); }

  /// Copies for at least `duration`, and returns one copy's seconds. It reports no progress, so any
  /// thread may call it.
  [[nodiscard]] double repeat(double duration) const {
    const device::Current current(harness_.device());
    device::Queue& queue = harness_.queue();
    const Stopwatch clock;
    Index copies = 0;
    do {
      queue.copy(device::Copy::array(source(), target_.data(), target_.size()));
      if (!queue.record()->wait_for(std::chrono::minutes(1))) {
        throw DeviceError("a copy to the device has not finished in a minute");
      }
      ++copies;
    } while (clock.seconds() < duration);
    return clock.seconds() / real_product(copies);
  }

  [[nodiscard]] std::string check() const {
    return compare(harness_.fetch(target_), harness_.threads(), word_at);
  }

  [[nodiscard]] Metric speed(std::string name, const std::string& beside = "") const {
    return {std::move(name), fmt::format("{}kB{}", target_.storage().bytes() / 1024, beside),
            "GB/sec", target_.bytes() / 1e9};
  }

 private:
  [[nodiscard]] Word* source() const { return reinterpret_cast<Word*>(pinned_.get()); }

  Harness& harness_;
  Data<Word> target_;
  std::shared_ptr<std::byte> pinned_;
};

/// Either may be null. The trials are of a copy, and of a message.
std::vector<Trials> measure_at_once(Harness& harness, Download* download, PingPong* ping_pong) {
  const double duration = harness.settings().smoke ? 0 : 0.02;
  const bool participates = ping_pong != nullptr && ping_pong->participates();
  const Run run = [&] {
    std::future<double> copying =
        std::async(download != nullptr && participates ? std::launch::async : std::launch::deferred,
                   [&] { return download != nullptr ? download->repeat(duration) : 0; });
    const double message_seconds = participates ? ping_pong->exchange_for(duration) : 0;
    return std::vector{copying.get(), message_seconds};
  };
  if (download != nullptr) download->clear();
  return measure(harness, "pinned, ping-pong", run, [&] {
    const std::string failure = download != nullptr ? download->check() : "";
    return failure.empty() && participates ? ping_pong->check() : failure;
  });
}

void contend(Harness& harness, bool copies, std::span<const int> participants) {
  const auto download = copies ? std::make_unique<Download>(harness) : nullptr;
  const Trials base_speed = measure_at_once(harness, download.get(), nullptr).front();
  if (copies) harness.report(download->speed("BASESPEED"), {base_speed});

  for (const Index bytes : {1, 1 << 10, 16 << 10}) {
    PingPong alone(harness, participants, bytes);
    const Trials base_latency = measure_at_once(harness, nullptr, &alone).back();
    PingPong ping_pong(harness, participants, bytes);
    const std::vector<Trials> both = measure_at_once(harness, download.get(), &ping_pong);
    if (copies) {
      harness.report(download->speed("CONTSPEED", fmt::format("_beside_{}B", bytes)),
                     {both.front()});
    }
    if (!ping_pong.participates()) continue;
    harness.report(alone.latency("BASELATENCY"), {base_latency});
    harness.report(ping_pong.latency("CONTLATENCY"), {both.back()});
  }
}

}  // namespace

/// The first rank on each device copies, and the others exchange messages.
void run_contention_by_ranks(Harness& harness) {
  const Team& team = harness.team();
  std::vector<int> copiers;
  std::vector<int> participants;
  for (const int rank : all_ranks(harness)) {
    const bool is_first =
        std::ranges::none_of(copiers, [&](int other) { return team.share_a_device(rank, other); });
    (is_first ? copiers : participants).push_back(rank);
  }
  if (participants.size() < 2)
    return harness.omit("it needs two ranks more than there are devices");
  contend(harness, std::ranges::count(copiers, team.ranks().rank()) > 0, participants);
}

void run_contention_by_threads(Harness& harness) {
  contend(harness, true, all_ranks(harness));
}

}  // namespace yoke::suite::joint

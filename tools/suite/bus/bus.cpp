// Copies between pinned host memory and the device.

#include "suite/bus/peers.hpp"
#include "suite/ceilings.hpp"
#include "suite/registration.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace {

using Word = std::uint32_t;

Word word_at(Index k) {
  return static_cast<Word>(random_bits(2, k));
}

Index max_words(const Harness& harness, Index max_bytes) {
  const Index bytes = harness.settings().smoke ? 4096 : std::min(max_bytes, harness.large_bytes());
  return bytes / Index{sizeof(Word)};
}

/// One direction of the bus, for copies of up to `most` words. SHOC's "download" is to the device.
class Direction {
 public:
  Direction(Harness& harness, bool to_device, Index most)
      : harness_(harness), pinned_(harness.runtime().pinned(most * sizeof(Word))) {
    if (to_device) {
      for_each_index(most, harness.threads(), [&](Index k) { on_host()[k] = word_at(k); });
    } else {
      source_ = harness.input<Word>(most, word_at);
    }
  }

  /// Clears the target for copies of `count` words.
  void prepare(Index count) {
    count_ = count;
    if (source_) {
      for_each_index(count, harness_.threads(), [&](Index k) { on_host()[k] = 0; });
    } else {
      target_.reset();
      target_ = harness_.output<Word>(count);
    }
  }

  void copy(device::Queue& queue) const {
    queue.copy(source_ ? device::Copy::array(source_->data(), on_host(), count_)
                       : device::Copy::array(on_host(), target_->data(), count_));
  }

  [[nodiscard]] std::string check() const {
    return compare(
        source_ ? harness_.with_fault(std::span(on_host(), count_)) : harness_.fetch(*target_),
        harness_.threads(), word_at);
  }

 private:
  [[nodiscard]] Word* on_host() const { return reinterpret_cast<Word*>(pinned_.get()); }

  Harness& harness_;
  std::shared_ptr<std::byte> pinned_;
  std::optional<Data<Word>> source_;
  std::optional<Data<Word>> target_;
  Index count_ = 0;
};

Metric speed(std::string name, Index count) {
  const double bytes = real_product(count, sizeof(Word));
  return {.name = std::move(name),
          .attribute = fmt::format("{:7}kB", count * sizeof(Word) / 1024),
          .unit = "GB/sec",
          .amount = bytes / 1e9,
          .demand = {.bus_bytes = bytes}};
}

void sweep(Harness& harness, bool to_device, Index least, Index most) {
  const std::string name = to_device ? "Download" : "Readback";
  Direction direction(harness, to_device, most);
  for (Index count = least; count <= most; count *= 2) {
    direction.prepare(count);
    const Trials trials = harness.measure(
        {.name = "pinned", .run = [&] { direction.copy(harness.queue()); }, .keeps_cache = true},
        [&] { return direction.check(); });
    const Metric rate = speed(name + "Speed", count);
    harness.report(rate, {trials});
    harness.report({name + "Time", rate.attribute, "ms", 1e3, true, true}, {trials});
  }
}

template <bool to_device>
void run_one_way(Harness& harness) {
  sweep(harness, to_device, 1024 / sizeof(Word), max_words(harness, 512 << 20));
}

void run_both_ways(Harness& harness) {
  const Index count = max_words(harness, 128 << 20);
  Direction down(harness, true, count);
  Direction back(harness, false, count);
  down.prepare(count);
  back.prepare(count);
  const auto copy_both = [&, &other = harness.device().queue(device::Priority::low)] {
    down.copy(harness.queue());
    back.copy(other);
    harness.queue().wait(*other.record());
  };
  const Trials trials = harness.measure(
      {.name = "pinned", .run = copy_both, .by_wall_clock = true, .keeps_cache = true},
      [&] { return down.check() + back.check(); });
  Metric rate = speed("BidirectionalSpeed", count);
  rate.amount *= 2;  // while each direction has a ceiling of its own
  harness.report(rate, {trials});
}

}  // namespace

void probe_bus(Harness& harness) {
  const Index count = max_words(harness, 64 << 20);
  sweep(harness, true, count, count);
}

void add_bus(Catalog& catalog) {
  catalog.insert(
      catalog.end(),
      {{"BusSpeedDownload", 0, "copies to the device", run_one_way<true>, Runs::off_the_cpu},
       {"BusSpeedReadback", 0, "copies from the device", run_one_way<false>, Runs::off_the_cpu},
       {"BusSpeedBoth", 0, "copies both ways at once", run_both_ways, Runs::off_the_cpu, false},
       {"PeerCopy", 0, "copies to each other GPU", run_peer_copies, Runs::on_cuda, false}});
}

}  // namespace yoke::suite

// The latency and the bandwidth of messages, with all pairs of ranks exchanging at once.

#include "suite/joint/benchmarks.hpp"
#include "suite/joint/measure.hpp"
#include "suite/joint/ping_pong.hpp"

namespace yoke::suite::joint {
namespace {

template <class MetricOf>
void sweep(Harness& harness, Index min_bytes, Index max_bytes, MetricOf metric_of) {
  const bool is_smoke = harness.settings().smoke;
  for (Index bytes = min_bytes; bytes <= (is_smoke ? min_bytes : max_bytes); bytes *= 2) {
    PingPong ping_pong(harness, all_ranks(harness), bytes);
    const std::vector<Trials> trials = measure(
        harness, "ping-pong",
        [&] { return std::vector{ping_pong.exchange_for(is_smoke ? 0 : 1e-3)}; },
        [&] { return ping_pong.check(); });
    if (ping_pong.participates()) {
      harness.report(metric_of(ping_pong), trials);
    } else if (bytes == min_bytes) {
      harness.omit("it has no partner");
    }
  }
}

}  // namespace

void run_latency(Harness& harness) {
  sweep(harness, 1, 16 << 10,
        [](const PingPong& ping_pong) { return ping_pong.latency("MPILatency"); });
}

void run_bandwidth(Harness& harness) {
  sweep(harness, 32 << 10, 32 << 20,
        [](const PingPong& ping_pong) { return ping_pong.bandwidth("MPIBandwidth"); });
}

}  // namespace yoke::suite::joint

#include "suite/bus/peers.hpp"

#include "suite/vendor.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace {

using Word = std::uint32_t;

void copy_to(Harness& harness, const device::DeviceInfo& info, const Data<Word>& source) {
  ContextState peer_context({.device = info.id()});
  device::Device& peer = peer_context.place({});
  device::Queue& peer_queue = peer.queue(device::Priority::high);
  peer_context.require_memory(peer, source.bytes(), "the copy");
  const device::Buffer<Word> target(peer, source.size());
  peer_queue.fill(target.data(), 0, source.storage().bytes());
  peer_context.finish(peer, peer_queue, {});

  const bool is_direct = Primitives::load().link(harness.device(), info.index);
  const auto copy = [&] {
    harness.queue().copy(device::Copy::array(source.data(), target.data(), source.size()));
  };
  const Check check = [&] {
    std::vector<Word> arrived(source.size());
    peer_queue.copy(device::Copy::array(target.data(), arrived.data(), source.size()));
    peer_context.finish(peer, peer_queue, {});
    return compare(harness.with_fault(std::span(arrived)), harness.threads(),
                   [sent = source.on_host()](Index k) { return sent[k]; });
  };
  const Route route{
      .name = is_direct ? "direct" : "through the host", .run = copy, .keeps_cache = true};
  harness.report({.name = fmt::format("PeerSpeed-{}", info.index),
                  .attribute = fmt::format("{}kB", source.storage().bytes() / 1024),
                  .unit = "GB/sec",
                  .amount = source.bytes() / 1e9},
                 {harness.measure(route, check)});
}

}  // namespace

void run_peer_copies(Harness& harness) {
  std::vector<device::DeviceInfo> peers = harness.context().gpu_inventory().devices;
  const bool stands_in = harness.settings().smoke && peers.size() == 1;
  std::erase_if(peers, [&](const device::DeviceInfo& gpu) {
    return !gpu.problem.empty() || (gpu.index == harness.device().info().index && !stands_in);
  });
  if (peers.empty()) return harness.omit("there is no other GPU");

  const Index count = harness.settings().smoke ? 1024 : harness.large_bytes() / 16;
  const Data<Word> source = harness.input<Word>(count, [](Index k) { return random_bits(3, k); });
  for (const device::DeviceInfo& peer : peers) copy_to(harness, peer, source);
}

}  // namespace yoke::suite

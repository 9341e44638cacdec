// SHOC's Triad: C = A + 1.75 B on arrays that start and end on the host. It measures the bus.

#include "suite/registration.hpp"
#include "suite/stream/combine.hpp"

namespace yoke::suite {
namespace {

constexpr float factor = 1.75;

struct HostArrays {
  float* a;
  float* b;
  float* c;
  Index n;
};

/// Blocks take the queues in turn, so that one's upload overlaps another's kernel and readback.
Route pipelined(Harness& harness, HostArrays host, Index block) {
  std::vector<Data<float>> slots;
  slots.reserve(std::size_t{3} * device::queue_count);
  while (slots.size() < slots.capacity()) slots.push_back(harness.scratch<float>(block));
  const auto run = [=, &harness, combine = stream::Combiner<float>(harness)] {
    for (Index first = 0; first < host.n; first += block) {
      const Index turn = first / block % device::queue_count;
      device::Queue& queue = harness.device().queue(device::priorities[turn]);
      float* const a = slots[3 * turn].data();
      float* const b = slots[3 * turn + 1].data();
      float* const c = slots[3 * turn + 2].data();
      queue.copy(device::Copy::array(host.a + first, a, block));
      queue.copy(device::Copy::array(host.b + first, b, block));
      combine(queue, {c, factor, b, a, block});
      queue.copy(device::Copy::array(c, host.c + first, block));
    }
    for (const device::Priority other : {device::Priority::medium, device::Priority::low}) {
      harness.queue().wait(*harness.device().queue(other).record());
    }
  };
  return {.name = shared_kernel, .run = run, .by_wall_clock = true, .keeps_cache = true};
}

void measure(Harness& harness, HostArrays host, Index block, const Route& route) {
  std::fill_n(host.c, host.n, 0);
  const Trials trials = harness.measure(route, [&] {
    return compare(harness.with_fault(std::span(host.c, host.n)), harness.threads(),
                   [&](Index k) { return host.a[k] + double{factor} * host.b[k]; });
  });
  const double bytes = real_product(host.n, sizeof(float));
  const std::string attribute = fmt::format("Block:{:05}KB", block * sizeof(float) / 1024);
  // The uploads are the bottleneck, since the readback uses the other direction of the bus.
  const Demand demand =
      harness.on_cpu() ? Demand{.bytes = 3 * bytes} : Demand{.bus_bytes = 2 * bytes};
  harness.report({"TriadBdwth", attribute, "GB/s", 3 * bytes / 1e9, false, false, demand},
                 {trials});
  harness.report({"TriadFlops", attribute, "GFLOP/s", real_product(2e-9, host.n), false, true},
                 {trials});
}

void run(Harness& harness) {
  const Index n = harness.settings().smoke ? 1024 : 1 << 22;
  const Data<float> own = harness.scratch<float>(harness.on_cpu() ? 3 * n : 0);
  const auto pinned = harness.on_cpu() ? nullptr : harness.runtime().pinned(3 * n * sizeof(float));
  float* const all = pinned ? reinterpret_cast<float*>(pinned.get()) : own.data();
  const HostArrays host{all, all + n, all + 2 * n, n};
  for_each_index(2 * n, harness.threads(),
                 [&](Index k) { all[k] = static_cast<float>(stream::operand(1, k)); });

  if (harness.on_cpu()) {
    const auto in_place = [&, combine = stream::Combiner<float>(harness)] {
      combine(harness.queue(), {host.c, factor, host.b, host.a, n});
    };
    return measure(harness, host, n, {simd_loops, in_place});
  }
  for (Index block = std::max<Index>(n / 256, 256); block <= n; block *= 2) {
    measure(harness, host, block, pipelined(harness, host, block));
  }
}

}  // namespace

void add_triad(Catalog& catalog) {
  catalog.push_back({"Triad", 1, "a vector triad on the host's arrays, over the bus", run});
}

}  // namespace yoke::suite

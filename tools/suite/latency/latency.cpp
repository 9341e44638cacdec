// Pointer chasing on one thread: each load depends on the previous one.

#include "suite/harness.hpp"
#include "suite/latency/kernels.cl.hpp"
#include "suite/registration.hpp"
#include "suite/verify.hpp"

namespace yoke::suite {
namespace {

using Link = std::uint32_t;
constexpr Link links_per_line = 128 / sizeof(Link);

/// By the Hull-Dobell theorem this generator has full period over a power-of-two number of cache
/// lines, in an order that no prefetcher follows.
constexpr Link line_after(Link line, Link lines) {
  return (1'664'525 * line + 1'013'904'223) & (lines - 1);
}

void chase_through(Harness& harness, Index bytes, const char* name) {
  const auto lines = static_cast<Link>(bytes / 128);
  const Data<Link> next = harness.input<Link>(Index{lines} * links_per_line, [&](Index k) {
    return line_after(static_cast<Link>(k / links_per_line), lines) * links_per_line;
  });
  const Data<Link> position = harness.input<Link>(std::array{0});
  device::Program* const program =
      harness.on_cpu() ? nullptr
                       : &harness.runtime().program({"latency", embedded::latency_kernels});

  // Each run continues where the last stopped, so a line is revisited only after a full cycle has
  // had time to evict it.
  Index steps_taken = 0;
  const auto chase = [&](int steps) {
    steps_taken += steps;
    if (program != nullptr) {
      return program->kernel("chase")(harness.queue(), {1, 1}, next.data(), position.data(), steps);
    }
    const Link* const links = next.data();
    Link here = *position.data();
    for (int k = 0; k < steps; ++k) here = links[here];
    *position.data() = here;
  };
  const Check check = [&] {
    Link line = 0;
    for (Index k = 0; k < steps_taken % lines; ++k) line = line_after(line, lines);
    return compare(harness.fetch(position), 1, [&](Index) { return line * links_per_line; });
  };

  chase(static_cast<int>(std::min<Link>(lines, 1 << 18)));  // fills the caches
  const int steps = harness.settings().smoke ? 13 : 20'011;
  const Route route{.name = program != nullptr ? shared_kernel : "one thread",
                    .run = [&] { chase(steps); },
                    .keeps_cache = true};
  harness.report({name, fmt::format("{:8}kB", bytes / 1024), "ns", 1e9 / steps, true},
                 {harness.measure(route, check)});
}

void run(Harness& harness) {
  const Index most = harness.settings().smoke ? 1 << 15 : harness.large_bytes();
  for (Index bytes = 1 << 14; bytes < most; bytes *= 4)
    chase_through(harness, bytes, "CacheLatency");
  chase_through(harness, most, "MemoryLatency");
}

}  // namespace

void add_latency(Catalog& catalog) {
  catalog.push_back({"MemoryLatency", 0, "dependent loads, from the caches to memory", run,
                     Runs::anywhere, false});
}

}  // namespace yoke::suite

#include "sparse/ordering/methods.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "device/context_state.hpp"
#include "yoke/error.hpp"

namespace yoke::ordering {

void check_effort(int effort) {
  if (effort >= 1 && effort <= most_ordering_effort) return;
  throw InputError(fmt::format("the ordering's effort is {}; it must be from 1 to {}", effort,
                               most_ordering_effort));
}

double working_bytes(const Graph& graph, const OrderingOptions& options, int threads) {
  const Index entries = std::ssize(graph.indices) + 8 * Index{graph.size()};
  if (options.method != Ordering::nd) return real_product(16, entries);
  // Each attempt at a separator has levels of its own, and each thread some tables.
  const int attempts = std::clamp(options.effort, 1, threads);
  return real_product(20 + 20 * attempts, entries) + real_product(6, threads, graph.size());
}

Permutation order_by(ContextState& context, const Graph& graph, const OrderingOptions& options) {
  check_effort(options.effort);
  const int threads = context.host().info().units;
  context.require_host_memory(working_bytes(graph, options, threads), "the ordering");
  switch (options.method) {
    case Ordering::amd:
      return amd(graph);
    case Ordering::metis:
      return metis(graph);
    case Ordering::natural: {
      Permutation order(graph.size());
      std::iota(order.begin(), order.end(), 0);
      return order;
    }
    case Ordering::nd:
      return nested_dissection(
          graph, {threads, options.effort, [&](double done) { context.report({"order", done}); }});
    default:
      throw InputError("the ordering's method must be nd, amd, metis or natural");
  }
}

}  // namespace yoke::ordering

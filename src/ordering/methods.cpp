#include "ordering/methods.hpp"

#include <fmt/format.h>

#include <numeric>

#include "device/context_state.hpp"
#include "yoke/error.hpp"

namespace yoke::ordering {

void check_effort(int effort) {
  if (effort >= 1 && effort <= most_ordering_effort) return;
  throw InputError(fmt::format("the ordering's effort is {}; it must be from 1 to {}", effort,
                               most_ordering_effort));
}

Permutation order_by(ContextState& context, const Graph& graph, const OrderingOptions& options) {
  check_effort(options.effort);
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
    case Ordering::nd: {
      const int threads = context.host().info().units;
      context.require_host_memory(dissection_bytes(graph, std::min(options.effort, threads)),
                                  "the ordering");
      return nested_dissection(
          graph, {threads, options.effort, [&](double done) { context.report({"order", done}); }});
    }
    default:
      throw InputError("the ordering's method must be nd, amd, metis or natural");
  }
}

}  // namespace yoke::ordering

#include "sparse/ordering/methods.hpp"
#include "yoke/error.hpp"

#ifdef YOKE_HAS_AMD

#include <amd.h>

#include <algorithm>
#include <limits>
#include <memory>

namespace yoke::ordering {
namespace {

/// AMD's inner routine takes the graph as it is, where its front end would first form A + A'.
template <class Int, class Routine>
Permutation run(Routine routine, const Graph& graph, Index capacity) {
  const Index n = graph.size();
  const auto storage = std::make_unique_for_overwrite<Int[]>(capacity + 9 * n);
  const auto array = [&](int k) { return storage.get() + capacity + k * n; };
  Int* const lists = storage.get();
  Int* const starts = array(0);
  Int* const lengths = array(1);
  Int* const order = array(2);
  std::ranges::copy(graph.indices, lists);
  for (Index v = 0; v < n; ++v) {
    starts[v] = static_cast<Int>(graph.starts[v]);
    lengths[v] = static_cast<Int>(graph.starts[v + 1] - graph.starts[v]);
  }
  routine(static_cast<Int>(n), starts, lists, lengths, static_cast<Int>(capacity),
          static_cast<Int>(graph.indices.size()), array(3), array(4), order, array(5), array(6),
          array(7), array(8), nullptr, nullptr);
  return {order, order + n};
}

}  // namespace

Permutation amd(const Graph& graph) {
  if (graph.size() == 0) return {};
  // The workspace size that AMD's authors recommend, to limit garbage collections.
  const Index capacity = std::ssize(graph.indices) * 6 / 5 + graph.size();
  if (capacity < std::numeric_limits<std::int32_t>::max()) {
    return run<std::int32_t>(amd_2, graph, capacity);
  }
  return run<std::int64_t>(amd_l2, graph, capacity);
}

bool has_amd() {
  return true;
}

}  // namespace yoke::ordering

#else

namespace yoke::ordering {

Permutation amd(const Graph& /*graph*/) {
  throw ResourceError("this yoke was built without AMD. Install SuiteSparse, and build again");
}

bool has_amd() {
  return false;
}

}  // namespace yoke::ordering

#endif

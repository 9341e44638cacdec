#include <algorithm>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "device/context_state.hpp"
#include "sparse/matrix/pattern.hpp"
#include "sparse/ordering/methods.hpp"

namespace yoke {
namespace {

using ordering::Graph;

/// The edges that are in either graph.
Graph united(const Graph& a, const Graph& b, int threads) {
  const Vertex n = a.size();
  Array<Vertex> both(a.indices.size() + b.indices.size());
  const auto list_of = [&](Index v) { return both.data() + a.starts[v] + b.starts[v]; };
  Graph graph(n);
  for_each_index(n, threads, [&](Index v) {
    Vertex* const middle = std::ranges::copy(a.neighbours(static_cast<Vertex>(v)), list_of(v)).out;
    Vertex* const end = std::ranges::copy(b.neighbours(static_cast<Vertex>(v)), middle).out;
    std::sort(list_of(v), end);
    graph.starts[v] = std::unique(list_of(v), end) - list_of(v);
  });
  sizes_to_starts(graph.starts, threads);
  graph.indices.resize(graph.starts.back());
  for_each_index(n, threads, [&](Index v) {
    std::copy_n(list_of(v), graph.starts[v + 1] - graph.starts[v],
                graph.indices.data() + graph.starts[v]);
  });
  return graph;
}

Graph graph_of(ContextState& context, const SquarePattern& given) {
  const int threads = context.host().info().units;
  const CompressedPattern view{given.n, given.n, given.column_starts, given.row_indices};
  check_dimensions(view);
  context.require_memory(context.host(), real_product(40, given.n + count_entries(view, threads)),
                         "the graph");
  const Pattern pattern = checked_pattern(view, threads);
  Graph lower = ordering::graph_of_triangle(pattern.starts, pattern.indices, false, threads);
  Graph upper = ordering::graph_of_triangle(pattern.starts, pattern.indices, true, threads);
  if (lower.indices.empty()) return upper;
  if (upper.indices.empty() || (upper.starts == lower.starts && upper.indices == lower.indices))
    return lower;
  return united(lower, upper, threads);
}

}  // namespace

std::vector<std::int64_t> fill_reducing_order(Context& context, const SquarePattern& pattern,
                                              const OrderingOptions& options) {
  ContextState& state = context.state();
  const Stopwatch clock;
  const Graph graph = graph_of(state, pattern);
  state.use(state.host().info(), "orderings run on the CPU");
  state.require_memory(state.host(), working_bytes(graph, options, state.host().info().units),
                       "the ordering");
  state.report({"order", 0});
  const Permutation order = ordering::order_by(state, graph, options);
  state.ledger().add({.name = "ordering", .device = "cpu", .calls = 1, .seconds = clock.seconds()});
  return {order.begin(), order.end()};
}

}  // namespace yoke

#include <algorithm>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "device/context_state.hpp"
#include "ordering/methods.hpp"
#include "ordering/pattern.hpp"

namespace yoke {
namespace {

using ordering::Graph;
using ordering::Vertex;

/// The edges that are in either graph.
Graph united(const Graph& a, const Graph& b, int threads) {
  const Vertex n = a.size();
  Array<Vertex> both(a.adjacency.size() + b.adjacency.size());
  const auto list_of = [&](Index v) { return both.data() + a.starts[v] + b.starts[v]; };
  Graph graph{Array<Index>(n + 1)};
  for_each_index(n, threads, [&](Index v) {
    Vertex* const middle = std::ranges::copy(a.neighbours(static_cast<Vertex>(v)), list_of(v)).out;
    Vertex* const end = std::ranges::copy(b.neighbours(static_cast<Vertex>(v)), middle).out;
    std::sort(list_of(v), end);
    graph.starts[v] = std::unique(list_of(v), end) - list_of(v);
  });
  sizes_to_starts(graph.starts, threads);
  graph.adjacency.resize(graph.starts.back());
  for_each_index(n, threads, [&](Index v) {
    std::copy_n(list_of(v), graph.starts[v + 1] - graph.starts[v],
                graph.adjacency.data() + graph.starts[v]);
  });
  return graph;
}

Graph graph_of(ContextState& context, const SquarePattern& given) {
  const int threads = context.host().info().units;
  const ordering::PatternView view =
      SparseView<double>{given.n, given.n, given.column_starts, given.row_indices};
  check_shape(view);
  context.require_memory(context.host(), real_product(40, given.n + count_entries(view, threads)),
                         "the graph");
  const ordering::Pattern pattern = checked_pattern(view, threads);
  Graph lower = ordering::graph_of_triangle(pattern.starts, pattern.indices, false, threads);
  Graph upper = ordering::graph_of_triangle(pattern.starts, pattern.indices, true, threads);
  if (lower.adjacency.empty()) return upper;
  if (upper.adjacency.empty() ||
      (upper.starts == lower.starts && upper.adjacency == lower.adjacency))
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
  const ordering::Permutation order = ordering::order_by(state, graph, options);
  state.ledger().add({.name = "ordering", .device = "cpu", .calls = 1, .seconds = clock.seconds()});
  return {order.begin(), order.end()};
}

}  // namespace yoke

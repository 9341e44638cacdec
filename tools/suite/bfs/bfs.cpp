// The number of edges from vertex 0 to each vertex of a graph.

#include "suite/bfs/search.hpp"
#include "suite/registration.hpp"
#include "suite/verify.hpp"
#include "yoke/error.hpp"

namespace yoke::suite {
namespace {

/// The user's, or SHOC's: a complete binary tree, with its edges both ways.
SparseRows choose_graph(const Harness& harness) {
  const Settings& settings = harness.settings();
  if (settings.matrix) return by_rows(*settings.matrix, harness.threads());
  const Index n = settings.choose({.smoke = 1009,
                                   .shoc = {1000, 10'000, 100'000, 1'000'000},
                                   .own = harness.large_bytes() / 32});
  return make_pattern(n, harness.threads(), [n](Index vertex, auto add) {
    if (vertex > 0) add((vertex - 1) / 2);
    for (Index child = 2 * vertex + 1; child < std::min(2 * vertex + 3, n); ++child) add(child);
  });
}

/// The textbook search, with one queue.
struct Reference {
  explicit Reference(const SparseRows& graph) : distances(graph.rows(), bfs::unreached) {
    std::vector<std::int32_t> queue{0};
    queue.reserve(graph.rows());
    distances[0] = 0;
    for (; vertices < std::ssize(queue); ++vertices) {
      const Range row = graph.row(queue[vertices]);
      entries += row.size();
      for (Index k = row.begin; k < row.end; ++k) {
        if (distances[graph.columns[k]] != bfs::unreached) continue;
        distances[graph.columns[k]] = distances[queue[vertices]] + 1;
        queue.push_back(graph.columns[k]);
      }
    }
  }

  std::vector<std::uint32_t> distances;
  Index vertices = 0;  ///< that were reached
  Index entries = 0;   ///< in their rows
};

void run(Harness& harness) {
  const SparseRows graph = choose_graph(harness);
  const Reference reference(graph);
  const bfs::Search search(harness, graph);
  const Trials trials = harness.measure(
      harness.on_cpu() ? bfs::on_cpu(harness, search)
                       : bfs::by_shared_kernels(harness, search, graph.lanes_per_row()),
      [&] {
        return compare(harness.fetch(search.distances), harness.threads(),
                       [&](Index vertex) { return reference.distances[vertex]; });
      });

  // SHOC's formulas, for the part of the graph that the search reaches.
  const std::string sizes = fmt::format("v:{}_e:{}", graph.rows(), graph.entries());
  const double bytes = real_product(4, graph.rows() + 1 + reference.vertices + reference.entries);
  harness.report({.name = "BFS",
                  .attribute = sizes,
                  .unit = "GB/s",
                  .amount = bytes / 1e9,
                  .demand = {.bytes = bytes},
                  .transfers = Transfers{search.starts.bytes() + search.neighbours.bytes(),
                                         search.distances.bytes()}},
                 {trials});
  harness.report({.name = "BFS_teps",
                  .attribute = sizes,
                  .unit = "Edges/s",
                  .amount = real_product(reference.entries, 0.5),
                  .is_derived = true},
                 {trials});
  for (const char* const name : {"BFS_total", "BFS_kernel_time"}) {
    harness.report(
        {.name = name, .attribute = sizes, .unit = "s", .is_time = true, .is_derived = true},
        {trials});
  }
  harness.report_count({"BFS_visited_vertices", sizes, "N", real_product(reference.vertices)},
                       trials);
}

void check_inputs(const Settings& settings) {
  if (!settings.matrix) return;
  check_users_matrix(*settings.matrix);
  if (settings.matrix->rows == settings.matrix->cols) return;
  throw InputError(fmt::format(
      "BFS takes a square matrix as its graph, and this one is {} x {}; Spmv alone can use it",
      settings.matrix->rows, settings.matrix->cols));
}

}  // namespace

void add_bfs(Catalog& catalog) {
  catalog.push_back({.name = "BFS",
                     .summary = "breadth-first search of a graph",
                     .run = run,
                     .check_inputs = check_inputs});
}

}  // namespace yoke::suite

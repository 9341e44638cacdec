// compare-metis [--irregular | INPUT...]: our nested dissection beside METIS_NodeND, as a Markdown
// table. Both start from the same graph, and the flops are the sums of the squared column counts.
// compare-metis --growth: our time and memory, at two sizes a factor of ten apart.

#include <malloc.h>

#include <fstream>

#include "core/units.hpp"
#include "sparse/ordering/methods.hpp"
#include "sparse/symbolic/tree.hpp"
#include "standard_set.hpp"

namespace yoke::bench {
namespace {

ordering::Graph graph_of(const Problem& problem) {
  const std::vector<Index> starts(problem.starts.begin(), problem.starts.end());
  return ordering::graph_of_triangle(starts, problem.rows, false, default_thread_count());
}

struct Result {
  double seconds;
  double flops;
};

template <class Method>
Result measure(const ordering::Graph& graph, Method method) {
  Permutation order;
  const double seconds = best_seconds(3, 1, [&] { order = method(graph); });
  checked_permutation(std::vector<Index>(order.begin(), order.end()), graph.size());
  return {seconds,
          sparse::elimination_tree(graph, order, Ordering::given, default_thread_count()).flops};
}

Permutation dissect(const ordering::Graph& graph) {
  return ordering::nested_dissection(graph, {.threads = default_thread_count()});
}

/// Four columns of the table.
class Comparison {
 public:
  std::string add(const Problem& problem) {
    const ordering::Graph graph = graph_of(problem);
    const Result own = measure(graph, dissect);
    const Result peer = measure(graph, ordering::metis);
    return fmt::format("{:.1f} | {:.0f} | {:.1f} | {:.2f}", 1e3 * own.seconds, 1e3 * peer.seconds,
                       speed_.add(peer.seconds / own.seconds), flops_.add(own.flops / peer.flops));
  }

  [[nodiscard]] std::string means() const {
    return fmt::format("| | {:.1f} | {:.2f}", speed_.value(), flops_.value());
  }

 private:
  GeometricMean speed_;
  GeometricMean flops_;
};

void compare(const std::vector<std::string>& names) {
  fmt::print("{} threads. Times are in ms, and flops are ours over METIS's.\n\n",
             default_thread_count());
  fmt::print(
      "| matrix | nd | METIS | ratio | flops | renumbered | METIS | ratio | flops |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  Comparison as_given;
  Comparison renumbered;
  for (const std::string& name : names) {
    const Problem problem(name);
    const std::string first = as_given.add(problem);
    fmt::print("| {} | {} | {} |\n", problem.name, first, renumbered.add(problem.renumbered()));
  }
  fmt::print("| geometric mean | {} | {} |\n", as_given.means(), renumbered.means());
}

double status_bytes(std::string_view field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

/// By how much the process's resident memory rises during `work`.
template <class Work>
double peak_bytes(Work work) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // resets the high-water mark
  const double before = status_bytes("VmRSS:");
  work();
  return status_bytes("VmHWM:") - before;
}

void show_growth() {
  fmt::print("{} threads. Times are in ms.\n\n", default_thread_count());
  fmt::print(
      "| small | large | time | | growth | that of n log n | memory | | growth |\n"
      "|---|---|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const auto& [small, large] : {std::pair("plane,grid=1000", "plane,grid=3162"),
                                     std::pair("cube,grid=100", "cube,grid=215"),
                                     std::pair("cloud3,n=500000", "cloud3,n=5000000"),
                                     std::pair("web,n=200000", "web,n=2000000")}) {
    const auto run = [](const std::string& model) {
      const ordering::Graph graph = graph_of(Problem("gallery:" + model));
      const double bytes = peak_bytes([&] { dissect(graph); });
      const double n = graph.size();
      return std::array{best_seconds(3, 1, [&] { dissect(graph); }), n * std::log(n), bytes};
    };
    const std::array a = run(small);
    const std::array b = run(large);
    fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.1f} | {:.1f} | {} | {} | {:.1f} |\n", small, large,
               1e3 * a[0], 1e3 * b[0], b[0] / a[0], b[1] / a[1], format_bytes(a[2]),
               format_bytes(b[2]), b[2] / a[2]);
  }
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  namespace bench = yoke::bench;
  return bench::guarded([&] {
    std::span arguments = std::span(argv, argc).subspan(1);
    if (bench::take_flag(arguments, "--growth")) return bench::show_growth();
    const bool irregular = bench::take_flag(arguments, "--irregular");
    bench::compare(irregular ? bench::irregular_set() : bench::inputs(arguments));
  });
}

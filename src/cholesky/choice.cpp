#include "cholesky/choice.hpp"

#include <numeric>

#include "ordering/methods.hpp"

namespace yoke::cholesky {
namespace {

using ordering::Graph;

EliminationTree natural_tree(const Graph& graph) {
  Permutation order(graph.size());
  std::iota(order.begin(), order.end(), 0);
  return elimination_tree(graph, order, Ordering::natural);
}

/// AMD is quick, so it goes first. METIS takes several times longer, and is tried only where AMD's
/// factor is dense enough for dissection to pay.
EliminationTree best_tree(const Graph& graph) {
  EliminationTree tree = ordering::has_amd()
                             ? elimination_tree(graph, ordering::amd(graph), Ordering::amd)
                             : natural_tree(graph);
  const auto entries = static_cast<double>(tree.entries);
  const double given = static_cast<double>(graph.adjacency.size()) / 2 + graph.size();
  const bool dense = tree.flops > 500 * entries && entries > 5 * given;
  if ((dense || !ordering::has_amd()) && ordering::metis_can_order(graph)) {
    EliminationTree dissected = elimination_tree(graph, ordering::metis(graph), Ordering::metis);
    if (dissected.flops < tree.flops) return dissected;
  }
  return tree;
}

}  // namespace

EliminationTree order_unknowns(const Graph& graph, const CholeskyOptions& options) {
  if (!options.permutation.empty() || options.ordering == Ordering::given) {
    return elimination_tree(graph, checked_permutation(options.permutation, graph.size()),
                            Ordering::given);
  }
  switch (options.ordering) {
    case Ordering::amd:
      return elimination_tree(graph, ordering::amd(graph), Ordering::amd);
    case Ordering::metis:
      return elimination_tree(graph, ordering::metis(graph), Ordering::metis);
    case Ordering::natural:
      return natural_tree(graph);
    default:
      return best_tree(graph);
  }
}

}  // namespace yoke::cholesky

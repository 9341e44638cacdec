#pragma once

#include <span>

#include "cholesky/pattern.hpp"
#include "core/parallel.hpp"

namespace yoke::cholesky {

/// place[order[k]] = k
inline Array<Vertex> places_in(const Permutation& order, int threads) {
  Array<Vertex> place(order.size());
  for_each_index(std::ssize(order), threads,
                 [&](Index k) { place[order[k]] = static_cast<Vertex>(k); });
  return place;
}

/// One thread's view of a graph whose vertices are renumbered by an ordering. It is quickest when
/// it is asked for one vertex after another. A list is valid until the next call.
class Neighbours {
 public:
  Neighbours(const ordering::Graph& graph, const Permutation& order, const Array<Vertex>& place)
      : graph_(graph), order_(order), place_(place.data()) {}

  std::span<const Vertex> before(Vertex k) {
    return select(k, [k](Vertex j) { return j < k; });
  }
  std::span<const Vertex> after(Vertex k) {
    return select(k, [k](Vertex i) { return i > k; });
  }

 private:
  /// Without a branch, which would be mispredicted half of the time.
  template <class Keep>
  std::span<const Vertex> select(Vertex k, Keep keep) {
    if (k + 16 < std::ssize(order_)) {
      __builtin_prefetch(&graph_.starts[order_[k + 16]]);
      __builtin_prefetch(graph_.neighbours(order_[k + 8]).data());
    }
    const std::span<const Vertex> all = graph_.neighbours(order_[k]);
    if (all.size() > kept_.size()) kept_.resize(all.size() + 64);
    Vertex* end = kept_.data();
    for (const Vertex v : all) {
      const Vertex j = *end = place_[v];
      end += keep(j);
    }
    return {kept_.data(), end};
  }

  const ordering::Graph& graph_;
  std::span<const Vertex> order_;
  const Vertex* place_;
  Array<Vertex> kept_;
};

}  // namespace yoke::cholesky

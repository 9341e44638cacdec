#pragma once

#include <span>

#include "core/parallel.hpp"
#include "sparse/matrix/pattern.hpp"

namespace yoke::sparse {

/// place[order[k]] = k
inline Array<Vertex> places_in(const Permutation& order, int threads) {
  Array<Vertex> place(order.size());
  for_each_index(std::ssize(order), threads,
                 [&](Index k) { place[order[k]] = static_cast<Vertex>(k); });
  return place;
}

/// Long lists need no prefetching.
inline constexpr std::size_t short_list = 8;

template <class Item>
[[gnu::always_inline]] inline void prefetch_ends(std::span<const Item> list) {
  __builtin_prefetch(list.data());
  __builtin_prefetch(list.data() + list.size());
}

/// One thread's view of a graph whose vertices are renumbered by an ordering. It is fastest when
/// vertices are accessed in order. A list is valid until the next call.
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
  /// A vertex's start, its list and the positions of a short list are each a cache miss, so they
  /// are prefetched in stages, a few vertices apart. Inlined by force, or GCC drops the call.
  [[gnu::always_inline]] void prefetch_after(Vertex k) const {
    if (k + 24 >= std::ssize(order_)) return;
    __builtin_prefetch(&graph_.starts[order_[k + 24]]);
    prefetch_ends(graph_.neighbours(order_[k + 16]));
    const std::span<const Vertex> soon = graph_.neighbours(order_[k + 8]);
    if (soon.size() > short_list) return;
    for (const Vertex v : soon) __builtin_prefetch(&place_[v]);
  }

  /// Without a branch, which would be mispredicted half of the time.
  template <class Keep>
  std::span<const Vertex> select(Vertex k, Keep keep) {
    prefetch_after(k);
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

}  // namespace yoke::sparse

#include "sparse/symbolic/pairs.hpp"

#include <algorithm>
#include <tuple>

#include "core/parallel.hpp"

namespace yoke::sparse {

void join_pairs(Partition& partition, std::span<const Vertex> partners, bool may_sort,
                int threads) {
  const Permutation place = ordering::inverse(partition.order);
  partition.is_second.assign(place.size(), 0);
  for_each_index(std::ssize(partition.groups), threads, [&](Index g) {
    const Group& group = partition.groups[g];
    const auto partner_place = [&](Vertex v) {
      const Vertex at = partners[v] == none ? none : place[partners[v]];
      return at >= group.first && at < group.end() ? at : none;
    };
    const std::span<Vertex> columns(&partition.order[group.first], group.width);
    std::ranges::sort(columns, {}, [&](Vertex v) {
      const Vertex other = partner_place(v);
      return std::tuple(may_sort && other == none, std::max(place[v], other), place[v]);
    });
    for (Vertex j = 1; j < group.width; ++j) {
      partition.is_second[group.first + j] = partners[columns[j]] == columns[j - 1] ? 1 : 0;
    }
  });
}

void cut_strips(Symbolic& plan, std::span<const std::uint8_t> is_second) {
  plan.first_strips.reserve(plan.count() + 1);
  for (const Supernode& node : plan.supernodes) {
    plan.first_strips.push_back(std::ssize(plan.strip_starts));
    for (Vertex start = 0; start < node.width; start += Strips::max_width) {
      start -= is_second[node.first + start];
      plan.strip_starts.push_back(start);
    }
  }
  plan.first_strips.push_back(std::ssize(plan.strip_starts));
}

}  // namespace yoke::sparse

#include "sparse/ordering/nd/coarsen.hpp"

#include <bit>
#include <type_traits>

#include "sparse/ordering/nd/select.hpp"

namespace yoke::ordering::nd {
namespace {

/// An edge is rated by its weight divided by that of its ends, with random noise of up to a
/// quarter; in the finest graph, by the noise alone. Both ends rate it alike, and ties are broken
/// by the sum of their numbers. So the choices form no cycles except pairs that choose each other.
template <class Edge>
Vertex strongest_neighbour(const Mesh<Edge>& mesh, Vertex v, std::uint32_t seed) {
  const auto tag = [seed](Vertex vertex) { return (vertex + seed) * 0x2c1b'3c6d; };
  const Row<Edge>& row = mesh[v];
  std::int64_t best = none;
  for (const Edge& edge : row) {
    const Vertex u = edge;
    std::uint32_t rating = ((tag(v) ^ tag(u)) * 0x9e37'79b1) >> 1;
    if constexpr (std::is_same_v<Edge, HeavyEdge>) {
      const float tie =
          static_cast<float>(edge.weight) / static_cast<float>(row.weight + mesh[u].weight);
      // A float's bit pattern approximates its logarithm: it grows by 2^23 for each doubling.
      rating = std::bit_cast<std::uint32_t>(tie) + (rating >> 10);
    }
    best = std::max(best, std::int64_t{rating} << 32 | u);
  }
  return static_cast<Vertex>(best);
}

/// The vertices of a range of clusters, sorted by cluster.
struct Members {
  Members(const Scratch<Vertex>& cluster_of, Range clusters) : starts(clusters.size() + 2, 0) {
    // Reading all of `cluster_of` for each range costs less than sorting it between threads would.
    Scratch<Vertex> found(cluster_of.size() + 1);
    Index count = 0;
    const auto first = static_cast<Vertex>(clusters.begin);
    const auto size = static_cast<std::uint32_t>(clusters.size());
    for (Vertex v = 0; const Vertex cluster : cluster_of) {
      found[count] = v++;
      count += static_cast<std::uint32_t>(cluster - first) < size ? 1 : 0;
    }
    found.resize(count);
    for (const Vertex v : found) ++starts[cluster_of[v] - first + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    vertices.resize(count);
    for (const Vertex v : found) vertices[starts[cluster_of[v] - first + 1]++] = v;
  }

  Scratch<Vertex> starts;
  Scratch<Vertex> vertices;
};

/// Sums the edges of each cluster by the cluster that they lead to. The inner loop has no branch:
/// none could be predicted.
template <class Edge>
Scratch<HeavyEdge> contract(const Mesh<Edge>& fine, const Scratch<Vertex>& clusters_of,
                            Index cluster_count, Range clusters, Row<HeavyEdge>* rows) {
  if (clusters.empty()) return {};
  constexpr std::uint32_t heaviest = 1U << 30;
  const Members members(clusters_of, clusters);
  Index room = 1;
  for (const Vertex v : members.vertices) room += fine[v].degree;
  Scratch<HeavyEdge> edges(room);
  Scratch<std::uint32_t> sums(cluster_count, 0);

  const Vertex* const cluster_of = clusters_of.data();
  std::uint32_t* const sum = sums.data();
  const Vertex* member = members.vertices.data();
  const Vertex* const last_member = member + members.vertices.size() - 1;
  HeavyEdge* next = edges.data();
  for (Index c = clusters.begin; c < clusters.end; ++c) {
    HeavyEdge* const first = next;
    Vertex weight = 0;
    sum[c] = 1;
    for (const Vertex* const end = members.vertices.data() + members.starts[c - clusters.begin + 1];
         member < end; ++member) {
      __builtin_prefetch(&fine[*std::min(member + 16, last_member)]);
      __builtin_prefetch(fine[*std::min(member + 8, last_member)].edges);
      weight += fine[*member].weight;
      for (const Edge edge : fine[*member]) {
        const Vertex to = next->to = cluster_of[edge];
        const std::uint32_t before = sum[to];
        sum[to] = std::min(before + weight_of(edge), heaviest);
        next += before == 0 ? 1 : 0;
      }
    }
    sum[c] = 0;
    for (HeavyEdge& edge : std::span(first, next)) edge.weight = std::exchange(sum[edge.to], 0);
    rows[c] = {first, static_cast<Vertex>(next - first), weight};
  }
  edges.resize(next - edges.data());
  return edges;
}

}  // namespace

template <class Edge>
Level coarsen(Team& team, const Mesh<Edge>& fine, std::uint32_t seed) {
  const Vertex n = fine.size();
  Scratch<Vertex> choice(n);
  for_each_vertex(team, n, fine.work(),
                  [&](Vertex v) { choice[v] = strongest_neighbour(fine, v, seed); });

  // The choices form trees, each around a pair that choose each other. The lower of the pair is the
  // root.
  const Scratch<Vertex> pairs =
      select(team, n, n, [&](Vertex v) { return choice[std::max(choice[v], v)] == v; });
  const Index count = std::ssize(pairs);
  Scratch<Vertex> cluster_at(n);
  for_each_vertex(team, count, n / 2,
                  [&](Vertex c) { cluster_at[pairs[c]] = cluster_at[choice[pairs[c]]] = c; });
  const auto cluster_of = [&](Vertex v) {
    if (choice[v] == none) return none;
    // Most trees are no deeper than this, so the loop's branch is well predicted.
    Vertex top = choice[choice[choice[v]]];
    while (choice[choice[top]] != top) top = choice[choice[top]];
    return cluster_at[top];
  };

  Level level{.cluster_of = Scratch<Vertex>(n)};
  for_each_vertex(team, n, 2 * Index{n}, [&](Vertex v) { level.cluster_of[v] = cluster_of(v); });
  level.mesh =
      build_mesh<HeavyEdge>(team, count, fine.work(), [&](Range clusters, Row<HeavyEdge>* rows) {
        return contract(fine, level.cluster_of, count, clusters, rows);
      });
  return level;
}

template Level coarsen(Team&, const FineMesh&, std::uint32_t);
template Level coarsen(Team&, const CoarseMesh&, std::uint32_t);

}  // namespace yoke::ordering::nd

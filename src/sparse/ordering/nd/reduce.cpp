#include "sparse/ordering/nd/reduce.hpp"

#include <cmath>

#include "core/random.hpp"
#include "sparse/ordering/nd/select.hpp"

namespace yoke::ordering::nd {
namespace {

/// Rebuilding the graph pays off only if it removes at least one vertex in this many.
constexpr Index min_worthwhile_share = 20;

/// Whether u and v, of equal degree, are adjacent and have all other neighbours in common.
bool are_twins(const FineMesh& mesh, Vertex u, Vertex v) {
  const Row<Vertex> a = mesh[u];
  const Row<Vertex> b = mesh[v];
  // The lists are usually in the same order: equal before v in one list and after u in the other,
  // and shifted by one in between.
  const auto [from_a, from_b] = std::ranges::mismatch(a, b);
  if (from_b != b.end() && *from_b == u) {
    const auto [to_b, to_a] = std::mismatch(from_b + 1, b.end(), from_a);
    if (*to_a == v && std::equal(to_b, b.end(), to_a + 1)) return true;
  }
  Scratch<Vertex> ours(a.begin(), a.end());
  Scratch<Vertex> theirs(b.begin(), b.end());
  std::ranges::replace(ours, v, u);
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  return ours == theirs;
}

/// For each vertex, the lowest that is indistinguishable from it, which may be itself.
Scratch<Vertex> lowest_twins(Team& team, const FineMesh& mesh) {
  Scratch<std::uint32_t> hashes(mesh.size());
  for_each_vertex(team, mesh.size(), mesh.work() / 2, [&](Vertex v) {
    std::uint32_t hash = scramble(v);
    for (const Vertex u : mesh[v]) hash += scramble(u);
    hashes[v] = hash;
  });
  Scratch<Vertex> lowest(mesh.size());
  for_each_vertex(team, mesh.size(), mesh.work() / 2, [&](Vertex v) {
    const std::uint32_t hash = hashes[v];
    Vertex twin = v;
    for (const Vertex u : mesh[v]) {
      if (hashes[u] != hash || u > twin) [[likely]]
        continue;
      if (mesh[u].degree == mesh[v].degree && are_twins(mesh, u, v)) twin = u;
    }
    lowest[v] = twin;
  });
  return lowest;
}

}  // namespace

Reduction::Reduction(Team& team, const Graph& graph) : team_(team), names_(graph.size()) {
  mesh_.rows.resize(graph.size());
  mesh_.edges = std::ssize(graph.indices);
  for_each_vertex(team, graph.size(), graph.size(), [&](Vertex v) {
    const std::span<const Vertex> neighbours = graph.neighbours(v);
    mesh_.rows[v] = {neighbours.data(), static_cast<Vertex>(neighbours.size()), 1};
    names_[v] = v;
  });
  if (graph.size() == 0) return;
  set_dense_rows_aside();
  merge_twins();
  while (peel()) {
  }
}

/// Leaves only the vertices `kept`. An edge from v to u then leads to `redirect(v, u)`, unless that
/// is not kept either.
template <class Redirect>
void Reduction::keep(const Scratch<Vertex>& kept, const Redirect& redirect) {
  const auto count = static_cast<Vertex>(kept.size());
  const Scratch<Vertex> places = places_in(team_, kept, mesh_.size(), count);
  Scratch<Vertex> names(count);
  FineMesh smaller =
      build_mesh<Vertex>(team_, count, mesh_.work_on(count), [&](Range range, Row<Vertex>* rows) {
        Index room = 0;
        for (Index k = range.begin; k < range.end; ++k) room += mesh_[kept[k]].degree;
        Scratch<Vertex> edges(room);
        Vertex* next = edges.data();
        Scratch<Vertex> last_row_with(count + 1, none);
        for (auto k = static_cast<Vertex>(range.begin); k < range.end; ++k) {
          const Vertex v = kept[k];
          Vertex* const first = next;
          last_row_with[k] = last_row_with[count] = k;
          for (const Vertex u : mesh_[v]) {
            const Vertex to = *next = places[redirect(v, u)];
            next += std::exchange(last_row_with[to], k) != k ? 1 : 0;
          }
          rows[k] = {first, static_cast<Vertex>(next - first), mesh_[v].weight};
          names[k] = names_[v];
        }
        edges.resize(next - edges.data());
        return edges;
      });
  mesh_ = std::move(smaller);
  names_ = std::move(names);
}

void Reduction::set_dense_rows_aside() {
  const Vertex n = mesh_.size();
  const auto most =
      static_cast<Index>(10 * std::max(std::sqrt(n), static_cast<double>(mesh_.edges) / n));
  last_ = select(team_, n, n, [&](Vertex v) { return mesh_[v].degree > most; });
  if (last_.empty()) return;
  std::ranges::sort(last_, {}, [&](Vertex v) { return std::pair(mesh_[v].degree, v); });
  keep(select(team_, n, n, [&](Vertex v) { return mesh_[v].degree <= most; }),
       [](Vertex /*v*/, Vertex u) { return u; });
}

void Reduction::merge_twins() {
  const Vertex n = mesh_.size();
  const Scratch<Vertex> lowest = lowest_twins(team_, mesh_);
  const Scratch<Vertex> kept = select(team_, n, n, [&](Vertex v) { return lowest[v] == v; });
  if (n - std::ssize(kept) <= n / min_worthwhile_share) return;

  next_twin_.resize(n + last_.size());
  for_each_vertex(team_, std::ssize(kept), mesh_.work() / n * std::ssize(kept), [&](Vertex k) {
    const Vertex v = kept[k];
    Vertex tail = names_[v];
    for (const Vertex u : mesh_[v]) {
      if (lowest[u] != v) continue;
      tail = next_twin_[tail] = names_[u];
      ++mesh_.rows[v].weight;
    }
    next_twin_[tail] = none;
  });
  keep(kept, [](Vertex /*v*/, Vertex u) { return u; });
}

/// Eliminates an independent set of the vertices with at most two neighbours, which joins those
/// two. Repeated, this is cyclic reduction on a path and rake-and-compress on a tree, so the
/// elimination tree stays shallow. Returns whether there were enough to be worth it.
bool Reduction::peel() {
  const Vertex n = mesh_.size();
  const auto rank = [&](Vertex v) { return std::pair(mesh_[v].degree, scramble(v)); };
  Scratch<char> goes(n);
  const Scratch<Vertex> peeled = select(team_, n, n, [&](Vertex v) {
    const bool is_lowest = mesh_[v].degree <= 2 && std::ranges::all_of(mesh_[v], [&](Vertex u) {
                             return rank(v) < rank(u);
                           });
    goes[v] = is_lowest ? 1 : 0;
    return is_lowest;
  });
  if (std::ssize(peeled) <= n / min_worthwhile_share) return false;

  for (const Vertex v : peeled) first_.push_back(names_[v]);
  keep(select(team_, n, n, [&](Vertex v) { return goes[v] == 0; }), [&](Vertex v, Vertex u) {
    if (goes[u] == 0 || mesh_[u].degree < 2) return u;
    return mesh_[u].edges[0] ^ mesh_[u].edges[1] ^ v;
  });
  return true;
}

void Reduction::expand(std::span<const Vertex> core_order, std::span<Vertex> order) const {
  const Index peeled = std::ssize(first_);
  const auto head = [&](Index k) {
    return k < peeled ? first_[k] : names_[core_order[k - peeled]];
  };
  const Index heads = peeled + std::ssize(core_order);
  std::ranges::copy(last_, order.end() - std::ssize(last_));
  if (next_twin_.empty()) {
    return for_each_vertex(team_, heads, heads, [&](Vertex k) { order[k] = head(k); });
  }

  const Index parts = team_.parts_for(2 * std::ssize(order));
  const auto for_each_in = [&](Index part, auto visit) {
    const Range range = even_part(heads, parts, part);
    for (Index k = range.begin; k < range.end; ++k) {
      for (Vertex v = head(k); v != none; v = next_twin_[v]) visit(v);
    }
  };
  Scratch<Index> starts(parts + 1, 0);
  team_.for_each(parts, [&](Index part) {
    Index count = 0;
    for_each_in(part, [&](Vertex) { ++count; });
    starts[part + 1] = count;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  team_.for_each(parts, [&](Index part) {
    Index next = starts[part];
    for_each_in(part, [&](Vertex v) { order[next++] = v; });
  });
}

}  // namespace yoke::ordering::nd

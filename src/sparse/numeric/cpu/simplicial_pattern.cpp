#include "sparse/numeric/cpu/simplicial_pattern.hpp"

#include <numeric>

#include "core/lists.hpp"

namespace yoke::sparse {

SimplicialPattern::SimplicialPattern(const Symbolic& plan, Index entries) {
  list_given_rows(plan);
  list_rows(plan.n(), entries);
  list_columns(plan.n());
  list_groups(plan.n());
}

void SimplicialPattern::list_given_rows(const Symbolic& plan) {
  fill_lists(plan.n(), given_starts, given, [&](auto emit) {
    for (const Supernode& node : plan.supernodes) {
      for (Vertex col = node.first; col < node.end(); ++col) {
        for (const Placement placement : plan.placements_in(col)) {
          const Index row = col + placement.drop();
          emit(row < node.end() ? row : plan.rows_below(node)[row - node.end()],
               Given{col, static_cast<Vertex>(placement.source())});
        }
      }
    }
  });
}

/// Row k has the paths of the elimination tree from the matrix's entries up to k. This leaves the
/// columns' lengths in `starts`.
void SimplicialPattern::list_rows(Vertex n, Index entries) {
  Array<Vertex> parents(n, none);
  Array<Vertex> last_rows(n);
  Array<Vertex> stack(n);
  starts.assign(n + 1, 0);
  row_starts.assign(n + 1, 0);
  row_entries.reserve(entries - n);
  for (Vertex k = 0; k < n; ++k) {
    last_rows[k] = k;
    Vertex top = n;
    for (Index g = given_starts[k]; g < given_starts[k + 1]; ++g) {
      Vertex length = 0;
      for (Vertex j = given[g].col; last_rows[j] != k; j = parents[j]) {
        if (parents[j] == none) parents[j] = k;
        last_rows[j] = k;
        stack[length++] = j;
      }
      while (length > 0) stack[--top] = stack[--length];
    }
    for (; top < n; ++top) row_entries.push_back({stack[top], starts[stack[top]]++});
    row_starts[k + 1] = static_cast<Vertex>(row_entries.size());
  }
}

void SimplicialPattern::list_columns(Vertex n) {
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  rows.resize(row_entries.size());
  for (Vertex k = 0; k < n; ++k) {
    for (Vertex e = row_starts[k]; e < row_starts[k + 1]; ++e)
      rows[starts[row_entries[e].col] + row_entries[e].place] = k;
  }
}

void SimplicialPattern::list_groups(Vertex n) {
  const auto length = [&](Vertex j) { return starts[j + 1] - starts[j]; };
  const auto has_next_row = [&](Vertex j) { return length(j) > 0 && rows[starts[j]] == j + 1; };
  for (Vertex first = 0; first < n; first += groups.back().size) {
    Vertex last = first;
    while (has_next_row(last) && length(last) == 1) ++last;
    if (last - first < Group::max_size) {
      last = first;
      while (last - first + 1 < Group::max_size && has_next_row(last) &&
             length(last) == length(last + 1) + 1)
        ++last;
    }
    groups.push_back({first, last - first + 1});
  }
}

}  // namespace yoke::sparse

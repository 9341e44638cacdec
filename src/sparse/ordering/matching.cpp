#include "sparse/ordering/matching.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/parallel.hpp"
#include "sparse/ordering/radix_heap.hpp"

namespace yoke::ordering {
namespace {

constexpr Vertex unmatched = -1;
constexpr Index unreached = std::numeric_limits<Index>::max() / 2;

/// The assignment problem with costs of -exponent, by shortest augmenting paths. Whole numbers keep
/// it exact.
class Assignment {
 public:
  explicit Assignment(const Magnitudes& matrix)
      : matrix_(matrix),
        n_(matrix.pattern.cols()),
        found_{.row_of = Permutation(n_, unmatched), .col_exponents = std::vector<Index>(n_)},
        rows_(n_) {}

  Matching solve(const std::function<void()>& poll) && {
    start_duals();
    match_greedily();
    for (Vertex col = 0; col < n_; ++col) {
      if (found_.row_of[col] != unmatched) continue;
      augment_from(col);
      if (poll && scanned_ > 1'000'000) {
        scanned_ = 0;
        poll();
      }
    }
    complete();
    found_.row_exponents.resize(n_);
    std::ranges::transform(rows_, found_.row_exponents.begin(), &Row::exponent);
    return std::move(found_);
  }

 private:
  /// The distance of a row from which no path reaches a free one, now or later.
  static constexpr Index dead_end = -1;

  struct Row {
    Index exponent = unreached;
    Index distance = unreached;  ///< in the present search
    Vertex col = unmatched;
    Vertex from = unmatched;  ///< the column before it on the search's path
  };

  /// Calls `visit(row, slack)` until that returns true. The slack is minus the scaled entry's
  /// exponent.
  template <class Visit>
  void search(Vertex col, Visit visit) const {
    const Pattern& pattern = matrix_.pattern;
    const Index offset = found_.col_exponents[col];
    const Vertex* const indices = pattern.indices.data();
    const std::int32_t* const exponents = matrix_.exponents.data();
    const Row* const rows = rows_.data();
    for (Index entry = pattern.starts[col], end = pattern.starts[col + 1]; entry < end; ++entry) {
      const Vertex row = indices[entry];
      if (visit(row, -(exponents[entry] + rows[row].exponent + offset))) return;
    }
  }

  /// Scales each column and then each row to a greatest exponent of 0.
  void start_duals() {
    const Pattern& pattern = matrix_.pattern;
    for (Vertex col = 0; col < n_; ++col) {
      const Range entries{pattern.starts[col], pattern.starts[col + 1]};
      if (entries.empty()) continue;
      const Index greatest = *std::max_element(matrix_.exponents.begin() + entries.begin,
                                               matrix_.exponents.begin() + entries.end);
      found_.col_exponents[col] = -greatest;
      for (Index entry = entries.begin; entry < entries.end; ++entry) {
        Index& dual = rows_[pattern.indices[entry]].exponent;
        dual = std::min(dual, greatest - matrix_.exponents[entry]);
      }
    }
    for (Row& row : rows_) row.exponent = row.exponent == unreached ? 0 : row.exponent;
  }

  /// Diagonal entries come first, since they keep the pattern as it is.
  void match_greedily() {
    for (const bool only_diagonal : {true, false}) {
      for (Vertex col = 0; col < n_; ++col) {
        if (found_.row_of[col] != unmatched) continue;
        search(col, [&](Vertex row, Index slack) {
          const bool fits =
              (!only_diagonal || row == col) && slack == 0 && rows_[row].col == unmatched;
          if (fits) match(row, col);
          return fits;
        });
      }
    }
  }

  void match(Vertex row, Vertex col) {
    found_.row_of[col] = row;
    rows_[row].col = col;
  }

  /// Dijkstra's search for the nearest free row. Rows at the present distance bypass the heap, and
  /// are taken breadth first.
  void augment_from(Vertex start) {
    nearest_ = {unreached, unmatched};
    Index distance = 0;
    scan(start, start, distance);
    for (std::size_t next = 0; nearest_.first > distance; ++next) {
      while (next == settled_.size() && !heap_.empty() && distance < nearest_.first) {
        heap_.take_least([&](RadixHeap::Item item) {
          distance = item.key;
          if (distance < nearest_.first && distance == rows_[item.vertex].distance)
            settled_.push_back(item.vertex);
        });
      }
      if (next == settled_.size()) break;
      scan(rows_[settled_[next]].col, start, distance);
    }

    if (nearest_.second != unmatched) flip_path(start);
    for (const Vertex row : reached_)
      rows_[row].distance = nearest_.second == unmatched ? dead_end : unreached;
    reached_.clear();
    settled_.clear();
    heap_.clear();
  }

  /// Of free rows that are equally near, the one with the number of `start` closes a short cycle.
  /// That is worth the rest of a short column.
  void scan(Vertex col, Vertex start, Index distance) {
    const Index length = matrix_.pattern.starts[col + 1] - matrix_.pattern.starts[col];
    scanned_ += length;
    search(col, [&](Vertex row, Index slack) {
      Row& state = rows_[row];
      const Index through = distance + slack;
      if (through >= std::min(state.distance, nearest_.first + 1)) return false;
      if (state.distance == unreached) reached_.push_back(row);
      state.distance = through;
      state.from = col;
      if (state.col == unmatched) {
        if (through < nearest_.first || row == start) nearest_ = {through, row};
        return slack == 0 && length > 64;
      }
      if (slack == 0) {
        settled_.push_back(row);
      } else if (through < nearest_.first) {
        heap_.push({through, row});
      }
      return false;
    });
  }

  /// The duals change so that the path has no slack, and no exponent becomes positive.
  void flip_path(Vertex start) {
    const auto [length, last] = nearest_;
    found_.col_exponents[start] += length;
    for (const Vertex row : settled_) {
      rows_[row].exponent -= length - rows_[row].distance;
      found_.col_exponents[rows_[row].col] += length - rows_[row].distance;
    }
    for (Vertex row = last; row != unmatched;) {
      const Vertex col = rows_[row].from;
      match(std::exchange(row, found_.row_of[col]), col);
    }
  }

  void complete() {
    for (Vertex row = 0; row < n_; ++row) {
      if (rows_[row].col == unmatched) found_.unmatched_rows.push_back(row);
    }
    for (const Vertex row : found_.unmatched_rows) {
      if (found_.row_of[row] == unmatched) match(row, row);
    }
    Vertex col = 0;
    for (const Vertex row : found_.unmatched_rows) {
      if (rows_[row].col != unmatched) continue;
      while (found_.row_of[col] != unmatched) ++col;
      match(row, col);
    }
  }

  using Candidate = std::pair<Index, Vertex>;  ///< a distance, and a row

  const Magnitudes& matrix_;
  Vertex n_;
  Matching found_;
  std::vector<Row> rows_;
  std::vector<Vertex> reached_;
  std::vector<Vertex> settled_;  ///< matched rows whose distance is final
  RadixHeap heap_;
  Candidate nearest_;  ///< of the free rows
  Index scanned_ = 0;
};

}  // namespace

Matching match_maximum_product(const Magnitudes& matrix, const std::function<void()>& poll) {
  return Assignment(matrix).solve(poll);
}

std::vector<Vertex> pair_along_cycles(const Permutation& row_of, std::span<const double> diagonal) {
  std::vector<Vertex> partners;
  std::vector<bool> is_seen(row_of.size());
  std::vector<Vertex> cycle;
  for (Vertex first = 0; first < std::ssize(row_of); ++first) {
    if (row_of[first] == first || is_seen[first]) continue;
    cycle.clear();
    for (Vertex v = first; !is_seen[v]; v = row_of[v]) {
      is_seen[v] = true;
      cycle.push_back(v);
    }
    if (cycle.size() % 2 == 1) {
      const auto single =
          std::ranges::max_element(cycle, {}, [&](Vertex v) { return diagonal[v]; });
      std::ranges::rotate(cycle, single + 1);
    }
    partners.resize(row_of.size(), unmatched);
    for (std::size_t k = 0; k + 1 < cycle.size(); k += 2) {
      partners[cycle[k]] = cycle[k + 1];
      partners[cycle[k + 1]] = cycle[k];
    }
  }
  return partners;
}

PairedGraph::PairedGraph(const Graph& graph, std::span<const Vertex> partners, int threads)
    : partners_(partners) {
  std::vector<Vertex> vertex_of(graph.size());
  for (Vertex v = 0; v < graph.size(); ++v) {
    const bool is_second = partners[v] != unmatched && partners[v] < v;
    vertex_of[v] = is_second ? vertex_of[partners[v]] : static_cast<Vertex>(firsts_.size());
    if (!is_second) firsts_.push_back(v);
  }
  graph_ = graph_of_lists(static_cast<Vertex>(firsts_.size()), threads,
                          [&](Vertex vertex, std::vector<Vertex>& list) {
                            for (const Vertex v : {firsts_[vertex], partners[firsts_[vertex]]}) {
                              if (v == unmatched) continue;
                              for (const Vertex u : graph.neighbours(v))
                                list.push_back(vertex_of[u]);
                            }
                          });
}

Permutation PairedGraph::expand(const Permutation& order) const {
  Permutation unknowns;
  unknowns.reserve(partners_.size());
  for (const Vertex vertex : order) {
    unknowns.push_back(firsts_[vertex]);
    if (partners_[firsts_[vertex]] != unmatched) unknowns.push_back(partners_[firsts_[vertex]]);
  }
  return unknowns;
}

}  // namespace yoke::ordering

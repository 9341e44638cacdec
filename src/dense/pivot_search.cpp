#include "dense/pivot_search.hpp"

#include <algorithm>
#include <limits>

#include "core/triangular.hpp"
#include "dense/cpu/elimination.hpp"

namespace yoke::lu {
namespace {

// A pivot candidate's message is these numbers, then its row, and then the row that it would
// replace.
constexpr Index magnitude = 0;  // -1 if there is no candidate
constexpr Index position = 1;
constexpr Index has_replaced_row = 2;
constexpr Index header = 3;

/// Of equal magnitudes the upper row wins, as on one process.
void merge_candidates(std::span<double> own, std::span<const double> other) {
  const Index width = (std::ssize(own) - header) / 2;
  if (std::pair(other[magnitude], -other[position]) > std::pair(own[magnitude], -own[position])) {
    own[magnitude] = other[magnitude];
    own[position] = other[position];
    std::ranges::copy(other.subspan(header, width), own.begin() + header);
  }
  if (other[has_replaced_row] > own[has_replaced_row]) {
    own[has_replaced_row] = 1;
    std::ranges::copy(other.last(width), own.end() - width);
  }
}

}  // namespace

PivotSearch::PivotSearch(const comm::Group& processes, comm::BlockCyclic rows, Range columns)
    : processes_(processes),
      rows_(rows),
      columns_(columns),
      candidates_(header + 2 * columns.size()) {}

void PivotSearch::factor(const Strip& strip) noexcept {
  if (failure_) return;
  const Matrix panel = strip.panel.col_block({0, columns_.size()});
  const Range columns = strip.columns;
  try {
    eliminate_columns(panel.block({columns.begin, panel.rows}, columns), [&](Index k) {
      strip.pivots[columns.begin + k] = static_cast<int>(bring_pivot(panel, columns.begin + k));
    });
    blas::solve_triangular(Triangle::unit_lower, panel.block(columns, columns),
                           panel.block(columns, {columns.end, strip.solve_end}));
  } catch (...) {
    failure_ = std::current_exception();
  }
}

Index PivotSearch::bring_pivot(Matrix panel, Index k) {
  const Index width = panel.cols;
  double* const candidate = &candidates_[header];
  double* const replaced = &candidates_[header + width];
  const auto read = [&](Index row, double* to) {
    for (Index j = 0; j < width; ++j) to[j] = panel(row, j);
  };
  const auto write = [&](const double* from, Index row) {
    for (Index j = 0; j < width; ++j) panel(row, j) = from[j];
  };

  const bool holds_top = rows_.owns(columns_.begin);
  const Index first = holds_top ? k : width;
  candidates_[magnitude] = -1;
  if (first < panel.rows) {
    const Index best = first + blas::index_of_largest(panel.at(first, k), panel.rows - first);
    // All must agree on the order of the candidates, and NaN has none.
    const double entry = panel(best, k);
    candidates_[magnitude] =
        std::isnan(entry) ? std::numeric_limits<double>::max() : std::abs(entry);
    candidates_[position] = static_cast<double>(global_row(best));
    read(best, candidate);
  }
  candidates_[has_replaced_row] = holds_top ? 1 : 0;
  if (holds_top) read(k, replaced);

  processes_.all_merge(std::span(candidates_), merge_candidates);
  const auto winner = static_cast<Index>(candidates_[position]);
  if (rows_.owns(winner)) write(replaced, panel_row(winner));
  write(candidate, k);
  return winner;
}

Index PivotSearch::global_row(Index panel_row) const {
  if (panel_row < columns_.size()) return columns_.begin + panel_row;
  return rows_.global(rows_.local(columns_.end) + panel_row - columns_.size());
}

Index PivotSearch::panel_row(Index global_row) const {
  if (global_row < columns_.end) return global_row - columns_.begin;
  return columns_.size() + rows_.local(global_row) - rows_.local(columns_.end);
}

}  // namespace yoke::lu

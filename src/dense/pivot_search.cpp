#include "dense/pivot_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace yoke::lu {
namespace {

// A candidate's message is these numbers, and then its entries.
constexpr Index magnitude = 0;  // -1 if there is no candidate
constexpr Index position = 1;
constexpr Index header = 2;

/// Of equal magnitudes the upper row wins, as on one process.
void keep_better(std::span<double> own, std::span<const double> other) {
  if (std::pair(other[magnitude], -other[position]) > std::pair(own[magnitude], -own[position])) {
    std::ranges::copy(other, own.begin());
  }
}

/// Some rows of a contiguous matrix, and the process that has them.
struct Held {
  int owner;
  std::span<std::byte> bytes;
};

Held rows_held_by(int owner, Matrix matrix, Range rows) {
  return {owner,
          std::as_writable_bytes(std::span(matrix.at(rows.begin, 0), rows.size() * matrix.cols))};
}

/// Sends each part from its owner to all the others, but for the process `informed`.
void spread(const comm::Group& processes, std::span<const Held> parts, int informed = -1) {
  std::vector<comm::Send> sends;
  std::vector<comm::Receive> receives;
  const int own = processes.rank();
  for (const auto& [owner, bytes] : parts) {
    if (owner != own && own != informed) receives.push_back({owner, bytes});
    for (int distance = 1; owner == own && distance < processes.size(); ++distance) {
      const int other = (own + distance) % processes.size();
      if (other != informed) sends.push_back({other, bytes});
    }
  }
  processes.exchange(std::move(sends), std::move(receives));
}

}  // namespace

PivotSearch::PivotSearch(const comm::Group& processes, comm::BlockCyclic rows, Range columns)
    : processes_(processes), rows_(rows), columns_(columns), pivots_(columns.size()) {}

template <class Pass>
void PivotSearch::attempt(Pass pass) noexcept {
  try {
    if (!failure_) pass();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

Index PivotSearch::first_candidate() const {
  return rows_.owns(columns_.begin) ? 0 : columns_.size();
}

/// Scattered, and then gathered by all (van de Geijn): twice its size passes a link, whatever P is.
void PivotSearch::share_top(Matrix top) noexcept {
  attempt([&] {
    const int holder = rows_.owner(columns_.begin);
    const int others = processes_.size() - 1;
    std::vector<Held> parts;
    std::vector<comm::Send> sends;
    std::vector<comm::Receive> receives;
    for (int k = 0; k < others; ++k) {
      const auto [owner, bytes] = parts.emplace_back(
          rows_held_by((holder + 1 + k) % processes_.size(), top, even_part(top.rows, others, k)));
      if (processes_.rank() == holder) sends.push_back({owner, bytes});
      if (processes_.rank() == owner) receives.push_back({holder, bytes});
    }
    processes_.exchange(std::move(sends), std::move(receives));
    spread(processes_, parts, holder);
  });
}

Index PivotSearch::elect(Range strip, const Nomination& own) noexcept {
  const Index diagonal = strip.begin + own.step;
  Index interchanged = diagonal;
  attempt([&] {
    candidate_.assign({-1, 0});
    if (own.row != Nomination::none) {
      // All must agree on the order of the candidates, and NaN has none.
      const double entry = own.entries[own.step];
      candidate_[magnitude] =
          std::isnan(entry) ? std::numeric_limits<double>::max() : std::abs(entry);
      candidate_[position] = static_cast<double>(global_row(own.row));
    }
    candidate_.insert(candidate_.end(), own.entries.begin(), own.entries.end());
    processes_.all_merge(std::span(candidate_), keep_better);
    std::ranges::copy(std::span(candidate_).subspan(header), own.entries.begin());

    const auto winner = static_cast<Index>(candidate_[position]);
    pivots_[diagonal] = static_cast<int>(winner);
    if (winner < columns_.end || rows_.owns(winner)) interchanged = panel_row(winner);
  });
  return interchanged;
}

void PivotSearch::share_pivot_rows(Range strip, Matrix pivot_rows) noexcept {
  attempt([&] {
    std::vector<Held> rows(strip.size());
    for (Index k = 0; k < strip.size(); ++k) {
      rows[k] = rows_held_by(rows_.owner(pivots_[strip.begin + k]), pivot_rows, {k, k + 1});
    }
    spread(processes_, rows);
  });
}

const std::vector<int>& PivotSearch::pivots() const {
  if (failure_) std::rethrow_exception(failure_);
  return pivots_;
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

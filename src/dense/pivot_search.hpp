#pragma once

#include <exception>
#include <vector>

#include "comm/grid.hpp"
#include "dense/shared_strips.hpp"

namespace yoke::lu {

/// The messages of partial pivoting, in a panel whose rows are spread over a column of processes.
///
/// Each process has its own rows below a copy of the panel's top, and eliminates in both. So all
/// know the row that a pivot displaces, and only pivot rows travel: a strip's entries for each
/// column, and the whole rows once for each strip.
///
/// The calls may come from a task, so they keep what they would throw, and then pass nothing more.
class PivotSearch {
 public:
  /// For the panel of the global `columns`.
  PivotSearch(const comm::Group& processes, comm::BlockCyclic rows, Range columns);

  /// The first row of the panel that is this process's to nominate.
  [[nodiscard]] Index first_candidate() const;

  /// Gives every process the panel's top.
  void share_top(Matrix top) noexcept;

  /// The `Election` for the strip of these columns of the panel.
  Index elect(Range strip, const Nomination& own) noexcept;

  /// Gives every process that strip's pivot rows, each from the process that had it.
  void share_pivot_rows(Range strip, Matrix pivot_rows) noexcept;

  /// Their global rows, once the panel is finished. Throws what a call has kept.
  [[nodiscard]] const std::vector<int>& pivots() const;

 private:
  template <class Pass>
  void attempt(Pass pass) noexcept;

  [[nodiscard]] Index global_row(Index panel_row) const;
  [[nodiscard]] Index panel_row(Index global_row) const;

  const comm::Group& processes_;
  comm::BlockCyclic rows_;
  Range columns_;
  std::vector<double> candidate_;
  std::vector<int> pivots_;
  std::exception_ptr failure_;
};

}  // namespace yoke::lu

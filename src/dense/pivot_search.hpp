#pragma once

#include <exception>
#include <vector>

#include "comm/grid.hpp"
#include "dense/strip.hpp"

namespace yoke::lu {

/// Factors the strips of a panel whose rows are spread over a column of processes, on the host.
///
/// Each process has its own rows below a copy of the panel's top. One of them holds the true top;
/// in the other copies a row means something only once a pivot row has arrived there. For each
/// column the processes merge their best rows, and the row that the winner will replace.
class PivotSearch {
 public:
  /// For the panel of the global `columns`.
  PivotSearch(const comm::Group& processes, comm::BlockCyclic rows, Range columns);

  /// As `Kernels::factor_strip`, but at once, and with the labels left alone. It runs as a task, so
  /// it keeps what it would throw.
  void factor(const Strip& strip) noexcept;

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// Returns the global row that it came from.
  Index bring_pivot(Matrix panel, Index k);

  [[nodiscard]] Index global_row(Index panel_row) const;
  [[nodiscard]] Index panel_row(Index global_row) const;

  const comm::Group& processes_;
  comm::BlockCyclic rows_;
  Range columns_;
  std::vector<double> candidates_;
  std::exception_ptr failure_;
};

}  // namespace yoke::lu

#pragma once

#include <span>
#include <vector>

#include "bsde/equation/section.hpp"

namespace yoke::bsde {

struct TimeStep {
  double begin = 0;
  /// Where the driver or the obstacle jumps, this is just short of the next step's `begin`.
  double end = 0;
  double length = 0;  ///< exactly the same for all the steps of a piece
  /// The times, all within rounding of `end`, at which Y is raised to the obstacle.
  std::vector<double> exercise_times;
};

/// Steps that end on every exercise date, and at the end of every piece.
class TimeGrid {
 public:
  /// No step is longer than horizon / `steps`, which is then divided by `refinement`.
  TimeGrid(const Equation& equation, std::span<const Piece> pieces, int steps, int refinement);

  [[nodiscard]] int size() const { return static_cast<int>(steps_.size()); }
  [[nodiscard]] const TimeStep& operator[](int n) const { return steps_[n]; }
  [[nodiscard]] double longest() const { return longest_; }

 private:
  void add_piece(const Piece& piece, int count);

  std::vector<TimeStep> steps_;
  double longest_ = 0;
};

}  // namespace yoke::bsde

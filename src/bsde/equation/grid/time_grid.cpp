#include "bsde/equation/grid/time_grid.hpp"

namespace yoke::bsde {

TimeGrid::TimeGrid(const Equation& equation, std::span<const Piece> pieces, int steps,
                   int refinement) {
  const double horizon = equation.horizon;
  const int periods = std::max(equation.exercise_dates, 1);
  for (int k = 0; k < periods; ++k) {
    const Piece period{horizon * k / periods, horizon * (k + 1) / periods};
    for (const Piece& piece : pieces) {
      const Piece part{std::max(piece.begin, period.begin), std::min(piece.end, period.end)};
      if (part.width() < 1e-14 * horizon) continue;
      const double count = std::ceil(part.width() / horizon * steps * (1 - 1e-9));
      add_piece(part, refinement * static_cast<int>(count));
    }
    if (equation.exercise_dates > 0) steps_.back().exercise_times = {period.end};
  }
  for (int n = 0; equation.is_american() && n + 1 < size(); ++n) {
    const double end = steps_[n].end;
    const double next = steps_[n + 1].begin;
    // Before a jump, at its instant, and after it.
    steps_[n].exercise_times =
        end == next ? std::vector{end} : std::vector{end, std::nextafter(end, next), next};
  }
}

void TimeGrid::add_piece(const Piece& piece, int count) {
  const double length = piece.width() / count;
  const auto time = [&](int n) { return n == count ? piece.end : piece.begin + n * length; };
  for (int n = 0; n < count; ++n) steps_.push_back({time(n), time(n + 1), length});
  longest_ = std::max(longest_, length);
}

}  // namespace yoke::bsde

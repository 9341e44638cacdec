#pragma once

// Where in time an equation's functions jump or change quickly.

#include <vector>

#include "bsde/equation/section.hpp"

namespace yoke::bsde {

/// A few states at which to try the driver: x where X goes, y about the terminal value there, and z
/// of either sign and of the size that the terminal value's spread gives it. Their time is 0.
std::vector<State> trial_states(const Equation& equation);

struct Events {
  /// They cover the time to the horizon, but for gaps of rounding size at each jump.
  std::vector<Piece> pieces;
  /// A bound on the driver's integral over the gaps. It matters only at a singularity.
  double omitted = 0;
};

/// Splits time so that the driver, and an American obstacle, are smooth on each piece.
/// Throws `NumericalError` if there are too many pieces, or the driver has no integral.
Events find_events(const Equation& equation);

/// The share of samples that each piece deserves: mostly by the size of the driver's integral over
/// it, but some evenly, since an event may show only in states that were not tried.
std::vector<double> sampling_shares(const Equation& equation, std::span<const Piece> pieces);

/// The integral of a function's magnitude, and the part of it that is at singularities.
class Integral {
 public:
  /// `range` is the width of the whole domain.
  explicit Integral(double range) : range_(range) {}

  void add(const Piece& piece, double value);

  /// The part on pieces under 1e-12 of the range, which bounds what lies beyond the precision of
  /// the argument. Throws `NumericalError` if it is over a thousandth of the whole.
  [[nodiscard]] double singular_part(Function function) const;

 private:
  double range_;
  double whole_ = 0;
  double singular_ = 0;
};

}  // namespace yoke::bsde

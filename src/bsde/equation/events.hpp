#pragma once

// Where in time an equation's functions jump or change quickly.

#include <vector>

#include "bsde/equation/section.hpp"

namespace yoke::bsde {

/// A few typical states at which to probe the driver: x in the likely range of X, y near the
/// terminal value there, and z of either sign, scaled to the terminal value's spread. Their time is
/// 0.
std::vector<State> trial_states(const Equation& equation);

struct Events {
  /// They cover the time to the horizon, except for gaps of rounding size at each jump.
  std::vector<Piece> pieces;
  /// A bound on the driver's integral over the gaps. It matters only at a singularity.
  double omitted = 0;
};

/// Splits time so that the driver, the drift, the volatility and an American obstacle are smooth on
/// each piece. Throws `NumericalError` if there are too many pieces, or the driver is not
/// integrable.
Events find_events(const Equation& equation);

/// The fraction of the samples for each piece: mostly in proportion to the driver's integral over
/// it, and partly uniform, since an event may appear only in states that were not probed.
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

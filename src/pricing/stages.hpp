#pragma once

#include <vector>

#include "pricing/terms.hpp"

namespace yoke::pricing {

/// How far the dividends paid so far move the two ends of the range that the log price stays in.
class DividendShifts {
 public:
  /// Without dividends the range is `reach` standard deviations to each side.
  DividendShifts(const Terms& terms, double reach);

  /// For a dividend that is paid when the middle of that range has grown by `log_growth`.
  void add(double dividend, double variance, double log_growth);

  [[nodiscard]] double low() const { return shift(paid_low_); }
  [[nodiscard]] double high() const { return shift(paid_high_); }

 private:
  [[nodiscard]] double shift(double paid) const;

  double spot_;
  double reach_;
  double least_left_ = 0;  ///< as a share of the price without dividends
  double paid_low_ = 0;    ///< likewise
  double paid_high_ = 0;
};

/// The sum of the cash dividends.
double cash_dividends(const Terms& terms);

/// The variance to maturity over the least between two events, if a jump or a peak can arise at
/// one; otherwise 1. Grids that do not resolve that gap may seem to converge to another price.
double crowding_of_events(const Terms& terms);

/// The stages of a contract's coarsest sweep, from today on. It needs `reach` and `first_steps`.
std::vector<Stage> stages_of(const Terms& terms);

}  // namespace yoke::pricing

#pragma once

#include "pricing/terms.hpp"

namespace yoke::pricing {

/// Goes back from maturity through a contract's periods, in steps of a given variance. So a uniform
/// grid suits every step, whatever the term structure of the volatility.
class VarianceClock {
 public:
  YOKE_HOST_DEVICE explicit VarianceClock(const Terms& terms)
      : terms_(terms), period_(terms.last_period()), left_(terms.period(period_).variance()) {}

  /// Returns whether the step differs from the one before.
  YOKE_HOST_DEVICE bool step_back(double variance) {
    if (variance == repeated_ && (variance <= left_ || period_ == 0)) {
      left_ -= variance;
      return false;
    }
    step_ = {};
    repeated_ = variance;
    for (;;) {
      const Period period = terms_.period(period_);
      const bool is_within = variance <= left_ || period_ == 0;
      step_.add(period, (is_within ? variance : left_) / (period.volatility * period.volatility));
      if (is_within) break;
      variance -= left_;
      left_ = terms_.period(--period_).variance();
      repeated_ = 0;
    }
    left_ -= variance;
    return true;
  }

  [[nodiscard]] YOKE_HOST_DEVICE const Accrual& step() const { return step_; }

 private:
  const Terms& terms_;
  int period_;
  double left_;          ///< the variance from that period's start to the present
  double repeated_ = 0;  ///< the last step's variance, if it lay within that period
  Accrual step_;
};

}  // namespace yoke::pricing

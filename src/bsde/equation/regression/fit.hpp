#pragma once

#include <span>
#include <vector>

#include "bsde/cpu/batch_worker.hpp"
#include "bsde/equation/rare_values.hpp"
#include "device/context_state.hpp"

namespace yoke::bsde {

struct FitSize {
  int paths = 0;
  int units = 0;
};

/// The value of holding on, fitted on each date from the last backwards.
struct Fit {
  /// Of the payoff at the horizon, where the paths are spread furthest. An obstacle that changes
  /// with time, and a driver that depends on x, are also searched on some earlier dates.
  [[nodiscard]] RareValues rare_values() const;

  std::vector<Date> dates;
  /// The mean discount from each date to today.
  std::vector<double> discounts;
  /// The equation with constant coefficients under which X ends about where the fit's paths did.
  Equation gaussian;
  double flops = 0;
  bool is_finite = true;
};

/// Fits `dates` on the CPU. The paths drift as the driver's term in z does under the `earlier` fit,
/// which may be empty. The result does not depend on the number of threads.
Fit fit_backwards(ContextState& context, const cpu::BatchCode& code, std::vector<Date> dates,
                  std::span<const Date> earlier, const FitSize& size, Stream stream);

/// The cost of one path from one date to the next, in the flops of `flops_per_step`.
double flops_per_date(const cpu::BatchCode& code, int units, int steps);

}  // namespace yoke::bsde

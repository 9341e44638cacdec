#pragma once

// Equations whose solutions are known exactly, from the literature, or from other methods.

#include <cmath>
#include <vector>

#include "yoke/bsde.hpp"

namespace yoke::test {

struct KnownEquation {
  const char* name;
  Bsde equation;
  double y0;
  double z0 = NAN;
};

inline Bsde on_stocks(int count, double horizon, double drift, double volatility,
                      std::string terminal, std::string driver, int dates = 0) {
  return {.dimension = count,
          .horizon = horizon,
          .model = Bsde::Model::gbm,
          .x0 = {100},
          .drift = {drift},
          .volatility = {volatility},
          .terminal = std::move(terminal),
          .driver = std::move(driver),
          .exercise_dates = dates};
}

/// Nonlinear equations in X = W with exact solutions, of Zhao and of Ruijter and Oosterlee.
inline std::vector<KnownEquation> smooth_equations() {
  return {{"logistic",
           {.terminal = "1/(1 + exp(-x-t))", .driver = "-y^3 + 2.5*y^2 - 1.5*y"},
           0.5,
           0.25},
          {"logarithmic",
           {.terminal = "exp(t^2) * ln(3 + sin(x))",
            .driver = "(exp(t^2) - 4*t*y - 3*exp(t^2 - y*exp(-t^2)) + z^2*exp(-t^2)) / 2"},
           std::log(3),
           1.0 / 3},
          {"sine",
           {.terminal = "sin(t+x)", .driver = "y*z - z + 2.5*y - sin(t+x)*cos(t+x) - 2*sin(t+x)"},
           0,
           1}};
}

/// Bergman's driver, for lending at 1% and borrowing at 6%. The drift must not matter.
inline KnownEquation two_rate_spread(double drift) {
  return {
      "two-rate spread",
      on_stocks(1, 0.25, drift, 0.2, "max(x-95, 0) - 2*max(x-105, 0)",
                "-0.01*y - (" + std::to_string(drift) + " - 0.01)*z/0.2 + 0.05*max(z/0.2 - y, 0)"),
      2.9584536, 0.55326};
}

/// Andersen and Broadie's call on the largest of 2 or 5 stocks. For 5, the middle of the published
/// bounds.
inline KnownEquation max_call(int stocks) {
  return {"max-call", on_stocks(stocks, 3, -0.05, 0.2, "max(max(x) - 100, 0)", "-0.05*y", 9),
          stocks == 2 ? 13.9017 : 26.15};
}

// The geometric mean is itself lognormal, so these prices come from one dimension.

inline KnownEquation bermudan_geometric_call() {
  return {"Bermudan geometric call",
          on_stocks(7, 1, -0.02, 0.4, "max(geomean(x) - 100, 0)", "-0.03*y", 10), 3.2700};
}

/// On 7 or 100 stocks.
inline KnownEquation american_geometric_call(int stocks) {
  Bsde equation =
      on_stocks(stocks, 2, -0.02, 0.25, "max(geomean(x) - 100, 0)", "0", Bsde::american);
  equation.correlation = {0.75};
  return {"American geometric call", equation, stocks == 7 ? 10.25983 : 9.93524};
}

/// The two problems on 100 stocks of Han, Jentzen and E.
inline KnownEquation default_risk() {
  return {"default risk",
          on_stocks(100, 1, 0.02, 0.2, "min(x)",
                    "-clamp(0.2 - 0.009*(y - 50), 0.02, 0.2)*y/3 - 0.02*y"),
          57.30};
}

/// The value lies between 21.173 and 21.178, by bounds on the choice of rate; 21.299 is often
/// quoted.
inline KnownEquation two_rate_basket() {
  return {"two rates",
          on_stocks(100, 0.5, 0.06, 0.2, "max(max(x) - 120, 0) - 2*max(max(x) - 150, 0)",
                    "-0.04*y - 0.1*sum(z) + 0.02*max(sum(z)/0.2 - y, 0)"),
          21.175};
}

}  // namespace yoke::test

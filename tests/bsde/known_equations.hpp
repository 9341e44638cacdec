#pragma once

// Equations whose solutions are known exactly, from the literature, or from other methods.

#include <cmath>
#include <numbers>
#include <vector>

#include "yoke/bsde.hpp"

namespace yoke::test {

struct KnownEquation {
  const char* name;
  Bsde equation;
  double y0;
  double z0 = NAN;
  double doubt = 0;  ///< of y0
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
          stocks == 2 ? 13.9017 : 26.151, NAN, stocks == 2 ? 3e-4 : 0.013};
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
          57.295, NAN, 0.01};
}

/// The value lies between 21.173 and 21.178, by bounds on the choice of rate; 21.299 is often
/// quoted.
inline KnownEquation two_rate_basket() {
  return {"two rates",
          on_stocks(100, 0.5, 0.06, 0.2, "max(max(x) - 120, 0) - 2*max(max(x) - 150, 0)",
                    "-0.04*y - 0.1*sum(z) + 0.02*max(sum(z)/0.2 - y, 0)"),
          21.175, NAN, 0.003};
}

/// Hamilton, Jacobi and Bellman's equation of Han, Jentzen and E, with a `strength` of 1 or 10. The
/// value is an integral over the chi-squared distribution.
inline KnownEquation hjb(int strength) {
  return {strength == 1 ? "HJB" : "strong HJB",
          {.dimension = 100,
           .volatility = {std::numbers::sqrt2},
           .terminal = "ln((1 + dot(x, x))/2)",
           .driver = std::to_string(-0.5 * strength) + "*dot(z, z)"},
          strength == 1 ? 4.590162 : 4.492929,
          0};
}

/// Y is the time that is left, until it reaches 0.9.
inline KnownEquation steep_kink() {
  return {"steep kink",
          {.dimension = 2, .terminal = "0*x[0]", .driver = "1 + 20*max(y - 0.9, 0)"},
          0.9 + std::expm1(2) / 20,
          0};
}

/// Black and Scholes's put, at 6% more discount.
inline KnownEquation long_cva() {
  return {"CVA over 30 years",
          on_stocks(2, 30, 0.05, 0.2, "max(100 - x[0], 0)", "-0.05*y - 0.06*max(y, 0)"), 0.302020};
}

// The next three are by finite differences or quadrature on a grid.

/// Burgard and Kjaer's driver, for a value of either sign.
inline KnownEquation forward_with_xva() {
  return {"forward with XVA",
          on_stocks(2, 5, 0.03, 0.25, "x[0] - 100", "-0.03*y - 0.042*max(y, 0) - 0.012*min(y, 0)"),
          10.2404, NAN, 1e-4};
}

inline KnownEquation negative_payoff() {
  return {"negative payoff", on_stocks(2, 1, 0, 0.3, "min(100 - x[0], 0)", "-0.05*y", 4), -5.8594,
          NAN, 1e-4};
}

inline KnownEquation max_call_on_unlike_stocks() {
  Bsde equation = max_call(2).equation;
  equation.drift = {-0.1, 0.05};
  return {"max-call on unlike stocks", equation, 23.382, NAN, 1e-3};
}

// The rest are by QuantLib 1.44.

/// Fang and Oosterlee's call, whose variance often reaches 0.
inline KnownEquation heston_call() {
  return {"Heston call",
          {.dimension = 2,
           .x0 = {100, 0.0175},
           .correlation = {-0.5711},
           .terminal = "max(x[0] - 100, 0)",
           .drift_formulas = {"0", "1.5768*(0.0398 - max(x[1], 0))"},
           .volatility_formulas = {"sqrt(x[1])*x[0]", "0.5751*sqrt(x[1])"}},
          5.785155};
}

inline KnownEquation bermudan_heston_put() {
  return {"Bermudan Heston put",
          {.dimension = 2,
           .x0 = {100, 0.04},
           .correlation = {-0.7},
           .terminal = "max(100 - x[0], 0)",
           .driver = "-0.05*y",
           .exercise_dates = 5,
           .drift_formulas = {"0.05*x[0]", "2*(0.04 - x[1])"},
           .volatility_formulas = {"sqrt(x[1])*x[0]", "0.3*sqrt(x[1])"}},
          5.9352,
          NAN,
          5e-4};
}

/// On twelve monthly fixings, which x[1] adds up in the last instant of each month.
inline KnownEquation asian_call() {
  return {"Asian call",
          {.dimension = 2,
           .x0 = {100, 0},
           .terminal = "max(x[1] - 100, 0)",
           .driver = "-0.05*y",
           .drift_formulas = {"0.03*x[0]", "1e6*x[0]*(floor(12*t + 1e-6) - floor(12*t))"},
           .volatility_formulas = {"0.25*x[0]", "0"}},
          6.683238};
}

/// European or American, on the first of that many stocks.
inline KnownEquation local_volatility_put(int stocks, int dates) {
  Bsde equation = on_stocks(stocks, 1, 0.05, 0, "max(100 - x[0], 0)", "-0.05*y", dates);
  equation.volatility_formulas = {"0.2 - 0.1*tanh(2*ln(x/100))/(1 + t)"};
  return {"local-volatility put", equation, dates == 0 ? 5.567774 : 6.05356, NAN,
          dates == 0 ? 3e-6 : 3e-5};
}

}  // namespace yoke::test

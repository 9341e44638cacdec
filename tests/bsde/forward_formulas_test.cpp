// Drifts and volatilities that are formulas, on a mesh in one dimension and by Euler steps in two.

#include "bsde/equation/martingale_defect.hpp"
#include "bsde/equation/regression/bracket.hpp"
#include "bsde/equation/sampler.hpp"
#include "closed_forms.hpp"
#include "solving.hpp"

namespace yoke::test {
namespace {

class ForwardFormulas : public Solving {
 protected:
  /// With a tolerance of that share of the value in two dimensions, and far less in one.
  void expect_right_in_both(KnownEquation known, double share) {
    EXPECT_EQ(expect_right(known, 0.01 * share * known.y0).method, "implicit");
    known.equation.dimension = 2;
    EXPECT_EQ(expect_right(known, share * known.y0).method, "regression");
  }
};
YOKE_ON_EVERY_DEVICE(ForwardFormulas);

TEST_P(ForwardFormulas, AgreeWithQuantLib) {
  expect_right_in_both(local_volatility_put(1, 0), 0.01);
  expect_right(local_volatility_put(1, Bsde::american), 5e-4);
  expect_right(heston_call(), 0.1);
  expect_right(asian_call(), 0.05);
  EXPECT_TRUE(expect_right(bermudan_heston_put(), 0.1).is_confirmed);
}

TEST_P(ForwardFormulas, AShortEventInEitherCounts) {
  Bsde call = on_stocks(1, 1, 0, 0, "max(x[0] - 100, 0)", "0");
  call.drift_formulas = {"-0.02*365*(abs(t - 0.3) < 0.5/365)"};
  call.volatility_formulas = {"sqrt(0.04 + 500*(abs(t - 0.6) < 5e-5))"};
  expect_right_in_both({"call", call, Lognormal{100 * std::exp(-0.02), 0.3}.call(100)}, 0.01);
}

TEST_P(ForwardFormulas, MeanReversionMayBeStiff) {
  // Ornstein and Uhlenbeck's process has a variance of (1 - exp(-2 k T)) / 2 k.
  expect_right_in_both({"variance", {.terminal = "80*x[0]^2", .drift_formulas = {"-40*x"}}, 1, 0},
                       0.1);
}

TEST_P(ForwardFormulas, TheMeshFollowsMeanReversion) {
  expect_right({.horizon = 10, .terminal = "x^2", .drift_formulas = {"-200*x"}}, 0.0025, 1e-6);
  expect_right({.horizon = 10, .terminal = "x^2", .drift_formulas = {"-10*x"}}, 0.05, 1e-6);
}

TEST_P(ForwardFormulas, AStrictLocalMartingaleIsRefusedWhereItMatters) {
  // X is 100 over a Bessel process of dimension 3, and its mean falls to 68.27.
  Bsde equation = on_stocks(1, 1, 0, 0, "x[0]", "0");
  equation.volatility_formulas = {"x/100"};
  expect_refused(equation, "strict local martingale");
  equation.dimension = 2;
  expect_refused(equation, "strict local martingale");
  equation.dimension = 1;
  equation.terminal = "x < 100";
  expect_right(equation,
               0.5 + 0.5 * std::erfc(std::numbers::sqrt2) + normal_density(0) - normal_density(2),
               1e-3);
  equation.terminal = "x";
  for (const char* mild : {"0.2*sqrt(x/100)", "0.2 + 0.5*ln(x/100)^2", "min(x/100, 2)"}) {
    equation.volatility_formulas = {mild};
    expect_right(equation, 100, 0.01);
  }
  // A fifth of that volatility loses 200 N(-5) of the mean.
  equation.volatility_formulas = {"x/500"};
  expect_right(equation, 100 * std::erf(5 / std::numbers::sqrt2), 0.1);
  equation.model = Bsde::Model::brownian;
  equation.volatility_formulas = {"x^2/100"};
  expect_refused(equation, "strict local martingale");
}

TEST(MartingaleDefect, SabrLosesItsMeanOnlyIfLognormalAndPositivelyCorrelated) {
  const auto defect = [](const char* volatility, double correlation, double horizon) {
    Bsde sabr = heston_call().equation;
    sabr.horizon = horizon;
    sabr.x0 = {100, 0.3};
    sabr.drift_formulas = {"0"};
    sabr.volatility_formulas = {volatility, "x[1]"};
    sabr.correlation = {correlation};
    return bsde::martingale_defect(bsde::Equation(sabr));
  };
  // With the asset as the numeraire, Dufresne's identity gives a lost share of
  // 1 - exp(-2 rho alpha / nu) in the long run.
  EXPECT_GT(defect("x[1]*x[0]", 0.5, 50), -100 * std::expm1(-0.3));
  EXPECT_LT(defect("x[1]*x[0]", 0.5, 0.1), 1e-4);
  EXPECT_EQ(defect("x[1]*x[0]", 0, 50), 0);
  EXPECT_EQ(defect("x[1]*x[0]", -0.5, 50), 0);
  EXPECT_EQ(defect("x[1]*x[0]^0.9", 0.5, 50), 0);
  EXPECT_EQ(defect("min(x[1], 3)*x[0]", 0.5, 50), 0);

  Bsde heston = heston_call().equation;
  heston.correlation = {0.9};
  EXPECT_EQ(bsde::martingale_defect(bsde::Equation(heston)), 0);
}

TEST_P(ForwardFormulas, ZIsUsefulIfAVolatilityStartsAsARoot) {
  Bsde exchange = on_stocks(2, 1, 0, 0, "max(x[0] - x[1], 0)", "0");
  exchange.volatility_formulas = {"0.3*sqrt(2*t)", "0.2*sqrt(2*t)"};
  const double value = Lognormal{100, std::sqrt(0.13)}.call(100);
  EXPECT_LT(expect_right({"from 0", exchange, value, 0}, 0.1).z0_error[0], 1e-3);
  // The variance is 0.04 + 0.05, and by Margrabe's formula the delta is (1 + value / 100) / 2.
  exchange.volatility_formulas = {"sqrt(0.04 + 0.075*sqrt(t))", "0.2"};
  EXPECT_LT(expect_right({"from 0.2", exchange, value, 0.1 * (100 + value)}, 0.1).z0_error[0], 5);
}

TEST(GpuCosts, AFewSamplesTakeAsLongAsAFullDevice) {
  bsde::Estimator gap;
  gap.seconds = 0.025;
  gap.resident = 2000;
  EXPECT_DOUBLE_EQ(gap.seconds_for(0), 0);
  EXPECT_DOUBLE_EQ(gap.seconds_for(16), 50);
  EXPECT_DOUBLE_EQ(gap.seconds_for(4000), 100);
}

TEST(GpuCosts, StacksGrowWithTheDimension) {
  EXPECT_EQ(bsde::stack_bytes(2, bsde::Job::Kind::value, 132), 0);
  EXPECT_NEAR(bsde::stack_bytes(1000, bsde::Job::Kind::value, 132), 2e9, 2e8);
}

TEST_P(ForwardFormulas, AShortRateMayReachZero) {
  // Cox, Ingersoll and Ross's bond is A exp(-B r), here where 2 k theta < sigma^2.
  const double gamma = std::sqrt(0.25 + 2 * 0.09);
  const double denominator = (gamma + 0.5) * std::expm1(5 * gamma) + 2 * gamma;
  const double b = 2 * std::expm1(5 * gamma) / denominator;
  const double a = std::pow(2 * gamma * std::exp(2.5 * (gamma + 0.5)) / denominator, 0.04 / 0.09);
  const double bond = a * std::exp(-0.03 * b);
  expect_right_in_both({"bond",
                        {.horizon = 5,
                         .x0 = {0.03},
                         .terminal = "1",
                         .driver = "-max(x[0], 0)*y",
                         .drift_formulas = {"0.5*(0.04 - max(x, 0))"},
                         .volatility_formulas = {"0.3*sqrt(x)"}},
                        bond,
                        -b * bond * 0.3 * std::sqrt(0.03)},
                       0.01);
}

TEST_P(ForwardFormulas, TheMeshTakesAVolatilityThatExplodesOrIsZero) {
  // The square-root process in both models; QuantLib's formula gives this value.
  Bsde call = on_stocks(1, 1, 0, 0, "max(x - 100, 0)", "0");
  call.volatility_formulas = {"0.3*(x/100)^-0.5"};
  expect_right(call, 11.934464, 1e-3);
  call.model = Bsde::Model::brownian;
  call.volatility_formulas = {"3*sqrt(x)"};
  expect_right(call, 11.934464, 1e-3);
  expect_right({.x0 = {1}, .volatility = {0}, .terminal = "max(x - 2, 0)", .drift_formulas = {"x"}},
               std::numbers::e - 2, 1e-3);
}

TEST_P(ForwardFormulas, AnObstacleSeesTheVolatilityOfItsOwnTime) {
  // The variance is 1 by the first date.
  const Bsde spike{.terminal = "0",
                   .exercise_dates = 2,
                   .obstacle = "(t < 0.9)*1e3*(abs(x - 0.3) < 5e-4)",
                   .volatility_formulas = {"2*sqrt(2*t)"}};
  expect_right(spike, normal_density(0.3), 1e-3);
  const Bsde today{
      .terminal = "x - 9*t", .exercise_dates = Bsde::american, .volatility_formulas = {"1 + t"}};
  expect_right({"exercised today", today, 0, 1}, 1e-3);
}

TEST_P(ForwardFormulas, ANonlinearDriverSeesTheirZ) {
  KnownEquation known = two_rate_spread(0.05);
  known.equation.model = Bsde::Model::brownian;
  known.equation.terminal = "max(x[0] - 95, 0) - 2*max(x[0] - 105, 0)";
  known.equation.driver = "-0.01*y - 0.2*z[0] + 0.05*max(z[0]/0.2 - y, 0)";
  known.equation.drift_formulas = {"0.05*x"};
  known.equation.volatility_formulas = {"0.2*x"};
  expect_right_in_both(known, 0.02);
}

TEST_P(ForwardFormulas, ThoseThatAreConstantAreNumbers) {
  Bsde equation{
      .terminal = "x^2", .drift_formulas = {"3 - 2"}, .volatility_formulas = {"sqrt(4)*T"}};
  EXPECT_TRUE(expect_right(equation, 5, 1e-4).is_confirmed);
  equation.drift_formulas = {"t"};
  EXPECT_THROW(solve(equation, {.steps = 8}), InputError);
}

}  // namespace
}  // namespace yoke::test

// Equations with a feature that even steps or plain samples miss.

#include "closed_forms.hpp"
#include "solving.hpp"

namespace yoke::test {
namespace {

class HardEquations : public Solving {};
YOKE_ON_EVERY_DEVICE(HardEquations);

/// A call, with a dividend of 2% that is paid over one day.
KnownEquation one_day_dividend(int stocks) {
  return {"dividend",
          on_stocks(stocks, 1, 0, 0.25, "max(x[0] - 100, 0)",
                    "0.05*(z[0]/0.25 - y) - if(abs(t - 0.3) < 0.5/365, 0.02*365, 0)*z[0]/0.25"),
          std::exp(-0.05) * Lognormal{100 * std::exp(0.03), 0.25}.call(100)};
}

TEST_P(HardEquations, AShortEventInTheDriverCounts) {
  EXPECT_TRUE(
      expect_right(one_day_dividend(1).equation, one_day_dividend(1).y0, 1e-4).is_confirmed);
  EXPECT_FALSE(
      expect_right(one_day_dividend(2).equation, one_day_dividend(2).y0, 0.7).is_confirmed);
  for (const int stocks : {1, 3}) {
    expect_right(on_stocks(stocks, 10, 0, 0.2, "x[0]", "260*(abs(t - 3) < 1/104)"), 105, 1);
    expect_right({.dimension = stocks, .terminal = "0", .driver = "1/sqrt(1 - t)"}, 2, 0.05);
    expect_refused({.dimension = stocks, .terminal = "0", .driver = "1/(1 - t)"}, "singularity");
  }
}

TEST_P(HardEquations, AShortEventCountsWhateverOtherConditionsItHas) {
  const std::string coupon = "1e4*(abs(t - 0.25) < 5e-5)*(x[0] > 0.2)*(x[0] < 0.4)";
  for (const int dimension : {1, 2}) {
    expect_right({.dimension = dimension, .terminal = "0", .driver = coupon},
                 normal_cdf(0.8) - normal_cdf(0.4), 0.01);
  }
}

TEST_P(HardEquations, AShortEventInTheObstacleCounts) {
  Bsde equation{.terminal = "0", .exercise_dates = Bsde::american};
  const double value = std::sqrt(0.3) * normal_density(0);
  for (const char* when : {"(abs(t - 0.29999) < 1e-5)", "(t == 0.3)"}) {
    equation.obstacle = when + std::string("*max(x[0], 0)");
    equation.dimension = 1;
    expect_right(equation, value, 1e-4);
    equation.dimension = 2;
    expect_right(equation, value, 0.02);
  }
}

TEST_P(HardEquations, TheBestTimeToExerciseMayLieBesideANodeOfEveryCoarseGrid) {
  expect_right(
      {.terminal = "0", .exercise_dates = Bsde::american, .obstacle = "1 - 50*(t - 0.3137)^2"}, 1,
      1e-5);
}

TEST_P(HardEquations, ALossThatExerciseAvoidsIsNoRarePayoff) {
  Bsde equation = on_stocks(2, 1, 0, 0.2, "min(100 - x[0], 0)", "0", 3);
  equation.obstacle = "0";
  expect_right(equation, 0, 0.01);
}

TEST_P(HardEquations, WithExerciseADriversEventCountsAndItsSpikeIsRefused) {
  expect_right(on_stocks(2, 1, 0, 0.2, "x[0]", "1e5*(abs(t - 0.1) < 1e-5)", 4), 102, 0.1);
  expect_refused(on_stocks(2, 1, 0, 0.2, "max(x)", "1e12*(abs(x[0] - 103) < 1e-9)", 4),
                 "rare payoff");
  expect_refused(on_stocks(2, 1, 0, 0.2, "x[0]", "1e5*(abs(y - 103) < 1e-4)", 4), "spike in y");
}

TEST_P(HardEquations, ASpikeInXCountsOrIsRefused) {
  const std::string spike = "1e9*(abs(x[0] - 0.3) < 5e-10)";
  expect_right({.terminal = "1e5*exp(-((x - 0.3)/1e-5)^2)/sqrt(pi)"}, normal_density(0.3), 1e-6);
  expect_refused({.terminal = "0", .driver = spike}, "the driver has a spike");
  const Bsde bermudan{.terminal = "0", .exercise_dates = 2, .obstacle = "(t < 1)*" + spike};
  expect_right(bermudan, std::numbers::sqrt2 * normal_density(0.3 * std::numbers::sqrt2), 1e-3);
  expect_refused({.terminal = spike, .exercise_dates = Bsde::american}, "the obstacle has a spike");
  expect_refused({.dimension = 2, .terminal = "x[1] + " + spike}, "rare payoff");
  expect_refused({.dimension = 2, .terminal = "x[1]", .driver = spike}, "the driver has a heavy");
}

TEST_P(HardEquations, ASpikeInYIsWithinTheError) {
  expect_right({.terminal = "0", .driver = "1 + 1000*(abs(y - 0.5) < 0.001)"}, 1 + 2.0 / 1001,
               0.01);
}

TEST_P(HardEquations, AOneTouchIsWithinItsError) {
  // Discounted until the touch: (H/S)^(a + b) N(-u - b v) + (H/S)^(a - b) N(-u + b v).
  const double u = std::log(1.2) / 0.2;
  const double value =
      1.2 * 1.2 * std::sqrt(1.2) * normal_cdf(-u - 0.35) + normal_cdf(0.35 - u) / 1.2;
  expect_right(on_stocks(1, 1, 0.05, 0.2, "x >= 120", "-0.05*y", Bsde::american), value, 1e-4);
}

TEST_P(HardEquations, ARarePayoffOrAHeavyTailIsRefused) {
  const std::string rare = "1e12*(x[1] > 400)";
  for (const int dates : {0, 4}) {
    expect_refused(on_stocks(2, 1, 0, 0.2, rare, "0", dates), "rare payoff");
    expect_refused(on_stocks(2, 1, 0, 3, "sum(x^2)", "0", dates), "heavy tail");
  }
  expect_refused(on_stocks(20, 1, 0, 0.2, "x[0] + 1e12*(x[3] > 250)*(x[7] < 40)", "0"), "rare", 1);
  expect_refused(on_stocks(50, 1, 0, 1, "prod(x/100)", "0"), "heavy tail");
  expect_refused({.terminal = "exp(x^2/2)"}, "heavy tail");
  expect_right({.terminal = "exp(x^2/2.5)"}, std::sqrt(5), 1e-4);
}

TEST_P(HardEquations, APayoffThatIsReallyZeroGivesZero) {
  for (const auto& [stocks, dates] : {std::pair(1, 0), {1, 3}, {2, 0}, {2, 3}}) {
    for (const char* zero : {"0", "max(-x[0], 0)", "x[0] - x[0]"}) {
      const BsdeSolution solution =
          expect_right(on_stocks(stocks, 1, 0, 0.2, zero, "-0.05*y", dates), 0, 0);
      EXPECT_EQ(solution.error, 0) << zero;
    }
  }
}

TEST_P(HardEquations, TheLinearPartOfADriverIsExactHoweverStrong) {
  const Bsde growth{.dimension = 2, .terminal = "1e-9*(1 + x[0])", .driver = "20*y + 3*z[0]"};
  EXPECT_EQ(expect_right(growth, 4e-9 * std::exp(20), 0.02).method, "picard");
  EXPECT_EQ(expect_right(long_cva().equation, long_cva().y0, 0.01).method, "picard");
}

TEST_P(HardEquations, TheBiasThatNoiseCausesIsWithinTheError) {
  // z[1] is 0, but its estimates are not.
  expect_right({.dimension = 2, .terminal = "x[0]", .driver = "0.5*abs(z[1])"}, 0, 0.06);
}

TEST(HardEquation, AShortEventInADriverInCppCounts) {
  Context context({.device = "cpu"});
  for (const int dimension : {1, 2}) {
    Bsde equation{.dimension = dimension, .horizon = 10, .terminal = "1 + x[0]/100"};
    equation.driver = [](double t, auto, double y, auto) {
      return std::abs(t - 3) < 0.5 / 365 ? -0.1 * 365 * y : 0;
    };
    const BsdeSolution solution = solve_bsde(context, equation, {.tolerance = 0.02});
    EXPECT_LE(std::abs(solution.y0 - std::exp(-0.1)), solution.error);
  }
}

}  // namespace
}  // namespace yoke::test

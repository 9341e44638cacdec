// Random equations with closed forms. Each is right within its error or is refused, and an ordinary
// one is not refused. --gtest_random_seed=N draws others.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <optional>

#include "bsde/sampling/job.hpp"
#include "closed_forms.hpp"
#include "known_equations.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

/// A formula in x, and its expectation.
struct Payoff {
  std::string formula;
  double mean;
};

/// A formula in t whose integral is 1.
std::string pulse(int shape, double begin, double width) {
  const double centre = begin + width / 2;
  if (shape == 0) return fmt::format("((t > {})*(t <= {})/{})", begin, begin + width, width);
  if (shape == 1) return fmt::format("(max(0, 1 - abs(t - {0})/{1})/{1})", centre, width / 2);
  return fmt::format("(exp(-((t - {0})/{1})^2)/sqrt(pi)/{1})", centre, width / 12);
}

class RandomEquations : public testing::Test {
 protected:
  double between(double low, double high) {
    return std::lerp(low, high, stream_.child(draws_++).uniform());
  }
  double log_between(double low, double high) {
    return std::exp(between(std::log(low), std::log(high)));
  }
  int below(int count) { return static_cast<int>(between(0, count)); }

  std::string any_pulse(double horizon) {
    const int shape = below(3);
    const double begin = horizon * between(0, 0.95);
    return pulse(shape, begin, horizon * log_between(1e-7, 0.04));
  }

  /// A call, a digital or a range on `variable`, struck that many standard deviations out.
  Payoff any_payoff(const std::string& variable, const Lognormal& law, double distance,
                    double min_width) {
    const double strike = law.level(distance);
    const double upper = law.level(distance + log_between(min_width, 1));
    const int kind = below(3);
    if (kind == 0) return {fmt::format("max({} - {}, 0)", variable, strike), law.call(strike)};
    if (kind == 1) return {fmt::format("({} > {})", variable, strike), law.chance_above(strike)};
    return {fmt::format("({0} > {1})*({0} < {2})", variable, strike, upper),
            law.chance_above(strike) - law.chance_above(upper)};
  }

  /// Stocks with no drift, and the law of their geometric mean at the horizon.
  std::pair<Bsde, Lognormal> any_basket(double max_deviation) {
    const int n = 2 + below(7);
    const double horizon = log_between(0.1, 5);
    const double deviation = log_between(0.1, max_deviation);
    Bsde equation = on_stocks(n, horizon, 0, deviation / std::sqrt(horizon), "", "0");
    equation.correlation = {between(0, 0.9)};
    const double variance = deviation * deviation * (1 + (n - 1) * equation.correlation[0]) / n;
    return {equation,
            {100 * std::exp((variance - deviation * deviation) / 2), std::sqrt(variance)}};
  }

  /// Returns the solution, unless it is refused.
  std::optional<BsdeSolution> check(const Bsde& equation, double y0, double tolerance,
                                    bool is_ordinary = true) {
    const BsdeOptions options{tolerance, stream_.child(draws_++).bits};
    SCOPED_TRACE(
        fmt::format("d = {}, T = {}, drift {}, volatility {}, g = {}, f = {}, tolerance {}",
                    equation.dimension, equation.horizon, equation.drift[0], equation.volatility[0],
                    equation.terminal, std::get<std::string>(equation.driver), tolerance));
    try {
      BsdeSolution solution = solve_bsde(context_, equation, options);
      EXPECT_NEAR(solution.y0, y0, solution.error);
      EXPECT_LE(solution.error, tolerance);
      return solution;
    } catch (const NumericalError& error) {
      EXPECT_FALSE(is_ordinary) << error.what();
      return std::nullopt;
    }
  }

 private:
  Context context_{{.device = "cpu"}};
  bsde::Stream stream_ = bsde::Stream{}.child(GTEST_FLAG_GET(random_seed));
  std::uint64_t draws_ = 0;
};

TEST_F(RandomEquations, OneStockWithShortEvents) {
  for (int k = 0; k < 60; ++k) {
    const double horizon = log_between(0.05, 10);
    const double volatility = between(0.1, 0.8);
    const double drift = between(-0.05, 0.1);
    const double rate = between(0, 0.08);
    const double dividend = between(0, 0.05);
    const double charge = between(0, 1);
    const Lognormal law{100 * std::exp(rate * horizon - dividend), volatility * std::sqrt(horizon)};
    const Payoff payoff = any_payoff("x", law, between(-3, 3), 1e-5);
    const std::string paid = any_pulse(horizon);
    const std::string driver =
        fmt::format("-({} + {}*{})*y + ({} - {}*{})*z/{}", rate, charge, any_pulse(horizon),
                    rate - drift, dividend, paid, volatility);
    const double y0 = payoff.mean * std::exp(-rate * horizon - charge);
    check(on_stocks(1, horizon, drift, volatility, payoff.formula, driver), y0,
          y0 * log_between(1e-4, 0.1));
  }
}

TEST_F(RandomEquations, FarTailsInOneDimension) {
  for (int k = 0; k < 30; ++k) {
    const double deviation = log_between(0.05, 3);
    const double distance = between(3, 15);
    // Far below the median, a chance is known as well as it is far above.
    const double level = Lognormal{100, deviation}.level(-distance);
    const std::string digital = fmt::format("(x < {})/{}", level, normal_cdf(-distance));
    check(on_stocks(1, 1, 0, deviation, "x/100 + " + digital, "0"), 2, log_between(1e-3, 0.1));
  }
}

TEST_F(RandomEquations, CorridorsAndBarriers) {
  for (int k = 0; k < 15; ++k) {
    const double level = between(0.2, 1.5);
    const double width = log_between(0.02, 2);
    const double inside = time_above(level) - time_above(level + width);
    check({.terminal = "0", .driver = fmt::format("(x > {})*(x < {})", level, level + width)},
          inside, inside * log_between(0.01, 0.1));
    const std::string digital = fmt::format("x >= {}", level);
    const double drift = below(2) * between(-0.5, 0.5);
    check({.drift = {drift}, .terminal = digital, .exercise_dates = Bsde::american},
          chance_of_touching(level, drift), log_between(5e-3, 0.05));
    check({.terminal = digital, .exercise_dates = 2}, chance_above_on_two_dates(level),
          log_between(0.01, 0.05));
  }
}

TEST_F(RandomEquations, OrdinaryBasketsWithACoupon) {
  for (int k = 0; k < 20; ++k) {
    auto [equation, law] = any_basket(0.8);
    const Payoff payoff = any_payoff("geomean(x)", law, between(-2, 2), 0.2);
    const double charge = between(0, 0.3);
    const bool has_coupon = below(2) == 0;
    const double size = has_coupon ? payoff.mean : -charge;
    equation.terminal = payoff.formula;
    equation.driver =
        fmt::format("{}*{}{}", size, any_pulse(equation.horizon), has_coupon ? "" : "*y");
    const double y0 = payoff.mean * (has_coupon ? 2 : std::exp(-charge));
    check(equation, y0, y0 * log_between(0.05, 0.2));
  }
}

TEST_F(RandomEquations, RarePayoffsBesideOrdinaryOnes) {
  int refused = 0;
  for (int k = 0; k < 8; ++k) {
    auto [equation, law] = any_basket(3);
    const Payoff payoff = any_payoff("geomean(x)", law, between(2, 8), 1e-4);
    equation.terminal = fmt::format("(x[1] < 100) + {}/{}", payoff.formula, payoff.mean);
    const Lognormal stock{100, equation.volatility[0] * std::sqrt(equation.horizon)};
    refused += check(equation, 2 - stock.chance_above(100), 0.4, false) ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
}

TEST_F(RandomEquations, DriversThatAreNotLinear) {
  for (int k = 0; k < 4; ++k) {
    // y = c + (exp(s (1 - c)) - 1) / s, since y is the time that is left until it reaches c.
    const double s = log_between(0.2, 20);
    const double c = between(0.5, 0.95);
    check({.dimension = 2, .terminal = "0", .driver = fmt::format("1 + {}*max(y - {}, 0)", s, c)},
          c + std::expm1(s * (1 - c)) / s, 0.1);
    // z = (1, 0, ...) everywhere, so all else that the driver sees of z is noise.
    const int n = 2 + below(10);
    const double a = log_between(0.01, 0.6);
    check({.dimension = n, .terminal = "x[0]", .driver = fmt::format("{}*sum(abs(z))", a)}, a, 0.3);
    check({.dimension = n, .terminal = "x[0]", .driver = fmt::format("-{}*dot(z, z)", a)}, -a, 0.3);
  }
}

TEST_F(RandomEquations, TheBoundsWithExerciseHoldTheValueOnAGrid) {
  Context context({.device = "cpu"});
  for (int k = 0; k < 8; ++k) {
    auto [equation, law] = any_basket(0.6);
    const double strike = law.level(between(-1, 1));
    const double sign = below(3) == 0 ? -1 : 1;
    const double discount = between(0.7, 1);
    // The payoff has either sign, and the driver is linear, concave or convex.
    equation.terminal =
        fmt::format("{}*(max(geomean(x) - {}, 0) - {})", sign, strike, 0.5 * law.call(strike));
    equation.driver = fmt::format("({}*y + {}*max(y, 0))/T", std::log(discount), 0.2 * (k % 3 - 1));
    equation.exercise_dates = 2 + below(8);
    // The geometric mean is one stock, which a grid can price.
    Bsde stock = equation;
    stock.dimension = 1;
    stock.drift = {std::log(law.mean / 100) / equation.horizon};
    stock.volatility = {law.deviation / std::sqrt(equation.horizon)};
    const BsdeSolution exact = solve_bsde(context, stock, {.tolerance = 1e-3 * law.call(strike)});
    const auto bounds = check(equation, exact.y0, 0.05 * law.call(strike));
    EXPECT_TRUE(bounds && bounds->is_confirmed);
  }
}

}  // namespace
}  // namespace yoke::test

#include "solving.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Equations : public Solving {};
YOKE_ON_EVERY_DEVICE(Equations);

TEST_P(Equations, TheThetaSchemeIsOfSecondOrderInYAndZ) {
  for (const auto& [name, equation, y0, z0, doubt] : smooth_equations()) {
    const BsdeSolution coarse = solve(equation, {.steps = 64});
    const BsdeSolution fine = solve(equation, {.steps = 128});
    EXPECT_NEAR(std::log2((coarse.y0 - y0) / (fine.y0 - y0)), 2, 0.15) << name;
    EXPECT_NEAR(std::log2((coarse.z0[0] - z0) / (fine.z0[0] - z0)), 2, 0.3) << name;
    const BsdeSolution solution = solve(equation, {.tolerance = 1e-4});
    EXPECT_LE(std::abs(solution.y0 - y0), solution.error) << name;
    EXPECT_LE(solution.error, 1e-4) << name;
    EXPECT_LE(std::abs(solution.z0[0] - z0), solution.z0_error[0]) << name;
    EXPECT_TRUE(solution.is_confirmed) << name;
    EXPECT_LE(std::abs(coarse.y0 - y0), coarse.error) << name;
  }
}

TEST_P(Equations, TheDriftDoesNotChangeAPrice) {
  for (const double drift : {0.05, -0.2}) {
    const KnownEquation known = two_rate_spread(drift);
    const BsdeSolution solution = solve(known.equation);
    EXPECT_NEAR(solution.y0, known.y0, 3e-5);
    EXPECT_NEAR(solution.z0[0], known.z0, 5e-4);
  }
}

TEST_P(Equations, TheGridFollowsATermInZ) {
  // The driver moves W(1) by 12, and the payoff is 0 wherever W would go without it.
  Bsde equation{.terminal = "max(x - 12, 0)", .driver = "12*z"};
  EXPECT_NEAR(solve(equation, {.steps = 1024}).y0, 0.398942, 0.02);
  equation.driver = "100*z";
  EXPECT_THAT([&] { solve(equation); }, ThrowsMessage<InputError>(HasSubstr("more drift")));
}

TEST_P(Equations, AnObstacleMakesAnAmericanOrBermudanPut) {
  Bsde put = on_stocks(1, 1, 0.06, 0.2, "max(40 - x, 0)", "-0.06*y", Bsde::american);
  put.x0 = {36};
  EXPECT_NEAR(solve(put, {.tolerance = 2e-4}).y0, 4.4866744, 2e-4);
  put.exercise_dates = 50;
  EXPECT_NEAR(solve(put, {.tolerance = 2e-4}).y0, 4.47781, 2e-4);
}

TEST_P(Equations, PicardsErrorCoversDefaultRiskOnAHundredStocks) {
  const KnownEquation known = default_risk();
  const BsdeSolution solution = solve(known.equation, {.tolerance = 0.2});
  EXPECT_LE(std::abs(solution.y0 - known.y0), solution.error);
  EXPECT_LE(solution.error, 0.2);
}

TEST_P(Equations, PicardFindsARarePayoff) {
  const BsdeSolution solution =
      solve({.dimension = 2, .terminal = "x[0] > 4"}, {.tolerance = 2e-5});
  EXPECT_NEAR(solution.y0, 3.167e-5, 2.5e-5);
  EXPECT_GT(solution.error, 0);
}

TEST_P(Equations, PicardFindsZUnderEachKindOfCorrelation) {
  // u = w'x + c (T - t), so z = w * volatility; and c = f(z).
  Bsde equation{.dimension = 3,
                .x0 = {1, 2, 3},
                .volatility = {1, 0.5, 2},
                .terminal = "dot([1, -2, 0.25], x)",
                .driver = "0.2*z[0] + 0.1*abs(z[1])"};
  for (const std::vector<double>& correlation :
       {std::vector{0.0}, {0.4}, {1, 0.5, -0.2, 0.5, 1, 0.1, -0.2, 0.1, 1}}) {
    equation.correlation = correlation;
    const BsdeSolution solution = solve(equation, {.tolerance = 0.05});
    EXPECT_NEAR(solution.y0, -2.25 + 0.3, 0.05);
    const double error = std::ranges::max(solution.z0_error);
    EXPECT_LT(error, 0.2);
    EXPECT_THAT(solution.z0, testing::Pointwise(testing::DoubleNear(error), {1.0, -1.0, 0.5}));
  }
}

TEST_P(Equations, ASeedGivesTheSamePathsOnEveryDeviceAndThreadCount) {
  ContextState one_thread({.device = "cpu", .threads = 1});
  Bsde matrix = on_stocks(11, 1, 0.02, 0.2, "max(x[10] - mean(x), 0)", "-0.1*y", 3);
  matrix.correlation.clear();
  for (int k = 0; k < 121; ++k)
    matrix.correlation.push_back(std::pow(0.5, std::abs(k / 11 - k % 11)));
  Bsde wide = on_stocks(130, 0.1, 0.02, 0.2, "norm(x) / 10 + prod(0.99 + x / 1e4)", "-0.1*y");
  wide.correlation = {0.1};
  for (const Bsde& equation : {matrix, wide}) {
    const BsdeSolution here = solve(equation, {.tolerance = 5, .seed = 9});
    const BsdeSolution there = bsde::solve(one_thread, equation, {.tolerance = 5, .seed = 9});
    EXPECT_NEAR(here.y0, there.y0, 0.02 * here.error);
    EXPECT_NEAR(here.z0.back(), there.z0.back(), 0.01);
  }
  EXPECT_NE(solve(matrix, {.tolerance = 5, .seed = 9}).y0, solve(matrix, {.tolerance = 5}).y0);
}

TEST_P(Equations, ASolutionThatDivergesIsAnError) {
  for (const int dimension : {1, 2}) {
    EXPECT_THROW(solve({.dimension = dimension, .horizon = 3, .terminal = "1", .driver = "y^2"}),
                 NumericalError);
    EXPECT_THROW(solve({.dimension = dimension, .terminal = "log(sum(x))"}), NumericalError);
  }
}

TEST_P(Equations, CanBeCancelled) {
  reset({.progress = [](const Progress&) { return false; }});
  for (const KnownEquation& known : {two_rate_spread(0), max_call(2), default_risk()}) {
    EXPECT_THROW(solve(known.equation), Cancelled);
  }
}

TEST(Equation, SlowDivergenceIsToldFromATightTolerance) {
  Context context({.device = "cpu"});
  EXPECT_THROW((void)solve_bsde(context, {.terminal = "1/abs(x)"}), NumericalError);
  EXPECT_THROW((void)solve_bsde(
                   context, {.dimension = 2, .horizon = 1.05, .terminal = "1", .driver = "y^2"}),
               NumericalError);
  EXPECT_THAT([&] { (void)solve_bsde(context, {.terminal = "x^2 - 1"}, {.tolerance = 1e-18}); },
              ThrowsMessage<NumericalError>(HasSubstr("tolerance of 1e-18 was missed")));
}

TEST(Equation, ADriverInCppRunsOnTheCpuAndMayThrow) {
  Context context({.device = "auto"});
  for (const int dimension : {1, 4}) {
    Bsde equation{.dimension = dimension, .horizon = 0.5, .terminal = "1 + x[0]"};
    equation.driver = [](double, auto, double y, auto) { return -0.1 * y; };
    EXPECT_NEAR(solve_bsde(context, equation, {.tolerance = 0.01}).y0, std::exp(-0.05), 0.01);
    EXPECT_EQ(context.last_device().id, "cpu");
    equation.driver = [](double, auto, double, auto) -> double { throw std::domain_error("mine"); };
    EXPECT_THROW((void)solve_bsde(context, equation), std::domain_error);
    Context gpu({.device = "cuda"});
    EXPECT_THROW((void)solve_bsde(gpu, equation), InputError);
  }
}

TEST(Equation, BadParametersAreNamed) {
  Context context({.device = "cpu"});
  const std::pair<Bsde, const char*> cases[] = {
      {{.dimension = 0}, "dimension is 0"},
      {{.dimension = 3, .x0 = {1, 2}}, "x0 has 2 values"},
      {{.model = Bsde::Model::gbm}, "x0 is 0"},
      {{.dimension = 3, .correlation = {-0.6}, .terminal = "1"}, "above -0.5"},
      {{.dimension = 2, .correlation = {1, 0.5, 0.4, 1}, .terminal = "1"}, "symmetric"},
      {{.dimension = 2, .correlation = {1, 1, 1, 1}, .terminal = "1"}, "not positive definite"},
      {{.terminal = "x", .obstacle = "x"}, "no exercise dates"},
      {{.dimension = 3, .drift_formulas = {"x", "1"}}, "drift has 2 values"},
      {{.dimension = 2, .volatility_formulas = {"1", "y"}}, "volatility[1], character 1"},
      {{.drift_formulas = {"1/x"}}, "the drift at x0 is nan"},
      {{.volatility_formulas = {"x - 1"}}, "the volatility at x0 is -1"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { (void)solve_bsde(context, bad.first); },
                ThrowsMessage<InputError>(HasSubstr(bad.second)));
  }
}

}  // namespace
}  // namespace yoke::test

#include "bsde/equation/regression/bracket.hpp"
#include "closed_forms.hpp"
#include "solving.hpp"

namespace yoke::test {
namespace {

class Regression : public Solving {
 protected:
  /// For an equation in the first component alone, with the grid's solution.
  KnownEquation on_grid(const Bsde& equation) {
    Bsde alone = equation;
    alone.dimension = 1;
    alone.correlation = {0};
    Context host({.device = "cpu"});
    const BsdeSolution solution = solve_bsde(host, alone, {.tolerance = 2e-3});
    return {"on a grid", equation, solution.y0, solution.z0[0], solution.error};
  }
};
YOKE_ON_EVERY_DEVICE(Regression);

TEST_P(Regression, BracketsBermudanOptions) {
  for (const auto& [known, tolerance] : {std::pair(max_call(2), 0.08),
                                         {max_call(5), 0.2},
                                         {max_call_on_unlike_stocks(), 0.1},
                                         {negative_payoff(), 0.05}}) {
    const BsdeSolution solution = expect_right(known, tolerance);
    EXPECT_TRUE(solution.is_confirmed && !solution.is_lower_bound) << known.name;
  }
}

TEST_P(Regression, TheDualBoundMakesUpForAPolicyThatIsBlind) {
  // With so many components the fit sees only the sine of x[0], and not where it is going.
  Bsde equation = on_stocks(1, 1, 0, 0.3, "0", "0", 3);
  equation.obstacle = "(t < 0.9)*(sum(sin(x[0]/10)) + t)";
  const KnownEquation known = on_grid(equation);
  equation.dimension = 12;
  equation.obstacle = "(t < 0.9)*(sum([1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]*sin(x/10)) + t)";
  expect_right(equation, known.y0, 0.05);
}

TEST_P(Regression, BracketsAmericanExerciseAndNotJustItsDates) {
  Bsde put = on_stocks(2, 1, 0.06, 0.2, "max(40 - x[0], 0)", "-0.06*y", Bsde::american);
  put.x0 = {36};
  expect_right(put, 4.4866744, 0.04);
  expect_right({.dimension = 2, .terminal = "x[0] >= 1", .exercise_dates = Bsde::american},
               chance_of_touching(1, 0), 0.1);
  put.x0 = {20};
  const BsdeSolution exercised = expect_right(put, 20, 0.04);
  EXPECT_NEAR(exercised.y0 - exercised.error, 20, 1e-12);
  EXPECT_NEAR(exercised.z0[0], -4, 1e-6);
}

TEST_P(Regression, ExerciseTakesAnyDriverButIsConfirmedOnlyIfThatIsConvexOrConcave) {
  const std::pair<const char*, bool> drivers[] = {{"-0.03*y - 0.1*max(y, 0)", true},
                                                  {"if(y > 0, -0.13*y, -0.03*y)", true},
                                                  {"-0.03*y + 0.05*max(z[0]/0.25 - y, 0)", true},
                                                  {"-0.03*y - 0.1*clamp(y, 0, 10)", false}};
  for (const auto& [driver, is_confirmed] : drivers) {
    Bsde equation = on_stocks(2, 1, 0.03, 0.25, "x[0] - 100", driver, 4);
    equation.correlation = {0.5};
    EXPECT_EQ(expect_right(on_grid(equation), 0.1).is_confirmed, is_confirmed) << driver;
  }
}

TEST_P(Regression, TakesATermInZAsADrift) {
  KnownEquation known = max_call(2);
  known.equation.drift = {0.15};
  known.equation.driver = "-0.05*y - sum(z)";
  expect_right(known, 0.2);
}

TEST_P(Regression, SolvesStrongDriversAndLongHorizons) {
  // y settles where the driver is 0.
  const KnownEquation saturating{
      "saturating",
      {.dimension = 2, .horizon = 20, .terminal = "0", .driver = "1 - 10*y^2"},
      1 / std::sqrt(10),
      0};
  const KnownEquation sine{
      "sine",
      {.dimension = 3,
       .terminal = "sin(t + x[0])",
       .driver = "y*z[0] - z[0] + 2.5*y - sin(t + x[0])*cos(t + x[0]) - 2*sin(t + x[0])"},
      0,
      1};
  for (const auto& [known, tolerance] : {std::pair(hjb(10), 0.03),
                                         {steep_kink(), 0.02},
                                         {saturating, 0.01},
                                         {sine, 0.05},
                                         {forward_with_xva(), 0.1}}) {
    const BsdeSolution solution = expect_right(known, tolerance);
    EXPECT_EQ(solution.method, "regression") << known.name;
    EXPECT_FALSE(solution.is_confirmed);
  }
}

TEST_P(Regression, PicardsIterationAgreesOnAWeakDriverInZ) {
  // u = x[0] + 0.1 (T - t). z[1] is 0, but its estimates are not.
  const bsde::Equation equation(
      {.dimension = 2, .terminal = "x[0]", .driver = "0.1*z[0] + 0.5*abs(z[1])"});
  const BsdeSolution solution =
      bsde::solve_by_picard(context(), context().place({}), equation, {.tolerance = 0.06});
  EXPECT_NEAR(solution.y0, 0.1, solution.error);
  EXPECT_LE(solution.error, 0.06);
}

TEST(Bracket, HoldsTheLimitOfEulerStepsOfAnyLikelyOrder) {
  for (const double order : {0.5, 0.7, 1.0, 2.0}) {
    bsde::Bracket bracket;
    for (int level = 0; level < 3; ++level) {
      bsde::Estimator& estimator = bracket.levels.emplace_back();
      estimator.tally.add(std::exp2(-order * level) -
                          (level == 0 ? 0 : std::exp2(order - order * level)));
      estimator.planned = 1;
    }
    EXPECT_LE(bracket.lower(), 0) << order;
    EXPECT_GE(bracket.upper(), 0) << order;
    EXPECT_LE(bracket.error(), 0.4) << order;
  }
}

}  // namespace
}  // namespace yoke::test

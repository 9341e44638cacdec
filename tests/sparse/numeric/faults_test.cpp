// Bad values, changed patterns and cancellation: each is reported, and the solver lives on.

#include <cmath>

#include "sparse/numeric/arrays.hpp"

namespace yoke::test {
namespace {

using sparse::Solver;
using testing::AllOf;
using testing::HasSubstr;
using testing::Property;
using testing::Throws;
using testing::ThrowsMessage;

auto fails_at_column(Index column) {
  return Throws<PivotError>(Property(&PivotError::column, column));
}

class Faults : public OnDevice {};
YOKE_ON_EVERY_DEVICE(Faults);

TEST_P(Faults, TheFailingColumnIsInTheCallersNumbering) {
  for_each_scalar([&]<class T>(T) {
    const Problem good = model("solid,grid=5,seed=1", is_complex_v<T>);
    Solver<T> solver(context(), Arrays<T>(good));
    const std::vector<Index> order = order_of(solver);
    for (const Index step : {0, 100, 300, 374}) {
      for (const double value : {-1.0, 0.0, std::nan(""), HUGE_VAL}) {
        Problem bad = good;
        bad.diagonal(order[step]) = value;
        EXPECT_THAT([&] { solver.factor(Arrays<T>(bad)); },
                    Throws<PivotError>(AllOf(Property(&PivotError::column, order[step]),
                                             Property(&PivotError::step, step))))
            << value;
      }
    }
  });
}

TEST_P(Faults, OfSeveralFailuresTheFirstInTheOrderOfEliminationIsNamed) {
  Problem problem = model("cube,grid=12,seed=2");
  Solver<double> solver(context(), Arrays<double>(problem));
  const std::vector<Index> order = order_of(solver);
  for (Index step = problem.rows - 1; step > 0; step -= 211) {
    problem.diagonal(order[step]) = -1;
    EXPECT_THAT([&] { solver.factor(Arrays<double>(problem)); }, fails_at_column(order[step]));
  }
}

TEST_P(Faults, LdlFailsOnlyAtAZeroPivot) {
  const Arrays<double> a(Problem{3, 3, {{0, 0, -1}, {1, 0, 1}, {1, 1, -1}, {2, 2, 1}}});
  Solver<double> solver(context(), a, {.ordering = Ordering::natural, .ldl = true});
  EXPECT_THAT([&] { solver.factor(a); }, fails_at_column(1));
  solver.factor(a, 0.5);
  EXPECT_NEAR(solver.log_determinant(), std::log(0.75 * 1.5), 1e-14);
}

TEST_P(Faults, AFailedFactorCannotBeUsedAndCanBeRefactored) {
  const Problem good = model("cube,grid=8");
  Problem bad = good;
  bad.diagonal(77) = std::nan("");
  const Arrays<double> a(good);
  Solver<double> solver(context(), a);
  const Block<double> b(Dense::random(good.rows, 1));
  const auto has_no_factor = ThrowsMessage<InputError>(HasSubstr("there is no factor"));
  for (int round = 0; round < 3; ++round) {
    EXPECT_THAT([&] { solver.solve(b.view()); }, has_no_factor);
    EXPECT_THAT([&] { solver.solve_refined(a, b.view()); }, has_no_factor);
    EXPECT_THAT([&] { solver.estimate_condition(a); }, has_no_factor);
    EXPECT_THAT([&] { solver.log_determinant(); }, has_no_factor);
    EXPECT_THAT([&] { solver.export_factor(); }, has_no_factor);
    solver.factor(a);
    EXPECT_LT(forward_error(solver, good), tolerance<double>);
    EXPECT_THAT([&] { solver.factor(Arrays<double>(bad)); }, fails_at_column(77));
  }
}

TEST_P(Faults, AChangedPatternIsNoticedAndTheOldFactorKept) {
  const Problem original = model("plane,grid=10");
  std::vector<Problem> changed(4, original);
  changed[0].entries.front().row = 55;
  changed[1].entries.pop_back();
  changed[2].entries.push_back({99, 0, 0});
  std::swap(changed[3].entries[0], changed[3].entries[1]);
  changed.push_back(model("plane,grid=9"));

  for (const MatrixForm form : {MatrixForm::lower, MatrixForm::normal}) {
    for (const Memory memory : memories(context())) {
      const Place place{&context(), memory};
      Solver<double> solver(context(), Arrays<double>(original, place), {.form = form});
      solver.factor(Arrays<double, std::int32_t>(original, place));
      const std::vector<double> pivots = solver.pivots();
      for (const Problem& problem : changed) {
        EXPECT_THAT([&] { solver.factor(Arrays<double>(problem, place)); },
                    ThrowsMessage<InputError>(HasSubstr("not the one that was analyzed")));
      }
      EXPECT_EQ(solver.pivots(), pivots);
    }
  }
}

TEST_P(Faults, NullValuesAreRefused) {
  const Arrays<double> a(second_difference(3));
  SparseView<double> pattern = a;
  pattern.values = nullptr;
  Solver<double> solver(context(), pattern);
  EXPECT_THAT([&] { solver.factor(pattern); }, ThrowsMessage<InputError>(HasSubstr("null")));
}

TEST_P(Faults, EachPhaseCanBeCancelledAndThenRunAgain) {
  std::string_view unwanted;
  reset({.progress = [&](const Progress& progress) { return progress.task != unwanted; }});
  const Problem problem = model("solid,grid=8");
  const Arrays<double> a(problem);
  for (const char* task : {"order", "analyze"}) {
    unwanted = task;
    EXPECT_THROW(Solver<double>(context(), a), Cancelled);
  }
  unwanted = {};
  Solver<double> solver(context(), a);
  for (int round = 0; round < 3; ++round) {
    unwanted = "factor";
    EXPECT_THROW(solver.factor(a), Cancelled);
    EXPECT_THROW(solver.pivots(), InputError);
    unwanted = {};
    solver.factor(a);
    unwanted = "solve";
    EXPECT_THROW(forward_error(solver, problem), Cancelled);
    unwanted = {};
    EXPECT_LT(forward_error(solver, problem), tolerance<double>);
  }
}

TEST(FaultsOnTheCpu, AFactorOverTheMemoryLimitIsRefused) {
  ContextState context({.device = "cpu", .memory_limit = 10'000});
  EXPECT_THAT([&] { forward_error(context, model("cube,grid=8")); },
              ThrowsMessage<MemoryError>(HasSubstr("the limit is 9.77 KiB")));
}

}  // namespace
}  // namespace yoke::test

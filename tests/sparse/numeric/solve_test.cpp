// Solves, refinement and condition estimates.

#include <bit>
#include <cmath>

#include "sparse/numeric/arrays.hpp"
#include "sparse/numeric/cpu/substitution.hpp"

namespace yoke::test {
namespace {

using sparse::Solver;
using testing::AllOf;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;
using testing::ThrowsMessage;

class Solving : public OnDevice {};
YOKE_ON_EVERY_DEVICE(Solving);

TEST_P(Solving, ManyRightHandSidesInEitherLayoutAndMemory) {
  for_each_scalar([&]<class T>(T) {
    const Problem problem = model("solid,grid=5x4x4", is_complex_v<T>);
    const Arrays<T> a(problem);
    Solver<T> solver(context(), a);
    solver.factor(a);
    for (const Index columns : {0, 1, 2, 3, 16, 37, 64}) {
      const Dense x = Dense::random(problem.rows, columns, is_complex_v<T>);
      for (const Memory memory : memories(context())) {
        for (const Layout layout : {Layout::column_major, Layout::row_major}) {
          Block<T> plain(hermitian_product(problem, x), {&context(), memory}, layout);
          Block<T> refined(hermitian_product(problem, x), {&context(), memory}, layout);
          solver.solve(plain.view());
          EXPECT_LT(solver.solve_refined(a, refined.view()).backward_error, tolerance<T> / 50);
          EXPECT_LT(relative_distance(x, plain.read()), tolerance<T>) << columns;
          EXPECT_LT(relative_distance(x, refined.read()), tolerance<T>) << columns;
        }
      }
    }
  });
}

TEST_P(Solving, EachSystemAlone) {
  for_each_scalar([&]<class T>(T) {
    for (const bool ldl : {false, true}) {
      const Problem definite = model("cube,grid=5,r2=2,seed=3", is_complex_v<T>);
      const Problem problem = ldl ? quasi_definite(definite) : definite;
      const Arrays<T> a(problem);
      Solver<T> solver(context(), a, {.ldl = ldl});
      solver.factor(a);

      const Dense p = Dense::permutation(order_of(solver));
      const auto [l, pivots] = textbook_factors(p * hermitian(problem) * adjoint(p), ldl);
      const Dense d = Dense::diagonal(ldl ? pivots : std::vector<double>(problem.rows, 1));
      const Dense x = Dense::random(problem.rows, 3, is_complex_v<T>);
      const auto error = [&](CholeskySystem system, const Dense& matrix) {
        return relative_distance(x, solved(solver, matrix * x, system));
      };
      EXPECT_LT(error(CholeskySystem::l, l), tolerance<T>) << ldl;
      EXPECT_LT(error(CholeskySystem::l_transpose, adjoint(l)), tolerance<T>) << ldl;
      EXPECT_LT(error(CholeskySystem::d, d), tolerance<T>) << ldl;
      EXPECT_EQ(error(CholeskySystem::p, adjoint(p)), 0) << ldl;
      EXPECT_EQ(error(CholeskySystem::p_transpose, p), 0) << ldl;
    }
  });
}

TEST_P(Solving, ThinFactorsMatchTheTextbookInEachSystem) {
  for_each_scalar([&]<class T>(T) {
    for (const char* name : {"plane,grid=60x1", "plane,grid=20x3", "plane,grid=8"}) {
      SCOPED_TRACE(name);
      const Problem problem = quasi_definite(model(name, is_complex_v<T>));
      const Arrays<T> a(problem);
      Solver<T> solver(context(), a, {.ldl = true});
      solver.factor(a);
      const Dense p = Dense::permutation(order_of(solver));
      const Dense l = textbook_factors(p * hermitian(problem) * adjoint(p), true).l;
      const Dense x = Dense::random(problem.rows, 9, is_complex_v<T>);
      EXPECT_LT(relative_distance(x, solved(solver, l * x, CholeskySystem::l)), tolerance<T>);
      EXPECT_LT(relative_distance(x, solved(solver, adjoint(l) * x, CholeskySystem::l_transpose)),
                tolerance<T>);
      Block<T> by_rows(hermitian_product(problem, x), {}, Layout::row_major);
      solver.solve(by_rows.view());
      EXPECT_LT(relative_distance(x, by_rows.read()), tolerance<T>);
    }
  });
}

// The factor of another matrix stands in for a device that computes wrongly.
TEST_P(Solving, PenaltyTermsNeitherSpoilTheAnswerNorHideAWrongOne) {
  Problem problem = model("plane,grid=9");
  problem.diagonal(0) = problem.diagonal(40) = 1e30;
  Problem other = problem;
  other.diagonal(20) *= 50;
  const Arrays<double> a(problem);
  Solver<double> solver(context(), a);
  solver.factor(a);
  const Dense x = Dense::random(problem.rows, 1);

  Block<double> right(hermitian_product(problem, x));
  EXPECT_LT(solver.solve_refined(a, right.view()).relative_residual, 1e-14);
  EXPECT_LT(relative_distance(x, right.read()), tolerance<double>);
  const Condition condition = solver.estimate_condition(a);
  EXPECT_GT(condition.unscaled, 1e28);
  EXPECT_LT(condition.scaled, 100);

  Block<double> wrong(hermitian_product(problem, x));
  const Accuracy accuracy = solver.solve_refined(Arrays<double>(other), wrong.view());
  EXPECT_LT(accuracy.backward_error, 1e-14);
  EXPECT_GT(accuracy.row_backward_error, 1e-3);
  EXPECT_GT(accuracy.relative_residual, 0.01);
}

// For odd n the middle column of the inverse sums to (n + 1)^2 / 8, and the matrix's norm is 4.
TEST_P(Solving, EstimatesTheKnownConditionOfAPath) {
  for_each_scalar([&]<class T>(T) {
    const Arrays<T> a(second_difference(99));
    Solver<T> solver(context(), a);
    solver.factor(a);
    const Condition condition = solver.estimate_condition(a);
    EXPECT_THAT(condition.unscaled, AllOf(Ge(4990), Le(5010)));
    EXPECT_THAT(condition.scaled, AllOf(Ge(4990), Le(5010)));
  });
}

TEST_P(Solving, ANanStaysInItsOwnColumnAndIsReported) {
  const Problem problem = model("cube,grid=6");
  const Arrays<double> a(problem);
  Solver<double> solver(context(), a);
  solver.factor(a);
  Dense b = Dense::random(problem.rows, 2);
  const Dense clean = solved(solver, b);
  // All bits set, which is also how a GPU marks an entry that it has not computed yet.
  b(7, 0) = std::bit_cast<double>(~std::uint64_t{0});
  const Dense x = solved(solver, b);
  EXPECT_TRUE(std::isnan(x(7, 0).real()));
  for (Index i = 0; i < problem.rows; ++i) ASSERT_EQ(x(i, 1), clean(i, 1));
  EXPECT_TRUE(std::isnan(solver.solve_refined(a, Block<double>(b).view()).relative_residual));
}

TEST_P(Solving, RefusesAMalformedRightHandSide) {
  const Arrays<double> a(second_difference(3));
  Solver<double> solver(context(), a);
  solver.factor(a);
  std::vector<double> data(8);
  const auto refuses = [&](MatrixView<double> b, const char* cause) {
    EXPECT_THAT([&] { solver.solve(b); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses({data.data(), 4, 1}, "has 4 rows");
  refuses({data.data(), 3, 2, 2}, "stride 2");
  refuses({nullptr, 3, 1}, "null");
  refuses({.data = data.data(), .rows = 3, .cols = 1, .memory = Memory::device}, "GPU");
}

TEST(SolvingOnTheCpu, TheSweepsGiveTheBitsOfOneThread) {
  ContextState context({.device = "cpu"});
  const Solver<double> solver(context, Arrays<double>(model("solid,grid=12")));
  const sparse::Symbolic& plan = solver.symbolic();
  const sparse::SweepSchedule schedule = sparse::schedule_sweeps(plan);
  ASSERT_TRUE(schedule.is_parallel);
  ASSERT_FALSE(schedule.tasks.back().block.empty());
  std::vector<double> factor(plan.stored_entries);
  for (Index k = 0; k < plan.stored_entries; ++k) factor[k] = 1e-4 * static_cast<double>(k % 13);
  for (const sparse::Supernode& node : plan.supernodes) {
    for (Index j = 0; j < node.width; ++j) node.panel(factor.data())(j, j) = 3;
  }
  const auto answer = [&](Index columns, int threads) {
    sparse::Substitution<double> substitution(plan, false, threads);
    const std::span y(substitution.prepare(columns).data, plan.n() * columns);
    std::iota(y.begin(), y.end(), 0.1);
    substitution.forward(factor.data());
    substitution.backward(factor.data());
    return std::vector(y.begin(), y.end());
  };
  for (const Index columns : {1, 9}) {
    for (const int threads : {3, 16})
      EXPECT_TRUE(answer(columns, threads) == answer(columns, 1)) << threads;
  }
}

TEST(SolvingOnTheCpu, ThreadsShareTheSubtreesAndRepeatTheirBits) {
  for_each_scalar([]<class T>(T) {
    for (const Problem& problem :
         {model("plane,grid=120,seed=1", is_complex_v<T>), model("cube,grid=18", is_complex_v<T>),
          model("plane,grid=2000x30", is_complex_v<T>)}) {
      const Arrays<T> a(problem);
      for (const int threads : {1, 2, 5, 16}) {
        ContextState context({.device = "cpu", .threads = threads});
        Solver<T> solver(context, a);
        ASSERT_GT(sparse::schedule_sweeps(solver.symbolic()).tasks.size(), 1);
        solver.factor(a);
        for (const Index columns : {1, 3}) {
          EXPECT_LT(forward_error(solver, problem, columns), tolerance<T>) << threads;
        }
        const Dense b = Dense::random(problem.rows, 1);
        EXPECT_TRUE(solved(solver, b) == solved(solver, b)) << threads;
      }
    }
  });
}

}  // namespace
}  // namespace yoke::test

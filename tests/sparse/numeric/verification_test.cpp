// Success means that every figure is right: matrices that are singular, badly scaled, or that need
// pivoting.

#include <cmath>

#include "sparse/numeric/arrays.hpp"
#include "sparse/numeric/spectrum.hpp"

namespace yoke::test {
namespace {

using sparse::Solver;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr CholeskyOptions natural{.ordering = Ordering::natural};
constexpr CholeskyOptions natural_ldl{.ordering = Ordering::natural, .ldl = true};

auto is_singular() {
  return ThrowsMessage<PivotError>(HasSubstr("numerically singular"));
}

/// From the lower triangle by rows, less its zeros off the diagonal.
Problem from_rows(const std::vector<std::vector<Complex>>& rows) {
  Problem a{std::ssize(rows), std::ssize(rows)};
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j <= i; ++j) {
      if (i == j || rows[i][j] != 0.0) a.entries.push_back({i, j, rows[i][j]});
    }
  }
  return a;
}

/// Springs in a row, each `ratio` times as stiff as the one before, with a support at the start.
Problem chain(Index n, double ratio, double support) {
  Problem a{n, n};
  double before = support;
  double spring = 1.1;
  for (Index k = 0; k < n; ++k, spring *= ratio) {
    const double after = k + 1 < n ? spring : 0;
    a.entries.push_back({k, k, std::exchange(before, after) + after});
    if (k + 1 < n) a.entries.push_back({k + 1, k, -after});
  }
  return a;
}

/// L L' for a bidiagonal L of rows (-below, 1). Every pivot is 1, and the condition is about
/// below^(2 n).
Problem bidiagonal_product(Index n, double below) {
  Problem a{n, n};
  for (Index k = 0; k < n; ++k) {
    a.entries.push_back({k, k, k == 0 ? 1 : 1 + below * below});
    if (k + 1 < n) a.entries.push_back({k + 1, k, -below});
  }
  return a;
}

/// Its first pivot is 1e-16, and its condition number is 7.
Problem tiny_first_pivot() {
  return from_rows({{-1e-16}, {-2.5, -0.2}, {-2.5, -1.2, -0.2}, {0, -0.6, -0.6, -1.2}});
}

/// U' A U for a unitary diagonal U, which keeps the eigenvalues.
Problem with_phases(Problem a) {
  for (auto& [row, col, value] : a.entries)
    value *= std::polar(1.0, static_cast<double>(row - col));
  return a;
}

Index negative_pivots(auto& solver) {
  return std::ranges::count_if(solver.pivots(), [](double pivot) { return pivot < 0; });
}

class Verifying : public OnDevice {};
YOKE_ON_EVERY_DEVICE(Verifying);

TEST_P(Verifying, GrowthIsRepairedInTheAnswerTheInertiaAndTheDeterminant) {
  const Spectrum spectrum(tiny_first_pivot());
  ASSERT_NEAR(spectrum.log_determinant(), 2.708050, 1e-6);
  for_each_scalar([&]<class T>(T) {
    const Problem problem = is_complex_v<T> ? with_phases(tiny_first_pivot()) : tiny_first_pivot();
    for (const Memory memory : memories(context())) {
      const Place place{&context(), memory};
      const Arrays<T> a(problem, place);
      Solver<T> solver(context(), a, natural_ldl);
      solver.factor(a);
      EXPECT_EQ(negative_pivots(solver), spectrum.negative());
      EXPECT_NEAR(solver.log_determinant(), spectrum.log_determinant(), tolerance<T>);
      const Dense x = Dense::random(4, 3, is_complex_v<T>);
      Block<T> b(hermitian_product(problem, x), place);
      solver.solve(b.view());
      EXPECT_EQ(context().last_device().id, "cpu");
      EXPECT_LT(relative_distance(x, b.read()), tolerance<T>);
      EXPECT_LT(forward_error(*solver.clone(), problem), tolerance<T>);
    }
  });
  EXPECT_GT(calls(context(), "repair", "cpu"), 0);
}

TEST_P(Verifying, MildGrowthIsRefinedAwayWithoutARepair) {
  Problem problem = model("cube,grid=4,r2=2");
  problem.diagonal(0) = 1e-6;
  const Arrays<double> a(problem);
  Solver<double> solver(context(), a, natural_ldl);
  solver.factor(a);
  EXPECT_LT(forward_error(solver, problem), tolerance<double>);
  EXPECT_GT(solver.solve_refined(a, Block<double>(Dense::random(64, 1)).view()).refinements, 0);
  EXPECT_EQ(calls(context(), "repair", "cpu"), 0);
}

TEST_P(Verifying, ALargeFactorsDeterminantIsRepairedOnlyWhenAskedFor) {
  Problem problem = model("cube,grid=1,dof=700");
  problem.diagonal(0) = 1e-14;
  const Arrays<double> a(problem);
  Solver<double> solver(context(), a, natural_ldl);
  solver.factor(a);
  EXPECT_EQ(solver.determinant(nullptr, 0), std::nullopt);
  EXPECT_EQ(calls(context(), "repair", "cpu"), 0);

  // With the tiny entry eliminated last, there is no growth.
  std::vector<Index> order(problem.rows);
  std::iota(order.rbegin(), order.rend(), 0);
  Solver<double> stable(context(), a, {.permutation = order, .ldl = true});
  stable.factor(a);
  EXPECT_NEAR(solver.log_determinant(), stable.log_determinant(), 1e-10);
  EXPECT_EQ(calls(context(), "repair", "cpu"), 1);
}

TEST_P(Verifying, GrowthBeyondRepairIsRefusedAndIsNotCalledSingular) {
  Problem problem = tiny_first_pivot();
  for (const double tiny : {1e-33, -1e-40, 1e-200}) {
    problem.diagonal(0) = tiny;
    const Arrays<double> a(problem);
    Solver<double> solver(context(), a, natural_ldl);
    EXPECT_THAT([&] { solver.factor(a); },
                ThrowsMessage<PivotError>(
                    AllOf(HasSubstr("without pivoting"), Not(HasSubstr("singular")))));
    EXPECT_THROW(solver.pivots(), InputError);
  }
}

TEST_P(Verifying, ASingularMatrixIsRefusedTheFirstTimeAndWhenRefactored) {
  for_each_scalar([&]<class T>(T) {
    for (const bool ldl : {false, true}) {
      const Arrays<T> supported(chain(50, 1.01, 1));
      const Arrays<T> floating(chain(50, 1.01, 0));
      Solver<T> solver(context(), floating, {.ldl = ldl});
      EXPECT_THAT([&] { solver.factor(floating); }, is_singular());
      solver.factor(supported);
      EXPECT_THAT([&] { solver.factor(floating); }, is_singular());
      EXPECT_THROW(solver.log_determinant(), InputError);
    }
  });
}

TEST_P(Verifying, ASingularMatrixWithNoSmallPivotIsRefusedToo) {
  const Arrays<double> hidden(bidiagonal_product(40, 2));
  Solver<double> solver(context(), hidden, natural);
  EXPECT_THAT([&] { solver.factor(hidden); }, is_singular());
  solver.factor(Arrays<double>(bidiagonal_product(40, 0.5)));
  EXPECT_THAT(
      [&] {
        solver.factor(hidden);
        solver.log_determinant();
      },
      is_singular());
}

TEST_P(Verifying, AConditionOf1e14AndAnyScalingPass) {
  // [1 c; c 1] has the eigenvalues 1 - c and 1 + c.
  constexpr double gap = 0x1p-46;
  const Arrays<double> honest(from_rows({{1}, {1 - gap, 1}}));
  Solver<double> solver(context(), honest);
  solver.factor(honest);
  EXPECT_NEAR(solver.estimate_condition(honest).scaled * gap / 2, 1, 0.1);
  const SparseView<double> view = honest;
  const auto [logarithm, error] = *solver.determinant(&view, 0);
  EXPECT_NEAR(logarithm, std::log(gap * (2 - gap)), error);
  EXPECT_LT(error, 1);

  for (const bool ldl : {false, true}) {
    Problem scaled = ldl ? quasi_definite(model("plane,grid=6")) : model("plane,grid=6");
    const double unscaled = Spectrum(scaled).log_determinant();
    const auto scale = [](Index k) { return std::pow(0x1p20, k * 7 % 9 - 4); };
    for (auto& [row, col, value] : scaled.entries) value *= scale(row) * scale(col);
    const Arrays<double> a(scaled);
    Solver<double> other(context(), a, {.ldl = ldl});
    other.factor(a);
    EXPECT_NEAR(other.log_determinant(), unscaled, 1e-11);  // the scales multiply to 1
    EXPECT_LT(other.estimate_condition(a).scaled, 1e10);
  }
}

TEST_P(Verifying, ADefiniteRefactorizationTakesNoSolveUnlessAPivotShrinks) {
  Solver<double> solver(context(), Arrays<double>(chain(50, 1, 1)));
  const auto solves_in = [&](double support) {
    context().ledger().clear();
    solver.factor(Arrays<double>(chain(50, 1, support)));
    return calls(context(), "substitution", device().info().id());
  };
  EXPECT_EQ(solves_in(1), 1);
  EXPECT_EQ(solves_in(0.01), 0);
  EXPECT_GT(solves_in(1e-9), 0);
  EXPECT_EQ(solves_in(2e-9), 0);
}

TEST_P(Verifying, TheCallerMayAcceptASingularDefiniteMatrixButNotGrowth) {
  const Problem nearly = chain(50, 1, 0x1p-50);
  Solver<double> solver(context(), Arrays<double>(nearly),
                        {.ordering = Ordering::natural, .ldl = true, .accept_singular = true});
  solver.factor(Arrays<double>(nearly));
  EXPECT_LT(solver.solve_refined(Arrays<double>(nearly), Block<double>(Dense::random(50, 1)).view())
                .backward_error,
            1e-15);
  solver.factor(Arrays<double>(chain(50, 1, -0x1p-50)));
  EXPECT_EQ(negative_pivots(solver), 1);

  const Arrays<double> a(tiny_first_pivot());
  Solver<double> other(context(), a,
                       {.ordering = Ordering::natural, .ldl = true, .accept_singular = true});
  other.factor(a);
  EXPECT_LT(forward_error(other, tiny_first_pivot()), tolerance<double>);
}

TEST_P(Verifying, TheWrongTriangleIsRefused) {
  const Problem lower = second_difference(5);
  for (const Memory memory : memories(context())) {
    const Arrays<double> as_lower(lower, {&context(), memory});
    const Arrays<double> as_upper(adjoint(lower), {&context(), memory});
    EXPECT_THAT([&] { Solver<double>(context(), as_upper).factor(as_upper); },
                ThrowsMessage<InputError>(HasSubstr("are in the upper one")));
    EXPECT_THAT(
        [&] { Solver<double>(context(), as_lower, {.form = MatrixForm::upper}).factor(as_lower); },
        ThrowsMessage<InputError>(HasSubstr("are in the lower one")));
  }
  const Arrays<double> stored_zero(Problem{2, 2, {{0, 0, 2}, {0, 1, 0}, {1, 1, 3}}});
  Solver<double> diagonal(context(), stored_zero);
  diagonal.factor(stored_zero);
  EXPECT_NEAR(diagonal.log_determinant(), std::log(6.0), 1e-15);
}

TEST_P(Verifying, ADiagonalThatIsNotRealIsRefusedAndTheFactorKept) {
  Problem problem = shuffled(model("cube,grid=8", true));
  for (const Memory memory : memories(context())) {
    const Place place{&context(), memory};
    problem.diagonal(300).imag(1e-16);
    Solver<Complex> solver(context(), Arrays<Complex>(problem, place));
    solver.factor(Arrays<Complex>(problem, place));
    Problem damped = problem;
    damped.diagonal(300).imag(1e-6);
    damped.diagonal(400).imag(1);
    EXPECT_THAT([&] { solver.factor(Arrays<Complex, int>(damped, place)); },
                ThrowsMessage<InputError>(HasSubstr("column 300 (counted from 0) is not real")));
    EXPECT_LT(forward_error(solver, problem), tolerance<double>);
  }
}

TEST_P(Verifying, AnUpdateThatWouldSpoilTheFactorIsRefused) {
  const Problem supported = chain(30, 1.03, 0.49);
  const auto spring = [](Index k, double root) {
    return Arrays<double>(Problem{30, 1, {{k, 0, root}}});
  };
  Solver<double> solver(context(), Arrays<double>(supported), {.ldl = true});
  solver.factor(Arrays<double>(supported));
  solver.modify(spring(9, 0.5), 1);
  solver.modify(spring(9, 0.5), -1);
  EXPECT_THROW(solver.modify(spring(0, 0.7), -1), PivotError);  // the only support
  EXPECT_LT(forward_error(solver, supported), 1e-11);

  solver.modify(spring(4, 1e7 / 3), 1);
  EXPECT_THAT([&] { solver.modify(spring(4, 1e7 / 3), -1); },
              ThrowsMessage<PivotError>(HasSubstr("factor the changed matrix")));

  // To a first pivot of 2e-16, in a matrix that is far from singular.
  Problem indefinite = tiny_first_pivot();
  indefinite.diagonal(0) = 1 + 0x1p-52;
  Solver<double> other(context(), Arrays<double>(indefinite), natural_ldl);
  other.factor(Arrays<double>(indefinite));
  EXPECT_THAT([&] { other.modify(Arrays<double>(Problem{4, 1, {{0, 0, 1}}}), -1); },
              ThrowsMessage<PivotError>(Not(HasSubstr("singular"))));
  EXPECT_LT(forward_error(other, indefinite), tolerance<double>);
}

}  // namespace
}  // namespace yoke::test

#include <numbers>

#include "sparse/numeric/system/solving.hpp"
#include "sparse/numeric/system/system_solver.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;

constexpr SparseSolverOptions mixed{.precision = SparsePrecision::mixed};

/// The Laplacian of a path with free ends, plus `shift` I, times 1/3 so that no float holds it. Its
/// eigenvalues are (shift + 2 - 2 cos(k pi / n)) / 3.
Problem path(Index n, double shift) {
  Problem a{n, n};
  for (Index j = 0; j < n; ++j) {
    if (j > 0) a.entries.push_back({j - 1, j, -1.0 / 3});
    a.entries.push_back({j, j, (shift + (j == 0 || j == n - 1 ? 1 : 2)) / 3});
    if (j + 1 < n) a.entries.push_back({j + 1, j, -1.0 / 3});
  }
  return a;
}

class Mixed : public OnDevice {};
YOKE_ON_EVERY_DEVICE(Mixed);

TEST_P(Mixed, EachMethodMeetsTheCheckOfDoubles) {
  for (const auto& [a, method] : {std::pair(whole("gallery:cube,grid=9"), SparseMethod::cholesky),
                                  {whole("gallery:stokes,grid=5"), SparseMethod::ldl},
                                  {path(200, -0.3), SparseMethod::ldl},
                                  {whole("gallery:convection,grid=9"), SparseMethod::lu}}) {
    for (const Memory memory : memories(context())) {
      SparseSolver<double> solver = factored(context(), a, mixed, memory);
      for (const Operator op : {Operator::plain, Operator::transpose}) {
        EXPECT_LE(error_of_solve(solver, a, op, 3, {&context(), memory}), promised_error<double>);
        solver.refactor(Arrays<double>(a, {&context(), memory}));
      }
      const double condition = factored(context(), a).estimate_condition().unscaled;
      EXPECT_NEAR(solver.estimate_condition().unscaled / condition, 1, 0.1);
      EXPECT_EQ(solver.method(), method);
      EXPECT_EQ(solver.precision(), SparsePrecision::mixed) << solver.precision_reason();
    }
  }
}

TEST_P(Mixed, TheMatrixAndTheRightHandSidesMayLieOutsideTheRangeOfFloats) {
  const Memory memory = memories(context()).back();
  SparseSolver<double> solver = factored(context(), path(100, 0.1), mixed, memory);
  for (const double unit : {1e-100, 1e100}) {
    Problem a = path(100, 0.1);
    for (auto& entry : a.entries) entry.value *= unit;
    solver.refactor(Arrays<double>(a, {&context(), memory}));
    Dense b = Dense::random(a.rows, 3);
    for (Index k = 0; k < 3 * a.rows; ++k)
      b(k % a.rows, k / a.rows) *= std::array{1e-150, 0.0, 1e150}[k / a.rows];
    EXPECT_LE(row_backward_error(a, solution(solver, b), b), promised_error<double>);
    EXPECT_EQ(solver.precision(), SparsePrecision::mixed) << solver.precision_reason();
  }
}

TEST_P(Mixed, AnIllConditionedMatrixIsFactoredInDoubles) {
  const Problem a = path(300, 1e-11);
  SparseSolver<double> later = factored(context(), path(300, 1), mixed);
  later.refactor(Arrays<double>(a));
  SparseSolver<double> first = factored(context(), a, mixed);
  for (SparseSolver<double>* solver : {&first, &later}) {
    EXPECT_LE(error_of_solve(*solver, a), promised_error<double>);
    EXPECT_EQ(solver->precision(), SparsePrecision::full);
    EXPECT_EQ(solver->method(), SparseMethod::cholesky);
    EXPECT_THAT(solver->precision_reason(), HasSubstr("float"));
  }
}

TEST_P(Mixed, TheInertiaAndTheDeterminantComeFromDoubles) {
  constexpr Index n = 60;
  for (const double shift : {0.1, -0.9}) {
    Inertia inertia;
    double logarithm = 0;
    for (int k = 0; k < n; ++k) {
      const double eigenvalue = (shift + 2 - 2 * std::cos(k * std::numbers::pi / n)) / 3;
      ++(eigenvalue > 0 ? inertia.positive : inertia.negative);
      logarithm += std::log(std::abs(eigenvalue));
    }
    SparseSolver<double> counted = factored(context(), path(n, shift), mixed);
    SparseSolver<double> multiplied = factored(context(), path(n, shift), mixed);
    ASSERT_EQ(counted.precision(), SparsePrecision::mixed);
    const Ordering ordering = counted.analysis().ordering;
    EXPECT_EQ(counted.inertia(), inertia);
    EXPECT_NEAR(multiplied.log_determinant().logarithm, logarithm, 1e-11);
    EXPECT_EQ(counted.precision_reason(), "the inertia was asked for");
    EXPECT_EQ(counted.analysis().ordering, ordering);
    EXPECT_EQ(multiplied.precision(), SparsePrecision::full);
  }
}

TEST_P(Mixed, ASingularMatrixIsNamed) {
  const Problem a = path(500, 0);
  EXPECT_THROW(factored(context(), a, mixed), RankDeficientError);
  SparseSolver<double> solver = factored(context(), path(500, 1e-3), mixed);
  ASSERT_EQ(solver.precision(), SparsePrecision::mixed);
  EXPECT_THROW(solver.refactor(Arrays<double>(a)), RankDeficientError);
  EXPECT_EQ(factored(context(), a, {.singular = true, .precision = SparsePrecision::mixed})
                .null_space()
                .cols,
            1);
}

TEST_P(Mixed, BadInputIsRefusedAndKeepsThePrecision) {
  Problem a = path(20, 1);
  EXPECT_THROW(factored<float>(context(), a, mixed), InputError);
  EXPECT_THROW(factored<Complex>(context(), a, mixed), InputError);
  SparseSolver<double> solver = factored(context(), a, mixed);
  a.entries.front().value = std::nan("");
  EXPECT_THROW(solver.refactor(Arrays<double>(a)), InputError);
  solver.refactor(Arrays<double>(path(20, 2)));
  EXPECT_EQ(solver.precision(), SparsePrecision::mixed);
  EXPECT_THROW(factored(context(), path(20, -0.3),
                        {.method = SparseMethod::cholesky, .precision = SparsePrecision::mixed}),
               PivotError);
}

TEST_P(Mixed, RandomSystemsAreRefusedExactlyWhenDoublesRefuseThem) {
  constexpr unsigned cases = 400;
  unsigned stayed_mixed = 0;
  for (unsigned seed = 0; seed < cases && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Problem a = random_system(static_cast<Family>(seed % 5), false, 1 + seed % 47, seed);
    try {
      factored(context(), a, {.precision = SparsePrecision::full});
    } catch (const RankDeficientError&) {
      EXPECT_THROW(factored(context(), a, mixed), RankDeficientError);
      continue;
    }
    SparseSolver<double> solver = factored(context(), a, mixed);
    EXPECT_LE(error_of_solve(solver, a), promised_error<double>);
    stayed_mixed += solver.precision() == SparsePrecision::mixed ? 1 : 0;
  }
  EXPECT_GT(stayed_mixed, cases / 2);
}

TEST(MixedPlacing, AutoTakesACardThatIsWeakInFp64ForFloats) {
  // In the natural order, a full first column fills the factor.
  constexpr Index n = 8000;
  Problem arrow{n, n};
  for (Index i = 0; i < n; ++i) arrow.entries.push_back({i, 0, i == 0 ? 2.0 * n : 1});
  for (Index j = 1; j < n; ++j) arrow.entries.push_back({j, j, 1});
  const auto choice = [&](double fp64_flops, SparsePrecision precision) {
    SimulatedBackend gpu(Simulation{.peak_flops = fp64_flops, .peak_fp32_flops = 2e13});
    ContextState context({.device = "auto", .threads = 1}, gpu);
    const Arrays<double> a(arrow);
    sparse::SystemSolver<double> solver(
        context, a,
        {.storage = SparseStorage::lower, .ordering = Ordering::natural, .precision = precision});
    solver.analyze();
    return std::pair(context.last_device().id, solver.precision());
  };
  using Choice = std::pair<std::string, SparsePrecision>;
  EXPECT_EQ(choice(1e9, SparsePrecision::automatic), Choice("cuda:0", SparsePrecision::mixed));
  EXPECT_EQ(choice(1e9, SparsePrecision::full), Choice("cpu", SparsePrecision::full));
  EXPECT_EQ(choice(1e13, SparsePrecision::automatic), Choice("cuda:0", SparsePrecision::full));
}

TEST(MixedPlacing, ANamedWeakCardFactorsInFloatsAndInLessMemory) {
  SimulatedBackend gpu(Simulation{.peak_flops = 3e11, .peak_fp32_flops = 2e13});
  const auto context = std::make_shared<ContextState>(ContextOptions{.device = "cuda"}, gpu);
  for (const std::string model : {"cube,grid=16", "convection,grid=12"}) {
    const Problem a = whole("gallery:" + model);
    SparseSolver<double> solver = factored(*context, a);
    EXPECT_LE(error_of_solve(solver, a), promised_error<double>);
    EXPECT_EQ(solver.precision_reason(), "the GPU is weak in FP64");
    const double bytes = solver.analysis().device_bytes;
    EXPECT_EQ(solver.log_determinant().sign, 1);
    EXPECT_LT(bytes, solver.analysis().device_bytes);
    EXPECT_EQ(context->last_device().id, "cuda:0");
  }
}

}  // namespace
}  // namespace yoke::test

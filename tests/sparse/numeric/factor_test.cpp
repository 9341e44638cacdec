// The numeric factorization, against textbook elimination and known solutions.

#include <cmath>

#include "gallery/gallery.hpp"
#include "sparse/numeric/arrays.hpp"
#include "sparse/numeric/cpu/schedule.hpp"

namespace yoke::test {
namespace {

using sparse::Solver;

constexpr std::string_view small_solid = "solid,grid=5x4x3,seed=1";

/// Compares L, the pivots and the determinant with those of the whole matrix `m`.
template <class T>
void expect_textbook_factors(Solver<T>& solver, const Dense& m, bool ldl = false) {
  const Dense p = Dense::permutation(order_of(solver));
  const Factors expected = textbook_factors(adjoint(m * adjoint(p)) * adjoint(p), ldl);
  EXPECT_LT(relative_distance(expected.l, exported(solver)), tolerance<T>);
  EXPECT_LT(relative_distance(Dense::diagonal(expected.pivots), Dense::diagonal(solver.pivots())),
            tolerance<T>);
  double log_determinant = 0;
  for (const double pivot : expected.pivots) log_determinant += std::log(std::abs(pivot));
  EXPECT_NEAR(solver.log_determinant(), log_determinant, real_product(m.rows(), tolerance<T>));
}

class Factoring : public OnDevice {};
YOKE_ON_EVERY_DEVICE(Factoring);

TEST_P(Factoring, MatchesTheTextbookInEveryTypeAndOrdering) {
  for_each_scalar([&]<class T>(T) {
    const Problem problem = model(small_solid, is_complex_v<T>);
    const Arrays<T> a(problem);
    for (const Ordering ordering : orderings()) {
      Solver<T> solver(context(), a, {.ordering = ordering});
      solver.factor(a);
      expect_textbook_factors(solver, hermitian(problem));
    }
  });
}

TEST_P(Factoring, LdlMatchesTheTextbookAndGivesTheInertia) {
  for_each_scalar([&]<class T>(T) {
    const Problem problem = quasi_definite(model(small_solid, is_complex_v<T>));
    const Arrays<T> a(problem);
    Solver<T> solver(context(), a, {.ldl = true});
    solver.factor(a);
    expect_textbook_factors(solver, hermitian(problem), true);
    EXPECT_EQ(std::ranges::count_if(solver.pivots(), [](double pivot) { return pivot < 0; }),
              problem.rows / 3);
    EXPECT_LT(forward_error(solver, problem), tolerance<T>);
  });
}

TEST_P(Factoring, BothIndexWidthsInEitherMemoryRunOnTheDeviceAndGiveTheSameBits) {
  const Problem problem = model("cube,grid=7");
  std::vector<std::vector<double>> factors;
  const auto factor = [&](const SparseView<double>& a) {
    context().ledger().clear();
    Solver<double> solver(context(), a);
    solver.factor(a);
    EXPECT_LT(forward_error(solver, problem), tolerance<double>);
    for (const char* step : {"potrf", "trsm", "syrk", "gemm", "assembly", "substitution"}) {
      EXPECT_GT(calls(context(), step, device().info().id()), 0) << step;
      EXPECT_EQ(calls(context(), step, "cpu") > 0, GetParam() == "cpu") << step;
    }
    factors.push_back(solver.export_factor().values);
  };
  for (const Memory memory : memories(context())) {
    factor(Arrays<double, std::int32_t>(problem, {&context(), memory}));
    factor(Arrays<double, std::int64_t>(problem, {&context(), memory}));
  }
  EXPECT_EQ(std::ranges::count(factors, factors.front()), std::ssize(factors));
}

TEST_P(Factoring, TakesEitherTriangleUnsortedAndIgnoresTheOther) {
  const Problem lower = model(small_solid, true);
  for (const MatrixForm form : {MatrixForm::lower, MatrixForm::upper}) {
    Problem both = lower;
    for (const Entry& entry : lower.entries) {
      if (entry.row != entry.col) both.entries.push_back({entry.col, entry.row, std::nan("")});
    }
    const Arrays<Complex> a(shuffled(form == MatrixForm::upper ? adjoint(both) : both));
    Solver<Complex> solver(context(), a, {.form = form});
    solver.factor(a);
    expect_textbook_factors(solver, hermitian(lower));
    Block<Complex> b(Dense::random(lower.rows, 1, true));
    EXPECT_LT(solver.solve_refined(a, b.view()).backward_error, 1e-15);
  }
}

TEST_P(Factoring, TakesTheCallersPermutation) {
  const Problem problem = model("plane,grid=12");
  const std::vector<Index> order = random_permutation(problem.rows);
  const Arrays<double> a(problem);
  Solver<double> solver(context(), a, {.permutation = order});
  solver.factor(a);
  expect_textbook_factors(solver, hermitian(problem));

  // A postorder moves the pivots about, but changes none.
  const Dense p = Dense::permutation(order);
  const Factors expected = textbook_factors(p * hermitian(problem) * adjoint(p), false);
  const std::vector<double> pivots = solver.pivots();
  const std::vector<Index> used = order_of(solver);
  for (Index k = 0; k < problem.rows; ++k) {
    EXPECT_NEAR(pivots[std::ranges::find(used, order[k]) - used.begin()], expected.pivots[k],
                1e-13);
  }
}

TEST_P(Factoring, ShiftsTheDiagonalEvenWhereItHasNoEntry) {
  Problem problem = model("cube,grid=5");
  std::erase_if(problem.entries, [](const Entry& e) { return e.row == e.col && e.row % 2 == 0; });
  const Arrays<double> a(problem);
  Solver<double> solver(context(), a);
  for (const double shift : {7.0, 100.0, 7.5}) {
    solver.factor(a, shift);
    expect_textbook_factors(solver, hermitian(problem, shift));
    Block<double> b(Dense::random(problem.rows, 1));
    EXPECT_LT(solver.solve_refined(a, b.view()).relative_residual, 1e-14);
  }
  EXPECT_THROW(solver.factor(a), PivotError);
  EXPECT_THROW(solver.factor(a, std::nan("")), InputError);
}

TEST_P(Factoring, FormsTheNormalEquationsOfARectangularMatrix) {
  for_each_scalar([&]<class T>(T) {
    const Problem problem = shuffled(rectangular(60, 150, is_complex_v<T>));
    const Dense product = as_listed(problem) * adjoint(as_listed(problem));
    for (const Memory memory : memories(context())) {
      const Arrays<T, std::int32_t> a(problem, {&context(), memory});
      Solver<T> solver(context(), a, {.form = MatrixForm::normal});
      solver.factor(a);
      expect_textbook_factors(solver, product);
      const Dense x = Dense::random(problem.rows, 2, is_complex_v<T>);
      Block<T> b(product * x);
      solver.solve_refined(a, b.view());
      EXPECT_LT(relative_distance(x, b.read()), tolerance<T>);
    }
  });
}

TEST_P(Factoring, ExportsSortedColumnsThatTheirDiagonalLeads) {
  const Arrays<double> a(model("cube,grid=6,seed=2"));
  Solver<double> solver(context(), a);
  solver.factor(a);
  const CholeskyFactor<double> l = solver.export_factor();
  ASSERT_EQ(std::ssize(l.column_starts), solver.analysis().n + 1);
  EXPECT_GE(l.column_starts.back(), solver.analysis().factor_entries);
  for (Index j = 0; j < solver.analysis().n; ++j) {
    const std::span rows(l.row_indices.begin() + l.column_starts[j],
                         l.row_indices.begin() + l.column_starts[j + 1]);
    EXPECT_EQ(rows.front(), j);
    EXPECT_EQ(std::ranges::adjacent_find(rows, std::greater_equal()), rows.end());
  }
}

// On a GPU the second factorization records its launches, and later ones replay them.
TEST_P(Factoring, EveryRefactorizationTakesTheNewValuesAndRepeatsItsBits) {
  const std::array problems{model("cube,grid=11", false, 1), model("cube,grid=11", false, 2)};
  for (const Memory memory : memories(context())) {
    const std::array a{Arrays<double>(problems[0], {&context(), memory}),
                       Arrays<double>(problems[1], {&context(), memory})};
    const Dense b = Dense::random(problems[0].rows, 1);
    Solver<double> reused(context(), a[0]);
    for (int round = 0; round < 5; ++round) {
      Solver<double> fresh(context(), a[round % 2]);
      fresh.factor(a[round % 2]);
      reused.factor(a[round % 2]);
      EXPECT_TRUE(reused.export_factor().values == fresh.export_factor().values) << round;
      EXPECT_TRUE(solved(reused, b) == solved(fresh, b)) << round;
      EXPECT_LT(forward_error(reused, problems[round % 2]), tolerance<double>);
    }
  }
}

TEST_P(Factoring, DenseMatricesOfEveryAwkwardOrder) {
  for_each_scalar([&]<class T>(T) {
    for (const int n : {2, 3, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129, 257}) {
      const Problem problem = model("cube,grid=1,dof=" + std::to_string(n), is_complex_v<T>);
      EXPECT_LT(forward_error<T>(context(), problem), tolerance<T>) << n;
      EXPECT_LT(forward_error<T>(context(), quasi_definite(problem), {.ldl = true}), tolerance<T>)
          << n;
    }
  });
}

// This reaches the tiles that the CPU's threads share, and the products that go to cuBLAS.
TEST_P(Factoring, LargeSupernodes) {
  for_each_scalar([&]<class T>(T) {
    const Problem problem = wide_supernodes(is_complex_v<T>);
    const Arrays<T> a(problem);
    Solver<T> solver(context(), a, {.ordering = Ordering::natural});
    solver.factor(a);
    EXPECT_LT(forward_error(solver, problem), tolerance<T>);
    const std::vector<double> first = solver.pivots();
    // Only CUDA truly records its launches, those of cuBLAS among them.
    for (int round = 0; round < (GetParam() == "cuda" ? 3 : 0); ++round) {
      solver.factor(a);
      EXPECT_TRUE(solver.pivots() == first) << round;
    }
  });
}

TEST_P(Factoring, ALargeGridGivesTheSameBitsEveryTime) {
  for_each_scalar([&]<class T>(T) {
    const Problem problem = model("cube,grid=24", is_complex_v<T>);
    const Arrays<T> a(problem);
    Solver<T> solver(context(), a);
    solver.factor(a);
    EXPECT_LT(forward_error(solver, problem), tolerance<T>);
    const std::vector<T> first = solver.export_factor().values;
    for (int round = 0; round < (std::is_same_v<T, double> ? 3 : 0); ++round) {
      solver.factor(a);
      EXPECT_TRUE(solver.export_factor().values == first) << round;
    }
  });
}

TEST_P(Factoring, ALargeQuasiDefiniteGrid) {
  const Problem problem = quasi_definite(model("solid,grid=11"));
  EXPECT_LT(forward_error(context(), problem, {.ldl = true}), tolerance<double>);
}

TEST_P(Factoring, AnEmptyMatrix) {
  const Arrays<double> a(Problem{});
  for (const Ordering ordering : orderings()) {
    Solver<double> solver(context(), a, {.ordering = ordering});
    for (int round = 0; round < 3; ++round) solver.factor(a);
    EXPECT_EQ(solver.analysis().factor_entries, 0);
    EXPECT_EQ(solver.log_determinant(), 0);
    EXPECT_EQ(solver.solve_refined(a, {nullptr, 0, 2}).backward_error, 0);
    EXPECT_EQ(solver.estimate_condition(a).scaled, 1);
    EXPECT_THAT(solver.export_factor().column_starts, testing::ElementsAre(0));
  }
}

TEST_P(Factoring, OneUnknownADiagonalManyPartsAndADenseRow) {
  Problem parts = model("plane,grid=4x600");
  std::erase_if(parts.entries, [](const Entry& e) { return e.row / 12 != e.col / 12; });
  for (const Ordering ordering : orderings()) {
    for (const Problem& problem :
         {second_difference(1), model("plane,grid=40,r2=0"), parts, arrow(300)}) {
      EXPECT_LT(forward_error(context(), problem, {.ordering = ordering}), 1e-12) << problem.rows;
    }
  }
}

TEST_P(Factoring, APathHasItsKnownDeterminant) {
  const Arrays<double> a(second_difference(1000));
  for (const Ordering ordering : orderings()) {
    Solver<double> solver(context(), a, {.ordering = ordering});
    solver.factor(a);
    EXPECT_NEAR(solver.log_determinant(), std::log(1001.0), 1e-10);
  }
}

// With the dense row first the factor is full, and 66,000^2 / 2 is more than 2^31.
TEST(FactoringOnCuda, ALargeFactorOfOver2To31EntriesFrom32BitIndices) {
  if (!why_no_gpu().empty()) GTEST_SKIP() << why_no_gpu();
  ContextState context({.device = "cuda"});
  if (context.budget(context.place({})) < 24e9) GTEST_SKIP() << "this needs 24 GB on the GPU";
  const Problem problem = arrow(66'000);
  const Arrays<double, std::int32_t> a(problem);
  Solver<double> solver(context, a, {.ordering = Ordering::natural});
  EXPECT_GT(solver.analysis().factor_entries, Index{1} << 31);
  solver.factor(a);
  EXPECT_LT(forward_error(solver, problem), 1e-10);
}

TEST(FactoringOnTheCpu, ALargePathNeedsNoDeepStack) {
  const SparseMatrix path = io::generate(io::parse_model("plane,grid=10000000x1"));
  const SparseView<double> a{path.rows, path.cols, path.starts.data(), path.indices.data(),
                             path.values.data()};
  ContextState context({.device = "cpu"});
  Solver<double> solver(context, a, {.ordering = Ordering::natural});
  EXPECT_EQ(solver.analysis().factor_entries, path.entries());
  solver.factor(a);
  // Every row sums to 0.01.
  std::vector<double> b(path.rows, 1);
  solver.solve({b.data(), path.rows, 1});
  EXPECT_TRUE(std::ranges::all_of(b, [](double x) { return std::abs(x - 100) < 1e-9; }));
}

TEST(FactoringOnTheCpu, APipelineGivesTheBitsOfOneThread) {
  const Problem problem = model("plane,grid=90,seed=1");
  const Arrays<double> a(problem);
  std::vector<std::vector<double>> pivots;
  for (const int threads : {1, 2, 7}) {
    ContextState context({.device = "cpu", .threads = threads});
    Solver<double> solver(context, a);
    const sparse::CpuSchedule schedule =
        schedule_for_cpu(solver.symbolic(), sparse::Elimination::cholesky, threads);
    EXPECT_EQ(schedule.is_pipeline, threads > 1);
    solver.factor(a);
    const auto found = solver.pivots();
    pivots.emplace_back(found.begin(), found.end());
    EXPECT_TRUE(pivots.back() == pivots.front()) << threads;
  }
}

TEST(FactoringOnTheCpu, AnyNumberOfThreads) {
  const Problem problem = model("solid,grid=12");
  ContextState planning({.device = "cpu"});
  const Solver<double> planned(planning, Arrays<double>(problem));
  ASSERT_GT(
      schedule_for_cpu(planned.symbolic(), sparse::Elimination::cholesky, 2).tasks.back().stage, 0);
  for (const int threads : {1, 2, 7, 32}) {
    ContextState context({.device = "cpu", .threads = threads});
    EXPECT_LT(forward_error(context, problem), tolerance<double>) << threads;
  }
}

}  // namespace
}  // namespace yoke::test

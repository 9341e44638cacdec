#include <gmock/gmock.h>

#include <cmath>

#include "hpl/linpack.hpp"
#include "hpl/mxp/matrix.hpp"
#include "hpl/mxp/refinement.hpp"
#include "hpl/mxp/solver.hpp"
#include "hpl/verify.hpp"
#include "support/devices.hpp"
#include "support/matrices.hpp"
#include "support/simulated_device.hpp"
#include "support/thread_ranks.hpp"

namespace yoke::hpl {
namespace {

/// From NumPy's solver in FP64, on a matrix that was generated in Python.
struct MxpAnswer {
  Index n;
  double a_norm, x_norm, x_first;
};

constexpr std::array<MxpAnswer, 3> mxp_answers{
    {{4, 3.24383819077564, 0.281777892036927, -0.0965711591819552},
     {100, 38.2476399537754, 0.0625424338665735, -0.0247850652930372},
     {1000, 294.196686415464, 0.0227971878811379, -0.00326102428509577}}};

void expect_mxp_answer(Linpack& linpack, const MxpAnswer& known, Index nb, comm::GridShape grid) {
  SCOPED_TRACE(testing::Message() << "N = " << known.n << ", NB = " << nb);
  const RunResult result =
      linpack.run({.n = known.n, .nb = nb, .grid = grid, .mode = {Benchmark::mxp}});
  const Verification check = result.verification.value_or(Verification{});
  EXPECT_TRUE(check.passed);
  EXPECT_NEAR(check.a_norm, known.a_norm, 1e-10);
  EXPECT_NEAR(result.x_norm, known.x_norm, 1e-12);
  EXPECT_NEAR(linpack.solution().front(), known.x_first, 1e-12);
  // GMRES would find the answer with wrong factors too, but in many more steps.
  const MxpPhases phases = result.mxp.value_or(MxpPhases{});
  EXPECT_GE(phases.iterations, 1);
  EXPECT_LE(phases.iterations, phases.precision == "FP16" ? 4 : 2);
}

class MxpAnswers : public test::OnDevice {};
YOKE_ON_EVERY_DEVICE(MxpAnswers);

TEST_P(MxpAnswers, ComeInFewIterations) {
  Linpack linpack(context(), device());
  for (const MxpAnswer& known : mxp_answers) {
    for (const Index nb : {7, 64, 900}) expect_mxp_answer(linpack, known, nb, {});
  }
}

TEST_P(MxpAnswers, ComeOnEveryGrid) {
  for (const comm::GridShape grid : {comm::GridShape{1, 3}, {3, 1}, {2, 2}, {3, 2}}) {
    test::on_ranks(grid.p * grid.q, [&](const comm::Group& ranks) {
      test::SimulatedBackend simulation;
      ContextState context({.device = GetParam() == "cpu" ? "cpu" : "cuda", .threads = 1},
                           GetParam() == "simulated" ? simulation : device::cuda_backend());
      Linpack linpack(context, context.place({}), ranks);
      expect_mxp_answer(linpack, mxp_answers[0], 3, grid);
      expect_mxp_answer(linpack, mxp_answers[1], 24, grid);
    });
  }
}

TEST(Mxp, TheScheduleInFloatsIsRightInEveryOrderThatItsEventsAllow) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    test::on_ranks(4, [&](const comm::Group& ranks) {
      test::SimulatedBackend gpu(test::Simulation{.seed = seed});
      ContextState context({.device = "cuda", .threads = 1}, gpu);
      const comm::GridShape shape = seed % 2 == 0 ? comm::GridShape{2, 2} : comm::GridShape{1, 4};
      const comm::Grid grid = comm::Grid::of(ranks, shape).value_or(comm::Grid{});
      // Panels that are narrower than a block, and updates in two sections.
      const lu::Tuning tuning{.stages = {{0, 8}}, .widest_panel = 8, .split_columns = 4};
      MxpSolver solver(context, context.place({}), grid, {.n = 100, .block = 16}, tuning);
      solver.factor();
      const Refined refined = solver.solve(official_threshold);
      EXPECT_NEAR(refined.x.front(), mxp_answers[1].x_first, 1e-12);
      EXPECT_LE(refined.iterations, 2);
    });
  }
}

TEST(Mxp, TheMatrixIsUnsymmetricAndNotDominantButNeedsNoPivoting) {
  constexpr Index n = 100;
  test::HostMatrix a(n, n);
  for (Index i = 0; i < n; ++i) {
    double others = 0;
    for_each_mxp_entry(n, i, {0, n}, [&](Index j, double entry) {
      a(i, j) = entry;
      others += j == i ? 0 : std::abs(entry);
    });
    EXPECT_LT(a(i, i), others);
  }
  EXPECT_NE(a(0, 1), a(1, 0));
  for (Index row = 0; const Index pivot : test::reference_lu(a)) EXPECT_EQ(pivot, row++);
}

TEST(Mxp, TheCheckRefusesAnAnswerInFloatsAndOneThatOverflowsItsScale) {
  ContextState context({.device = "cpu", .threads = 1});
  Linpack linpack(context, context.host());
  linpack.run({.n = 100, .nb = 32, .mode = {Benchmark::mxp}});
  std::vector<double> x = linpack.solution();
  const auto passes = [&] { return verify(context, x, 16, {}, Benchmark::mxp).passed; };
  EXPECT_TRUE(passes());
  for (double& entry : x) entry = static_cast<float>(entry);
  EXPECT_FALSE(passes());
  x[0] = 1e307;  // A x is finite, but ||A|| ||x|| is not
  EXPECT_FALSE(passes());
}

TEST(Mxp, FillsMemoryWithALargerMatrixThanLinpackAndRefusesOneBeyondIt) {
  ContextState context({.device = "cpu", .threads = 1, .memory_limit = 4 << 20});
  Linpack linpack(context, context.host());
  Case largest = linpack.largest_case(16, {}, {Benchmark::mxp});
  EXPECT_GT(largest.n, linpack.largest_case(16).n * 13 / 10);
  EXPECT_TRUE(linpack.run(largest).verification.value_or(Verification{}).passed);
  largest.n = 1024;  // its floats alone take the limit
  EXPECT_THROW(linpack.run(largest), MemoryError);
}

/// diag(1, 2, ..., n), and ones above the diagonal. For b = (2, 3, ..., n, n), x is all ones.
std::vector<double> times_bidiagonal(std::span<const double> x) {
  std::vector<double> y(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    y[i] = static_cast<double>(i + 1) * x[i] + (i + 1 < x.size() ? x[i + 1] : 0);
  }
  return y;
}

Refined refine_unpreconditioned(Index n, double tolerance) {
  const auto identity = [](std::span<const double> v) { return std::vector(v.begin(), v.end()); };
  return refine(times_bidiagonal, identity, times_bidiagonal(std::vector<double>(n, 1)), tolerance);
}

TEST(MxpRefinement, EndsWithinNStepsConvergesAcrossRestartsAndStopsAt50) {
  const auto all_ones = testing::Each(testing::DoubleNear(1, 1e-9));
  const Refined small = refine_unpreconditioned(6, 1e-10);
  EXPECT_LE(small.iterations, 6);
  EXPECT_THAT(small.x, all_ones);
  const Refined restarted = refine_unpreconditioned(14, 1e-10);
  EXPECT_GT(restarted.iterations, 10);
  EXPECT_THAT(restarted.x, all_ones);
  EXPECT_EQ(refine_unpreconditioned(1000, 1e-10).iterations, 50);
}

}  // namespace
}  // namespace yoke::hpl

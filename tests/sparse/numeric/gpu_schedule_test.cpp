// What only a GPU's schedule has: queues that race, memory that runs out, and spilling.

#include "sparse/numeric/arrays.hpp"

namespace yoke::test {
namespace {

using sparse::Solver;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view roomy_grid = "cube,grid=16";
constexpr CholeskyOptions in_order{.ordering = Ordering::natural};

/// A memory limit that is `share` of what the factorization takes when it has room.
template <class T>
std::size_t share_of_need(const SparseView<T>& a, const CholeskyOptions& options, double share) {
  SimulatedBackend gpu;
  ContextState context({.device = "cuda"}, gpu);
  return static_cast<std::size_t>(share * Solver<T>(context, a, options).analysis().device_bytes);
}

class Spilling : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(, Spilling, testing::Values("simulated", "cuda"),
                         [](const auto& instance) { return instance.param; });

TEST_P(Spilling, GivesTheAnswerOfAFactorThatFits) {
  for_each_scalar([&]<class T>(T) {
    for (const bool ldl : {false, true}) {
      const Problem definite = model("cube,grid=12", is_complex_v<T>);
      const Problem problem = ldl ? quasi_definite(definite) : definite;
      const Arrays<T> a(problem);
      const CholeskyOptions options{.ordering = Ordering::natural, .ldl = ldl};
      reset({.memory_limit = share_of_need<T>(a, options, 0.5)});
      Solver<T> solver(context(), a, options);
      ASSERT_TRUE(solver.analysis().spills);
      solver.factor(a);
      EXPECT_LT(forward_error(solver, problem, 3), tolerance<T>);
      EXPECT_GT(calls(context(), "spill", "cuda:0"), 1);
      EXPECT_EQ(calls(context(), "potrf", "cpu"), 0);
    }
  });
}

TEST_P(Spilling, ATreeShiftsExportsFailsAndRepeatsItsBits) {
  Problem problem = model(roomy_grid);
  const Arrays<double> a(problem);
  ContextState cpu({.device = "cpu"});
  Solver<double> reference(cpu, a);
  reference.factor(a, 2);
  reset({.memory_limit = share_of_need<double>(a, {}, 0.5)});
  Solver<double> solver(context(), a);
  ASSERT_TRUE(solver.analysis().spills);
  solver.factor(a, 2);
  const Dense b = Dense::random(problem.rows, 1);
  EXPECT_LT(relative_distance(solved(reference, b), solved(solver, b)), tolerance<double>);
  const std::vector<double> first = solver.export_factor().values;
  EXPECT_NEAR(first.back(), reference.export_factor().values.back(), 1e-13);

  problem.diagonal(1234) = -9;
  EXPECT_THAT([&] { solver.factor(Arrays<double>(problem)); },
              testing::Throws<PivotError>(testing::Property(&PivotError::column, 1234)));
  solver.factor(a, 2);
  EXPECT_TRUE(solver.export_factor().values == first);
}

TEST_P(Spilling, ALargeGrid) {
  const Problem problem = model("solid,grid=13");
  const Arrays<double> a(problem);
  reset({.memory_limit = share_of_need<double>(a, {}, 0.5)});
  Solver<double> solver(context(), a);
  ASSERT_TRUE(solver.analysis().spills);
  solver.factor(a);
  EXPECT_LT(forward_error(solver, problem, 9), tolerance<double>);
}

TEST_P(Spilling, ALimitTooLowEvenForThatSaysWhatIsNeeded) {
  reset({.memory_limit = 20'000});
  EXPECT_THAT([&] { forward_error(context(), model("cube,grid=8")); },
              ThrowsMessage<MemoryError>(HasSubstr("even with the factor on the host")));
}

TEST(GpuSchedule, ThePeakStaysWithinTheEstimateAndTheLimit) {
  const Problem problem = model("cube,grid=12");
  const Arrays<double> a(problem);
  for (const double share : {2.0, 1.0, 0.9, 0.7, 0.5, 0.4}) {
    const std::size_t limit = share_of_need<double>(a, in_order, share);
    SimulatedBackend gpu;
    ContextState context({.device = "cuda", .memory_limit = limit}, gpu);
    Solver<double> solver(context, a, in_order);
    EXPECT_EQ(gpu.device().allocations(), 0);
    solver.factor(a);
    EXPECT_LT(forward_error(solver, problem, 1), tolerance<double>);
    EXPECT_LE(gpu.device().peak_bytes(), solver.analysis().device_bytes) << share;
    EXPECT_GT(gpu.device().peak_bytes(), 0.8 * solver.analysis().device_bytes) << share;
    // More right-hand sides may take what the limit leaves.
    EXPECT_LT(forward_error(solver, problem, 9), tolerance<double>);
    EXPECT_LE(gpu.device().peak_bytes(), static_cast<double>(limit)) << share;
  }
}

TEST(GpuSchedule, ACardSmallerThanTheFactorSpillsUnasked) {
  const Problem problem = model("cube,grid=12");
  const std::size_t capacity = share_of_need<double>(Arrays<double>(problem), in_order, 0.5);
  SimulatedBackend gpu(Simulation{.capacity_bytes = static_cast<double>(capacity)});
  ContextState context({.device = "cuda"}, gpu);
  EXPECT_LT(forward_error(context, problem, in_order), tolerance<double>);
  EXPECT_GT(calls(context, "spill", "cuda:0"), 1);
}

TEST(GpuSchedule, AnyLegalOrderOfTheQueuesGivesTheSameBits) {
  const Problem problem = model("cube,grid=12");
  const Arrays<double> a(problem);
  const Dense b = Dense::random(problem.rows, 2);
  for (const std::size_t limit : {std::size_t{0}, share_of_need<double>(a, {}, 0.6)}) {
    std::vector<Dense> answers;
    for (unsigned seed = 0; seed < 20; ++seed) {
      SimulatedBackend gpu(Simulation{.seed = seed});
      ContextState context({.device = "cuda", .memory_limit = limit}, gpu);
      Solver<double> solver(context, a);
      for (unsigned round = 0; round <= seed % 3; ++round) solver.factor(a);
      answers.push_back(solved(solver, b));
    }
    EXPECT_LT(relative_distance(b, hermitian_product(problem, answers[0])), tolerance<double>);
    EXPECT_EQ(std::ranges::count(answers, answers[0]), std::ssize(answers));
  }
}

TEST(GpuSchedule, LargeProductsMayRaceOnTheirQueues) {
  const Problem problem = wide_supernodes();
  for (unsigned seed = 0; seed < 4; ++seed) {
    SimulatedBackend gpu(Simulation{.seed = seed});
    ContextState context({.device = "cuda"}, gpu);
    EXPECT_LT(forward_error(context, problem, in_order), tolerance<double>);
    EXPECT_GT(gpu.device().waits(), 0);
  }
}

TEST(GpuSchedule, EachAllocationMayFailAndTheCallBeRepeatedWithNothingLeaked) {
  const Problem problem = model("cube,grid=4");
  const Arrays<double> a(problem);
  Index failing = 0;
  for (bool failed = true; failed; ++failing) {
    SimulatedBackend gpu(Simulation{.failing_allocation = failing});
    ContextState context({.device = "cuda"}, gpu);
    auto solver = std::make_unique<Solver<double>>(context, a);
    const auto work = [&] {
      solver->factor(a);
      EXPECT_LT(forward_error(*solver, problem, 3), tolerance<double>) << failing;
    };
    try {
      work();
      failed = false;
    } catch (const MemoryError&) {
      work();
    }
    solver.reset();
    EXPECT_EQ(gpu.device().used_bytes(), 0) << failing;
  }
  EXPECT_EQ(failing, 3);  // the factorization's, that for more right-hand sides, and none
}

TEST(GpuSchedule, AThousandRefactorizationsAllocateNothing) {
  const Problem problem = model("cube,grid=4");
  const Arrays<double> a(problem);
  SimulatedBackend gpu;
  ContextState context({.device = "cuda"}, gpu);
  Solver<double> solver(context, a);
  solver.factor(a);
  const Index allocations = gpu.device().allocations();
  for (int round = 0; round < 1000; ++round) solver.factor(a);
  EXPECT_EQ(gpu.device().allocations(), allocations);
  EXPECT_EQ(calls(context, "replay", "cuda:0"), 1000);
  EXPECT_LT(forward_error(solver, problem), tolerance<double>);
}

}  // namespace
}  // namespace yoke::test

// What the analysis finds, and what it refuses.

#include "core/stopwatch.hpp"
#include "sparse/numeric/arrays.hpp"
#include "sparse/symbolic/choice.hpp"

namespace yoke::test {
namespace {

using sparse::Solver;
using testing::HasSubstr;
using testing::ThrowsMessage;

void expect_counts(const CholeskyAnalysis& analysis, const std::vector<Index>& counts) {
  EXPECT_EQ(analysis.factor_entries, std::reduce(counts.begin(), counts.end()));
  EXPECT_EQ(analysis.factor_flops,
            std::inner_product(counts.begin(), counts.end(), counts.begin(), Index{0}));
}

/// The order that the counts are of: amalgamation then sorts the columns within wide supernodes.
std::vector<Index> first_order(ContextState& context, const SparseView<double>& a,
                               Ordering method) {
  const Pattern pattern = checked_pattern(pattern_of(a));
  const ordering::Graph graph = ordering::graph_of_triangle(pattern.starts, pattern.indices, false);
  const Permutation order = sparse::order_unknowns(context, graph, {.ordering = method}).tree.order;
  return {order.begin(), order.end()};
}

class Analyzing : public OnDevice {};
YOKE_ON_EVERY_DEVICE(Analyzing);

TEST_P(Analyzing, CountsAsBruteForceDoesWithoutAnyValues) {
  for (const Problem& problem : {model("plane,grid=15,seed=1"), model("cube,grid=6"),
                                 model("shell,grid=5"), arrow(50), second_difference(40)}) {
    const Arrays<double> a(problem);
    SparseView<double> pattern = a;
    pattern.values = nullptr;
    for (const Ordering ordering : orderings()) {
      const Solver<double> solver(context(), pattern, {.ordering = ordering});
      EXPECT_TRUE(std::ranges::is_permutation(order_of(solver), random_permutation(problem.rows)));
      expect_counts(solver.analysis(),
                    brute_force_counts(problem, first_order(context(), a, ordering)));
      EXPECT_TRUE(ordering == Ordering::automatic || solver.analysis().ordering == ordering);
    }
    const std::vector<Index> own = random_permutation(problem.rows);
    const Solver<double> solver(context(), pattern, {.permutation = own});
    EXPECT_EQ(solver.analysis().ordering, Ordering::given);
    expect_counts(solver.analysis(), brute_force_counts(problem, own));
  }
}

TEST_P(Analyzing, ADenseRowGoesLastAndFillsNothing) {
  const Solver<double> solver(context(), Arrays<double>(arrow(5000)));
  EXPECT_EQ(solver.analysis().factor_entries, 2 * 5000 - 1);
}

TEST_P(Analyzing, EstimatesTheMemoryOfTheDeviceThatWillWork) {
  const Solver<double> solver(context(), Arrays<double>(model("cube,grid=14")));
  const CholeskyAnalysis& analysis = solver.analysis();
  const double values = real_product(analysis.factor_entries, sizeof(double));
  EXPECT_GT(GetParam() == "cpu" ? analysis.host_bytes : analysis.device_bytes, values);
  EXPECT_EQ(GetParam() == "cpu" ? analysis.device_bytes : analysis.host_bytes, 0);
  EXPECT_FALSE(analysis.spills);
}

// With the dense row first the factor is full: 500,000^2 / 2 entries, or a terabyte.
TEST_P(Analyzing, AFactorThatCannotFitIsRefusedAtOnce) {
  const Arrays<double> a(arrow(500'000));
  const Stopwatch clock;
  EXPECT_THAT([&] { Solver<double>(context(), a, {.ordering = Ordering::natural}); },
              ThrowsMessage<MemoryError>(HasSubstr("125000250000 entries")));
  EXPECT_LT(clock.seconds(), 30);
}

TEST_P(Analyzing, RefusesAMalformedPatternInEitherMemory) {
  for (const Memory memory : memories(context())) {
    const auto refuses = [&](Index rows, std::vector<int> starts, std::vector<int> indices,
                             const char* cause) {
      Array<int> column_starts(std::move(starts), {&context(), memory});
      Array<int> row_indices(std::move(indices), {&context(), memory});
      const SparseView<double> a{rows, 2, column_starts.data(), row_indices.data(), {}, memory};
      EXPECT_THAT([&] { Solver<double>(context(), a); },
                  ThrowsMessage<InputError>(HasSubstr(cause)));
    };
    refuses(2, {1, 2, 3}, {0, 1, 1}, "count from 0");
    refuses(2, {0, 2, 1}, {0, 1}, "column 1 ends before it starts");
    refuses(2, {0, 1, 2}, {0, 2}, "column 1 has row 2");
    refuses(2, {0, 1, 2}, {-1, 1}, "column 0 has row -1");
    refuses(2, {0, 2, 3}, {1, 1, 1}, "row 1 twice");
    refuses(3, {0, 1, 2}, {0, 1}, "square");
    refuses(-2, {0, 1, 2}, {0, 1}, "from 0 to");
    refuses(Index{1} << 31, {0, 1, 2}, {0, 1}, "from 0 to");
  }
}

TEST_P(Analyzing, RefusesNullArraysAndWideIndicesThatWouldWrap) {
  const std::vector<Index> starts{0, 1};
  const Index wraps_to_0 = Index{1} << 32;
  const auto refuses = [&](const SparseView<double>& a, const char* cause) {
    EXPECT_THAT([&] { Solver<double>(context(), a); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses({1, 1}, "column starts are null");
  refuses({1, 1, starts.data()}, "row indices are null");
  refuses({1, 1, starts.data(), &wraps_to_0}, "has row 4294967296");
}

TEST_P(Analyzing, RefusesWhatIsNotAPermutation) {
  const Arrays<double> a(second_difference(3));
  const auto refuses = [&](const std::vector<Index>& order, const char* cause) {
    const CholeskyOptions options{.ordering = Ordering::given, .permutation = order};
    EXPECT_THAT([&] { Solver<double>(context(), a, options); },
                ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses({}, "has 0 entries");
  refuses({0, 1}, "has 2 entries");
  refuses({0, 1, 1}, "1 twice");
  refuses({1, 2, 3}, "has 3");
}

TEST(Placing, AutoKeepsASmallMatrixOnTheCpuWithoutStartingAGpu) {
  SimulatedBackend gpu;
  ContextState context({.device = "auto"}, gpu);
  EXPECT_LT(forward_error(context, model("cube,grid=8")), tolerance<double>);
  EXPECT_EQ(context.last_device().id, "cpu");
  EXPECT_THAT(context.last_device().reason, HasSubstr("less than it takes to start a GPU"));
  EXPECT_EQ(gpu.inventories(), 0);
}

TEST(Placing, AutoSendsHeavyWorkToTheGpuUnlessThatIsWeak) {
  const Arrays<double> a(arrow(8000));
  const auto choice = [&](double peak_flops) {
    SimulatedBackend gpu(Simulation{.peak_flops = peak_flops});
    ContextState context({.device = "auto", .threads = 1}, gpu);
    const Solver<double> solver(context, a, {.ordering = Ordering::natural});
    return context.last_device();
  };
  EXPECT_EQ(choice(1e13).id, "cuda:0");
  EXPECT_THAT(choice(1e9).reason, HasSubstr("weak in FP64"));
}

}  // namespace
}  // namespace yoke::test

// Spmv and BFS on the matrices that users might bring.

#include "suite/sparse_rows.hpp"

#include "fixture.hpp"
#include "sparse/matrix/triplets.hpp"
#include "suite/verify.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

suite::Settings with_matrix(Triplets triplets) {
  return {.smoke = true, .matrix = std::make_shared<SparseMatrix>(compress(std::move(triplets)))};
}

class UsersMatrix : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!why_absent(GetParam()).empty()) GTEST_SKIP() << why_absent(GetParam());
  }
};

INSTANTIATE_TEST_SUITE_P(, UsersMatrix, testing::Values("cpu", "opencl", "cuda"),
                         [](const auto& instance) { return instance.param; });

TEST_P(UsersMatrix, SpmvTakesRowsLongerThanManyTilesBetweenRunsOfEmptyOnes) {
  Triplets a{.rows = 9000, .cols = 40'000};
  for (Index j = 0; j < a.cols; ++j) {
    a.add(4000, j, suite::random_unit(1, j) - 0.5);
    if (j % 3 == 0) a.add(4001, j, 1);
    if (j % 5 == 0) a.add(static_cast<Index>(suite::random_bits(2, j) % 900), j, -2);
  }
  const suite::Report report = CheckContext(GetParam()).run("Spmv", with_matrix(a));
  expect_verified(report);
  EXPECT_THAT(result_for(report, "CSR-Balanced-DP").attribute, HasSubstr("_9000_rows"));
  EXPECT_THAT(report.omissions, ElementsAre(HasSubstr("ELLPACKR-SP"), HasSubstr("ELLPACKR-DP")));
}

TEST_P(UsersMatrix, SpmvTakesValuesBeyondSinglePrecision) {
  Triplets a{.rows = 3, .cols = 1};
  a.add(0, 0, -1e300);
  a.add(1, 0, 1e258);
  a.add(2, 0, 1e-300);
  expect_verified(CheckContext(GetParam()).run("Spmv", with_matrix(a)));
}

TEST_P(UsersMatrix, BfsFollowsEdgesOneWayAndLeavesTheRestUnreached) {
  // A path of 100 from vertex 0, whose end leads to 5000 that are joined in a ring. The rest only
  // lead to vertex 0.
  Triplets graph{.rows = 6000, .cols = 6000};
  for (Index v = 0; v < 99; ++v) graph.add(v, v + 1, 1);
  for (Index v = 0; v < 5000; ++v) {
    graph.add(99, 100 + v, 1);
    graph.add(100 + v, 100 + (v + 1) % 5000, 1);
  }
  for (Index v = 5100; v < 6000; ++v) graph.add(v, 0, 1);
  const suite::Report report = CheckContext(GetParam()).run("BFS", with_matrix(graph));
  expect_verified(report);
  EXPECT_THAT(result_for(report, "BFS_visited_vertices").headline().values, ElementsAre(5100));
}

TEST_P(UsersMatrix, BfsQueuesAVertexOnceHoweverManyEdgesLeadToIt) {
  Triplets graph{.rows = 300, .cols = 300};
  for (Index k = 0; k < graph.rows * graph.cols; ++k) graph.add(k / 300, k % 300, 1);
  expect_verified(CheckContext(GetParam()).run("BFS", with_matrix(graph)));
}

TEST(SparseRows, AreTheRowsOfTheMatrix) {
  Triplets a{.rows = 3, .cols = 4};
  a.add(2, 3, 1);
  a.add(0, 1, 2);
  a.add(2, 0, 3);
  const suite::SparseRows rows = suite::by_rows(compress(a), 1);
  EXPECT_EQ(rows.cols, 4);
  EXPECT_THAT(rows.starts, ElementsAre(0, 1, 1, 3));
  EXPECT_THAT(rows.columns, ElementsAre(1, 0, 3));
  EXPECT_THAT(rows.values, ElementsAre(2, 3, 1));
}

TEST(SparseInputs, ThatCannotBeUsedAreRefusedBeforeAnyWork) {
  const auto expect_refusal = [](const char* name, Triplets a, const char* cause) {
    EXPECT_THAT([&] { suite::find_benchmark(name).check_inputs(with_matrix(std::move(a))); },
                testing::ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  expect_refusal("Spmv", {2, 2}, "no entries");
  expect_refusal("BFS", {2, 2}, "no entries");
  expect_refusal("Spmv", {2, 2, true, {0}, {0}, {1, 1}}, "complex");
  expect_refusal("Spmv", {2, 2, false, {0}, {0}, {HUGE_VAL}}, "infinity");
  expect_refusal("Spmv", {Index{1} << 31, 1, false, {0}, {0}, {1}}, "32-bit");
  expect_refusal("BFS", {2, 3, false, {0}, {0}, {1}}, "2 x 3");
}

TEST(SparseInputs, ShocsRandomMatrixHasAHundredthOfItsPlacesFilled) {
  const suite::Report report = CheckContext("cpu").run("Spmv", {.size_class = 1, .flushes = false});
  EXPECT_NEAR(std::stod(result_for(report, "CSR-Scalar-SP").attribute), 10'486, 400);
}

}  // namespace
}  // namespace yoke::test

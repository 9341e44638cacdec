// What `Ordering::automatic` picks. These hold whichever method goes first on this machine.

#include "core/random.hpp"
#include "sparse/numeric/arrays.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;

class Choosing : public testing::Test {
 protected:
  void SetUp() override {
    if (!ordering::has_amd()) GTEST_SKIP() << "this build lacks AMD";
  }

  static CholeskyAnalysis analyze(const char* name, const char* device,
                                  const CholeskyOptions& options = {}, int threads = 2) {
    SimulatedBackend gpu;
    ContextState context({.device = device, .threads = threads}, gpu);
    return sparse::Solver<double>(context, Arrays<double>(model(name)), options).analysis();
  }
};

TEST_F(Choosing, TakesAmdForASmallMatrix) {
  const CholeskyAnalysis analysis = analyze("plane,grid=12", "cpu");
  EXPECT_EQ(analysis.ordering, Ordering::amd);
  EXPECT_THAT(analysis.ordering_reason, HasSubstr("longer than it could save"));
}

TEST_F(Choosing, TakesDissectionForASolid) {
  EXPECT_EQ(analyze("cube,grid=45", "cpu").ordering, Ordering::nd);
}

TEST_F(Choosing, TakesAmdUnderAPowerLaw) {
  const CholeskyAnalysis analysis = analyze("web,n=100000", "cpu");
  EXPECT_EQ(analysis.ordering, Ordering::amd);
  EXPECT_THAT(analysis.ordering_reason, HasSubstr("with nd"));
}

TEST_F(Choosing, AvoidsAmdWhereHubsMakeItQuadratic) {
  // Each unknown is tied to three hubs, whose degrees stay under AMD's threshold for dense rows.
  constexpr Index n = 100'000;
  constexpr Index hubs = 150;
  Problem problem{n, n};
  SplitMix random(1);
  for (Index i = 0; i < n; ++i) {
    problem.entries.push_back({i, i, i < hubs ? double{n} : 4.0});
    for (Index k = 0; k < 3 && i >= hubs; ++k)
      problem.entries.push_back({i, 3 * random.below(hubs / 3) + k, -1});
  }
  ContextState context({.device = "cpu"});
  const CholeskyAnalysis analysis =
      sparse::Solver<double>(context, Arrays<double>(problem)).analysis();
  EXPECT_EQ(analysis.ordering, Ordering::nd);
  EXPECT_THAT(analysis.ordering_reason, HasSubstr("on these hubs"));
  EXPECT_LT(analysis.factor_entries, 5 * n);
}

TEST_F(Choosing, GivesAPathTheSparsestFactorOnTheCpuAndALowTreeOnAGpu) {
  EXPECT_EQ(analyze("plane,grid=100000x1", "cpu").factor_entries, 2 * 100'000 - 1);
  EXPECT_EQ(analyze("plane,grid=100000x1", "cuda").ordering, Ordering::nd);
}

TEST_F(Choosing, TriesBothWhenAskedForMoreEffort) {
  const CholeskyAnalysis analysis = analyze("cube,grid=14", "cpu", {.effort = 2});
  EXPECT_EQ(analysis.ordering, Ordering::nd);
  EXPECT_LT(analysis.factor_flops,
            analyze("cube,grid=14", "cpu", {.ordering = Ordering::amd}).factor_flops);
  EXPECT_THROW(analyze("cube,grid=2", "cpu", {.effort = 0}), InputError);
}

TEST_F(Choosing, DoesNotDependOnTheThreads) {
  for (const char* name : {"cube,grid=15", "cube,grid=20", "cube,grid=25", "plane,grid=150"}) {
    EXPECT_EQ(analyze(name, "cpu", {}, 1).factor_flops, analyze(name, "cpu", {}, 16).factor_flops);
  }
}

}  // namespace
}  // namespace yoke::test

// A GPU's schedule with the host's help: its memory for the host_columns, and its cores for a
// share.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "dense/balance.hpp"
#include "part.hpp"
#include "support/devices.hpp"

namespace yoke::lu {
namespace {

using test::HostMatrix;

constexpr double hybrid_tolerance = 1e-10;

Tuning with_host(Index host_columns, double update) {
  return {.stages = {{100, 16}, {40, 8}, {0, 3}},
          .widest_panel = 16,
          .split_columns = 30,
          .host_column_count = host_columns,
          .cpu_update_share = update};
}

struct Trial {
  double error;  ///< from the textbook's factors
  std::vector<Step> steps;

  [[nodiscard]] Step step(std::string_view name, std::string_view device) const {
    const auto found = std::ranges::find_if(
        steps, [&](const Step& each) { return each.name == name && each.device == device; });
    return found == steps.end() ? Step{} : *found;
  }

  [[nodiscard]] double cpu_share_of(std::string_view name) const {
    return step(name, "cpu").flops / (step(name, "cpu").flops + step(name, "cuda:0").flops);
  }
};

Trial factor_hybrid(const std::string& device, Index n, const Tuning& tuning,
                    const test::Simulation& simulation = {}) {
  HostMatrix a = HostMatrix::random(n, n, Layout::row_major, 21);
  const comm::Grid grid;
  Part part(device, grid, simulation);
  const HostMatrix factors = part.run(a, 16, tuning);
  reference_lu(a);
  return {distance(a, factors), part.context().ledger().steps()};
}

class WithHost : public test::OnDevice {};
INSTANTIATE_TEST_SUITE_P(, WithHost, testing::Values("simulated", "cuda"),
                         [](const auto& instance) { return instance.param; });

TEST_P(WithHost, MatchesTheTextbookForAnyHostColumnsAndShare) {
  for (const Index n : {1, 17, 151}) {
    for (const Index host_columns : {0, 1, 70, 1000}) {
      for (const double share : {0.0, 0.3, 1.0}) {
        EXPECT_LT(factor_hybrid(GetParam(), n, with_host(host_columns, share)).error,
                  hybrid_tolerance)
            << fmt::format("N {}, host_columns {}, share {}", n, host_columns, share);
      }
    }
  }
}

TEST_P(WithHost, TheLedgerShowsEachSidesShareAndNoFlopTwice) {
  constexpr Index n = 600;
  for (const double update : {0.0, 0.4}) {
    const Trial trial = factor_hybrid(GetParam(), n, with_host(200, update));
    EXPECT_LT(trial.error, 10 * hybrid_tolerance);
    EXPECT_NEAR(trial.cpu_share_of("update"), update, 0.04);
    EXPECT_NEAR(trial.cpu_share_of("triangular solve"), update, 0.04);
    double flops = 0;
    for (const Step& step : trial.steps) flops += step.flops;
    EXPECT_NEAR(flops, real_product(2.0 / 3, n, n, n), 1);
  }
}

// The step at column k moves the next panel, from row k down. The one after it moves the rest of
// the host_columns, from the same row.
TEST_P(WithHost, OnlyUnfinishedHostColumnsCrossTheLink) {
  constexpr Index n = 320;
  constexpr Index host_columns = 96;
  Tuning tuning = with_host(host_columns, 0);
  tuning.stages = {{0, 16}};
  double bytes = 0;
  for (Index k = 0; k < host_columns; k += 32)
    bytes += real_product(8, n - k, host_columns - k - 16);
  const Trial trial = factor_hybrid(GetParam(), n, tuning);
  EXPECT_EQ(trial.step("upload", "cuda:0").bytes, bytes);
  EXPECT_EQ(trial.step("download", "cuda:0").bytes, bytes);
}

TEST(SimulatedWithHost, IsRightInEveryOrderThatItsEventsAllow) {
  for (unsigned seed = 0; seed < 90; ++seed) {
    const Tuning tuning = with_host(seed % 3 == 0 ? 0 : 70, seed % 3 == 1 ? 0 : 0.3);
    ASSERT_LT(factor_hybrid("simulated", 151, tuning, {.seed = seed}).error, hybrid_tolerance)
        << "seed " << seed;
  }
}

TEST(Balance, BothSidesFinishTogetherUnlessTheCpuIsNotWorthIt) {
  EXPECT_NEAR((UpdateRates{.gpu = 9e11, .cpu = 1e12}.cpu_share()), 0.5, 1e-12);
  EXPECT_EQ((UpdateRates{.gpu = 5e13, .cpu = 7e11}.cpu_share()), 0);
}

}  // namespace
}  // namespace yoke::lu

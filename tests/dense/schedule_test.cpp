#include <gtest/gtest.h>

#include "dense/factorization.hpp"
#include "support/devices.hpp"
#include "support/matrices.hpp"

namespace yoke::lu {
namespace {

using test::DeviceMatrix;
using test::HostMatrix;

/// A GPU's tuning in miniature: panels narrow twice, and the update is split and split again.
Tuning miniature() {
  return {.stages = {{100, 16}, {40, 8}, {0, 3}}, .widest_panel = 16, .split_columns = 30};
}

/// The distance of the schedule's factors from the textbook's.
double factor_error(ContextState& context, Index n, Index block,
                    const Methods<double>& methods = {}, const Tuning& tuning = miniature()) {
  HostMatrix expected = HostMatrix::random(n, n, Layout::row_major, 11);
  const DeviceMatrix a(context, expected);
  const comm::Grid grid;
  Factorization<double>(context, context.place({}), grid, {.n = n, .block = block}, tuning, methods)
      .factor({a.ref()});
  reference_lu(expected);
  return distance(expected, a.download());
}

constexpr double tolerance = 1e-10;

class Schedule : public test::OnDevice {};
YOKE_ON_EVERY_DEVICE(Schedule);

TEST_P(Schedule, MatchesTheTextbookForAnyBlockSize) {
  for (const Index n : {1, 2, 17, 64, 151}) {
    for (const Index block : {1, 7, 16, 21, 500}) {
      EXPECT_LT(factor_error(context(), n, block), tolerance) << "N " << n << ", NB " << block;
    }
  }
}

TEST_P(Schedule, TheLedgerAccountsForTwoThirdsNCubed) {
  constexpr Index n = 151;
  factor_error(context(), n, 16);
  double flops = 0;
  for (const Step& step : context().ledger().steps()) flops += step.flops;
  EXPECT_NEAR(flops, real_product(2.0 / 3, n, n, n), 1);
}

TEST_P(Schedule, TakesAnotherPanelMethodAndUpdateMethod) {
  struct CountedPanel final : PanelMethod<double> {
    void factor(const PanelTask<double>& task) override {
      columns += task.panel.width();
      pivoted_panel_method(task.job.grid)->factor(task);
    }
    Index columns = 0;
  };
  /// One column of L at a time.
  struct RankOneUpdate final : UpdateMethod<double> {
    using UpdateMethod::UpdateMethod;
    void subtract_product(device::Queue& queue, ConstMatrix l, ConstMatrix u,
                          Matrix trailing) override {
      for (Index k = 0; k < l.cols; ++k) {
        UpdateMethod::subtract_product(queue, l.col_block({k, k + 1}), u.row_block({k, k + 1}),
                                       trailing);
        ++products;
      }
    }
    Index products = 0;
  };
  const auto panel = std::make_shared<CountedPanel>();
  const auto update = std::make_shared<RankOneUpdate>(kernels_for(device()));
  EXPECT_LT(factor_error(context(), 151, 16, {panel, update}), tolerance);
  EXPECT_EQ(panel->columns, 151);
  EXPECT_GT(update->products, 140);
}

TEST(SimulatedSchedule, IsRightInEveryOrderThatItsEventsAllow) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    test::SimulatedBackend gpu(test::Simulation{.seed = seed});
    ContextState context({.device = "cuda"}, gpu);
    ASSERT_LT(factor_error(context, 151, 16), tolerance) << "seed " << seed;
  }
}

TEST(SimulatedSchedule, EmulatedUpdatesOfAllQueuesShareOneWorkspace) {
  Tuning tuning = miniature();
  tuning.emulation = {.moduli = 14, .fewest_rows = 50, .tile_rows = 64, .tile_cols = 32};
  for (unsigned seed = 0; seed < 4; ++seed) {
    test::SimulatedBackend gpu(test::Simulation{.seed = seed});
    ContextState context({.device = "cuda"}, gpu);
    ASSERT_LT(factor_error(context, 110, 16, {}, tuning), tolerance) << "seed " << seed;
    EXPECT_EQ(std::ranges::count(context.ledger().steps(), "emulated update", &Step::name), 1);
  }
}

TEST(SimulatedSchedule, GoesWrongWhenAWaitIsDropped) {
  if (test::is_sanitized())
    GTEST_SKIP() << "the sanitizers abort when poison is read as a row's label";
  // Some waits are implied by others. That many are caught shows that the test above can fail.
  constexpr Index tried = 30;
  Index caught = 0;
  for (Index dropped = 0; dropped < tried; ++dropped) {
    for (unsigned seed = 0; seed < 10; ++seed) {
      test::SimulatedBackend gpu(test::Simulation{.seed = seed, .dropped_wait = dropped});
      ContextState context({.device = "cuda"}, gpu);
      if (factor_error(context, 151, 16) >= tolerance) {
        ++caught;
        break;
      }
    }
  }
  EXPECT_GE(caught, tried / 3);
}

}  // namespace
}  // namespace yoke::lu

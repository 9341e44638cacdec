// The schedule on grids of processes, which here are threads with a device each.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "fake_nccl.hpp"
#include "part.hpp"
#include "support/devices.hpp"
#include "support/thread_ranks.hpp"

namespace yoke::lu {
namespace {

using comm::GridShape;
using test::HostMatrix;

class Grids : public test::OnDevice {
 protected:
  /// Calls `body(part)` on each process.
  template <class Body>
  static void on_grid(GridShape shape, Body body, bool links_devices = false) {
    FakeNccl::Network network;
    test::on_ranks(shape.p * shape.q, [&](const comm::Group& ranks) {
      SCOPED_TRACE(fmt::format("on {} x {}", shape.p, shape.q));
      const comm::Grid grid = comm::Grid::of(ranks, shape).value_or(comm::Grid());
      Part part(GetParam(), grid, {.seed = static_cast<unsigned>(ranks.rank() + 7 * shape.p)});
      if (links_devices) {
        ranks.connect_devices(std::make_unique<FakeNccl>(network, ranks.rank(), part.context()));
      }
      body(part);
    });
  }

  static Tuning narrowing_and_split() {
    return {.stages = {{60, 20}, {0, 7}}, .widest_panel = 20, .split_columns = 10};
  }

  /// [A | b], where x counts from 1.
  static HostMatrix counting_system(Index n) {
    HostMatrix system = HostMatrix::random(n, n + 1, Layout::row_major, 13);
    for (Index i = 0; i < n; ++i) {
      system(i, n) = 0;
      for (Index j = 0; j < n; ++j) system(i, n) += system(i, j) * static_cast<double>(j + 1);
    }
    return system;
  }

  static void expect_counting_solution(Part& part, Index n, const Tuning& tuning) {
    const HostMatrix found = part.run(counting_system(n), 20, tuning);
    const comm::BlockCyclic rows{20, part.grid().row()};
    ASSERT_EQ(found.rows(), rows.local(n));
    for (Index i = 0; i < found.rows(); ++i) {
      EXPECT_NEAR(found(i, 0), real_product(rows.global(i) + 1), 1e-8) << "N " << n;
    }
  }
};

YOKE_ON_EVERY_DEVICE(Grids);

constexpr std::array<GridShape, 4> grid_shapes{{{1, 3}, {2, 1}, {2, 2}, {3, 2}}};

TEST_P(Grids, GiveTheTextbooksFactorsSoThePivotsAreThoseOfPartialPivoting) {
  for (const Index n : {5, 101}) {  // at 5, all but one process hold nothing
    const HostMatrix a = HostMatrix::random(n, n, Layout::row_major, 12);
    HostMatrix expected = a;
    reference_lu(expected);
    for (const GridShape shape : grid_shapes) {
      on_grid(shape, [&](Part& part) {
        EXPECT_LT(distance(part.run(a, 20, narrowing_and_split()), part.of(expected, 20)), 1e-11);
      });
    }
  }
}

TEST_P(Grids, FactorPanelsOfManyStripsAndBlocksOfThreads) {
  const Index n = GetParam() == "cuda" ? 1500 : 300;
  const HostMatrix a = HostMatrix::random(n, n, Layout::row_major, 16);
  HostMatrix expected = a;
  reference_lu(expected);
  on_grid({2, 1}, [&](Part& part) {
    const Tuning tuning{.stages = {{0, 140}}, .widest_panel = 140, .split_columns = n};
    EXPECT_LT(distance(part.run(a, 140, tuning), part.of(expected, 140)), 1e-9);
  });
}

TEST_P(Grids, MayMixCpusWithOtherDevices) {
  test::on_ranks(3, [](const comm::Group& ranks) {
    const comm::Grid grid = comm::Grid::of(ranks, {3, 1}).value_or(comm::Grid());
    Part part(ranks.rank() == 1 ? "cpu" : GetParam(), grid, {});
    expect_counting_solution(part, 80, narrowing_and_split());
  });
}

TEST_P(Grids, SolveForAKnownAnswer) {
  for (const GridShape shape : grid_shapes) {
    on_grid(shape, [](Part& part) {
      // At 80, b is alone in its block.
      for (const Index n : {1, 30, 80}) expect_counting_solution(part, n, narrowing_and_split());
    });
  }
}

TEST_P(Grids, SolveWithTheHostsHelpByEitherTransport) {
  if (GetParam() == "cpu") GTEST_SKIP() << "this is for GPUs";
  for (const GridShape shape : grid_shapes) {
    for (const bool links_devices : {false, true}) {
      const auto solve = [&](Part& part) {
        Tuning tuning = narrowing_and_split();
        expect_counting_solution(part, 80, tuning);
        tuning.host_column_count = 30;
        tuning.cpu_update_share = 0.4;
        for (const Index n : {5, 170}) expect_counting_solution(part, n, tuning);
        const std::vector<Step>& steps = part.context().ledger().steps();
        EXPECT_EQ(std::ranges::count(steps, "nccl", &Step::device) > 0, links_devices);
      };
      on_grid(shape, solve, links_devices);
    }
  }
}

TEST_P(Grids, EndWithNoFiniteAnswerForASingularMatrixOrNaN) {
  for (const double entry : {0.0, std::nan("")}) {
    HostMatrix system = HostMatrix::random(50, 51, Layout::row_major, 14);
    for (Index i = 0; i < 50; ++i) system(i, 23) = entry;
    on_grid({3, 2}, [&](Part& part) {
      EXPECT_FALSE(std::isfinite(part.run(system, 4, narrowing_and_split())(0, 0)));
    });
  }
}

// Over all processes, in words: each panel goes to Q - 1 others, and so does U to P - 1, N^2 / 2 in
// all. Of the rows that the pivots displace, (P - 1) / P leave their process. Each column's pivot
// takes, up to P = 4, P - 1 messages of a strip's row from each process. A panel's top goes to P -
// 1 others twice: as it is given, and as the pivot rows.
TEST_P(Grids, SendTheTextbookVolume) {
  constexpr Index n = 1024;
  constexpr Index block = 16;
  constexpr GridShape shape{3, 2};
  const HostMatrix system = HostMatrix::random(n, n + 1, Layout::row_major, 15);
  std::mutex mutex;
  std::map<std::string, Step> sent;
  const Tuning tuning{.stages = {{0, block}}, .widest_panel = block, .split_columns = n};
  on_grid(shape, [&](Part& part) {
    part.run(system, block, tuning);
    const std::scoped_lock held(mutex);
    for (const Step& step : part.context().ledger().steps()) {
      sent[step.name].bytes += step.bytes;
      sent[step.name].calls += step.calls;
    }
  });
  constexpr double triangle = real_product(n, n / 2, sizeof(double));
  // A panel also has its top on each process row, a column of labels, and padding.
  EXPECT_NEAR(sent["panel broadcast"].bytes / (triangle * (shape.q - 1)), 1.15, 0.15);
  EXPECT_NEAR(sent["row exchange"].bytes / (triangle * (shape.p - 1) * (1 + 1.0 / shape.p)), 1,
              0.05);
  const Index strip = std::min(block, kernels_for(device()).strip_width(n));
  const Index words = n * shape.p * 2 * (strip + 2) + 2 * n * block * (shape.p - 1);
  EXPECT_EQ(sent["pivot search"].bytes, real_product(words, sizeof(double)));
}

}  // namespace
}  // namespace yoke::lu

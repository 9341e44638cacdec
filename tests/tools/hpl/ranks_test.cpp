// Linpack on ranks that are threads, with a simulated GPU each.

#include <gmock/gmock.h>

#include "dense/fake_nccl.hpp"
#include "hpl/linpack.hpp"
#include "support/simulated_device.hpp"
#include "support/thread_ranks.hpp"

namespace yoke::hpl {
namespace {

using testing::HasSubstr;

bool has_passed(const RunResult& result) {
  return result.verification && result.verification->passed;
}

TEST(LinpackOnRanks, AnAllocationThatFailsOnOneEndsAllAndIsNoRunToSkip) {
  for (const int failing : {0, 1}) {
    const std::vector<test::Ending> endings = test::run_ranks(2, [&](comm::World& world) {
      test::SimulatedBackend gpu(
          test::Simulation{.failing_allocation = world.rank() == failing ? 0 : -1});
      ContextState context({.device = "cuda"}, gpu);
      Linpack linpack(context, context.place({}), comm::Group(world));
      try {
        linpack.run({.n = 40, .nb = 8, .grid = {1, 2}});
      } catch (const MemoryError&) {
        ADD_FAILURE() << "a caller would go on to the next run";
        throw;
      }
    });
    for (const test::Ending& ending : endings) EXPECT_EQ(ending.exit_status, 3);
    EXPECT_THAT(endings[0].message, HasSubstr("N = 40: "));
  }
}

TEST(LinpackOnRanks, AGpuKeepsWithinItsMemoryBesideACpuThatWantsWiderPanels) {
  test::on_ranks(2, [](const comm::Group& ranks) {
    test::SimulatedBackend gpu(test::Simulation{.capacity_bytes = 2e6});
    ContextState context({.device = ranks.rank() == 0 ? "cpu" : "cuda", .threads = 1}, gpu);
    Linpack linpack(context, context.place({}), ranks);
    for (const comm::GridShape grid : {comm::GridShape{1, 2}, comm::GridShape{2, 1}}) {
      EXPECT_TRUE(has_passed(linpack.run({.n = 600, .nb = 256, .grid = grid})));
    }
  });
}

TEST(LinpackOnRanks, OpensEveryLinkThatARunNeedsBeforeItCountsTheMemory) {
  for (const comm::GridShape grid : {comm::GridShape{1, 4}, comm::GridShape{3, 2}}) {
    for (const bool fills_memory : {false, true}) {
      lu::FakeNccl::Network network;
      test::on_ranks(grid.p * grid.q, [&](const comm::Group& ranks) {
        test::SimulatedBackend gpu(test::Simulation{.capacity_bytes = 1e6});
        ContextState context({.device = "cuda", .threads = 1}, gpu);
        ranks.connect_devices(std::make_unique<lu::FakeNccl>(network, ranks.rank(), context));
        Linpack linpack(context, context.place({}), ranks);
        const auto links = [&] {
          ranks.barrier();
          const std::size_t count = network.letters.size();
          ranks.barrier();
          return count;
        };
        if (fills_memory) {
          EXPECT_GT(linpack.largest_case(8, grid).n, 60);
        } else {
          EXPECT_THROW(linpack.run({.n = 1'000'000, .nb = 8, .grid = grid}), MemoryError);
        }
        const std::size_t opened = links();
        EXPECT_TRUE(has_passed(linpack.run({.n = 60, .nb = 8, .grid = grid})));
        EXPECT_EQ(links(), opened);
      });
    }
  }
}

}  // namespace
}  // namespace yoke::hpl

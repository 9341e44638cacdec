#include "comm/binding.hpp"

#include <gmock/gmock.h>

#include "support/simulated_device.hpp"
#include "support/thread_ranks.hpp"

namespace yoke::comm {
namespace {

using testing::ElementsAre;

/// On two packages of four cores, with two hardware threads each.
std::vector<CpuList> shares(const std::vector<Claim>& claims) {
  const Topology node("pack:2 [numa] core:4 pu:2");
  std::vector<CpuList> found(claims.size());
  for (int rank = 0; rank < std::ssize(claims); ++rank) found[rank] = node.share_of(rank, claims);
  return found;
}

TEST(Cores, UnboundRanksSplitTheNodeEquallyByWholeCores) {
  EXPECT_THAT(shares({{"0-15"}, {"0-15"}}), ElementsAre("0-7", "8-15"));
  EXPECT_THAT(shares({{"0-15"}, {"0-15"}, {"0-15"}}), ElementsAre("0-3", "4-7", "8-11"));
}

TEST(Cores, ARankTakesThoseNearItsGpu) {
  EXPECT_THAT(shares({{"0-15", "8-15"}, {"0-15", "0-7"}, {"0-15", "8-15"}}),
              ElementsAre("8-11", "0-7", "12-15"));
}

TEST(Cores, TheLaunchersBindingComesFirst) {
  EXPECT_THAT(shares({{"0-7", "8-15"}, {"6,8,10", "8-15"}}), ElementsAre("0-7", "8,10"));
}

TEST(Cores, MoreRanksThanCoresShareThemAll) {
  EXPECT_THAT(shares({{"0-3"}, {"0-3"}, {"0-3"}}), testing::Each("0-3"));
}

TEST(RankBindings, RanksTakeTheUsableGpusInTurnAndKnowWhoSharesTheirs) {
  device::Inventory gpus;
  for (int index = 0; index < 3; ++index) {
    gpus.devices.push_back({.backend = "cuda",
                            .index = index,
                            .problem = index == 1 ? "broken" : "",
                            .uuid = "GPU-" + std::to_string(index)});
  }
  const CpuList before = Topology().binding();
  test::on_ranks(3, [&](const Group& ranks) {
    test::SimulatedBackend backend(gpus);
    const Bindings in_turn = bind_ranks(ranks, {.device = "cuda"}, {}, backend);
    EXPECT_THAT(in_turn.ranks, ElementsAre(testing::Field(&RankBinding::device, "cuda:0"),
                                           testing::Field(&RankBinding::device, "cuda:2"),
                                           testing::Field(&RankBinding::device, "cuda:0")));
    EXPECT_EQ(in_turn.sharers, ranks.rank() == 1 ? 1 : 2);

    const Bindings named = bind_ranks(ranks, {.device = "cuda:2", .threads = 5}, {}, backend);
    EXPECT_EQ(named.sharers, 3);
    EXPECT_EQ(named.ranks.back().uuid, "GPU-2");
    EXPECT_EQ(named.ranks.back().threads, 5);

    // These GPUs have no speed at all, so only a benchmark wants them.
    const auto device_for = [&](const device::Workload& work) {
      return bind_ranks(ranks, {.device = "auto"}, work, backend).ranks[1].device;
    };
    EXPECT_EQ(device_for({.flops = 1e12}), "cpu");
    EXPECT_EQ(device_for({.pays_for_start_up = false}), "cuda:2");

    EXPECT_EQ(bind_ranks(ranks, {.device = "opencl:1"}, {}).ranks.back().device, "opencl:1");
  });
  EXPECT_TRUE(Topology().bind(before));
}

}  // namespace
}  // namespace yoke::comm

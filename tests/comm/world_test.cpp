#include <gmock/gmock.h>

#include <thread>

#include "support/thread_ranks.hpp"

namespace yoke::comm {
namespace {

using test::Ending;
using testing::Each;
using testing::Field;
using testing::StartsWith;

/// Each rank waits for the next, so only the last is waited for directly by one that is not stuck.
void wait_in_a_chain(World& world) {
  std::array<std::byte, 1> token{};
  const Group ranks(world);
  if (ranks.rank() + 1 < ranks.size()) ranks.exchange({}, {{ranks.rank() + 1, token}});
  if (ranks.rank() > 0) ranks.exchange({{ranks.rank() - 1, token}}, {});
}

void work_for(World& world, double seconds, bool advances) {
  for (const Stopwatch clock; clock.seconds() < seconds;) {
    world.keep_alive(advances);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

TEST(Faults, AFailureOnAnyRankEndsAllWithItsStatus) {
  for (const int culprit : {0, 1, 3}) {
    const std::vector<Ending> endings = test::run_ranks(4, [=](World& world) {
      if (world.rank() == culprit) throw InputError("no good");
      Group(world).barrier();
    });
    EXPECT_THAT(endings, Each(Field(&Ending::exit_status, 2)));
    EXPECT_THAT(endings, Each(Field(&Ending::aborted, false)));
    EXPECT_EQ(endings[0].message,
              culprit == 0 ? "no good" : "rank " + std::to_string(culprit) + ": no good");
  }
}

TEST(Faults, AFailureAfterTheLastMessageStillCounts) {
  const std::vector<Ending> endings = test::run_ranks(3, [](World& world) {
    if (world.rank() != 2) return;
    work_for(world, 0.05, true);
    throw MemoryError("too late");
  });
  EXPECT_THAT(endings, Each(Field(&Ending::exit_status, 3)));
}

TEST(Faults, TheRankThatHangsIsNamedAndNotThoseThatWaitForIt) {
  for (const int culprit : {0, 3}) {
    const auto hang = [=](World& world) {
      if (world.rank() == culprit) work_for(world, 100, false);
      wait_in_a_chain(world);
    };
    const std::vector<Ending> endings = test::run_ranks(4, hang, 2);
    const Ending& witness = endings[culprit == 0 ? 1 : 0];
    EXPECT_THAT(witness.message,
                StartsWith("rank " + std::to_string(culprit) + " has not answered"));
    EXPECT_TRUE(witness.aborted);
    EXPECT_THAT(endings, Each(Field(&Ending::exit_status, 3)));
  }
}

TEST(Faults, RanksThatWaitForOneThatHasLeftDoNotWaitForEver) {
  const auto leave_early = [](World& world) {
    if (world.rank() != 1) Group(world).barrier();
  };
  const std::vector<Ending> endings = test::run_ranks(3, leave_early, 2);
  EXPECT_THAT(endings[0].message, StartsWith("the ranks only wait"));
  EXPECT_THAT(endings, Each(Field(&Ending::exit_status, 3)));
}

TEST(Faults, NoWaitIsTooLongWhileSomeRankWorks) {
  const auto slow = [](World& world) {
    if (world.rank() == 2) work_for(world, 4, true);
    wait_in_a_chain(world);
  };
  EXPECT_THAT(test::run_ranks(3, slow, 2), Each(Field(&Ending::exit_status, 0)));
}

}  // namespace
}  // namespace yoke::comm

#include <gtest/gtest.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "device/host_device.hpp"
#include "device/on_calling_thread.hpp"
#include "device/step_log.hpp"
#include "support/devices.hpp"
#include "support/matrices.hpp"
#include "yoke/error.hpp"

namespace yoke::device {
namespace {

using test::HostMatrix;

class Queues : public test::OnDevice {};
YOKE_ON_EVERY_DEVICE(Queues);

TEST_P(Queues, EventsOrderARelayOfCopiesAcrossQueues) {
  constexpr Index count = 3'000'001;  // several tiles, and an odd end
  std::vector<int> sent(count);
  std::vector<int> received(count);
  std::iota(sent.begin(), sent.end(), 0);
  const Buffer<int> first(device(), count);
  const Buffer<int> second(device(), count);
  Queue& low = device().queue(Priority::low);
  Queue& medium = device().queue(Priority::medium);

  low.copy(Copy::array(sent.data(), first.data(), count));
  medium.wait(*low.record());
  medium.copy(Copy::array(first.data(), second.data(), count));
  queue().wait(*medium.record());
  queue().copy(Copy::array(second.data(), received.data(), count));
  context().finish(device(), queue(), {});
  EXPECT_EQ(received, sent);
}

TEST_P(Queues, AStridedCopyLeavesTheGapsAlone) {
  const HostMatrix sent = HostMatrix::random(37, 11, Layout::row_major, 1);
  const HostMatrix received = test::DeviceMatrix(context(), sent).download();
  EXPECT_EQ(distance(sent, received), 0);
  EXPECT_TRUE(received.gaps_untouched());
}

TEST_P(Queues, TheLedgerSumsStepsOfOneName) {
  const Buffer<double> memory(device(), 2000);
  StepLog steps(device(), context().ledger());
  for (int i = 0; i < 3; ++i) {
    steps.run(queue(), {.name = "copy", .flops = 1, .bytes = 8000},
              [&] { queue().copy(Copy::array(memory.data(), memory.data() + 1000, 1000)); });
  }
  context().finish(device(), queue(), {});
  steps.collect();
  ASSERT_EQ(context().ledger().steps().size(), 1U);
  const Step& step = context().ledger().steps().front();
  EXPECT_EQ(step.device, device().info().id());
  EXPECT_EQ(step.calls, 3);
  EXPECT_EQ(step.bytes, 24'000);
  EXPECT_GT(step.seconds, 0);
}

TEST_P(Queues, AnImpossibleAllocationIsAMemoryError) {
  if (test::is_sanitized()) GTEST_SKIP() << "AddressSanitizer aborts instead";
  EXPECT_THROW(Buffer<char>(device(), Index{1} << 60), MemoryError);
}

TEST(HostDevice, TheMostUrgentQueueGoesFirst) {
  HostDevice cpu(1);
  std::atomic<bool> all_queued = false;
  std::string order;
  cpu.queue(Priority::high).launch(1, [&](Index) { all_queued.wait(false); });
  cpu.queue(Priority::low).launch(2, [&](Index) { order += 'l'; });
  cpu.queue(Priority::medium).launch(2, [&](Index) { order += 'm'; });
  cpu.queue(Priority::high).launch(2, [&](Index) { order += 'h'; });
  all_queued = true;
  all_queued.notify_all();
  ASSERT_TRUE(cpu.queue(Priority::low).record()->wait_for(std::chrono::minutes(1)));
  EXPECT_EQ(order, "hhmmll");
}

TEST(HostDevice, TinyWorkRunsOnTheCallingThreadAndNoneIsLeftBehind) {
  device::HostDevice host(2);
  device::TaskQueue& queue = host.queue(device::Priority::high);
  std::vector<std::thread::id> threads(3);
  const auto run = [&](Index k) {
    queue.launch(1, [&threads, k](Index) { threads[k] = std::this_thread::get_id(); });
  };
  const auto finish = [&] { ASSERT_TRUE(queue.record()->wait_for(std::chrono::seconds(60))); };
  {
    const device::OnCallingThread alone(true);
    run(0);
    run(1);
    finish();
    run(2);
  }
  finish();
  EXPECT_EQ(threads[0], std::this_thread::get_id());
  EXPECT_EQ(threads[1], std::this_thread::get_id());
  EXPECT_NE(threads[2], std::this_thread::get_id());
  EXPECT_NE(threads[2], std::thread::id());
}

TEST(HostDevice, CancellingDropsTheTilesThatHaveNotStarted) {
  ContextState context({.device = "cpu", .progress = [](const Progress&) { return false; }});
  std::atomic<Index> done = 0;
  Queue& queue = context.host().queue(Priority::low);
  launch(queue, 1'000'000, [&](Index) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ++done;
  });
  EXPECT_THROW(context.finish(context.host(), queue, {}), Cancelled);
  EXPECT_LT(done, 1'000'000);
}

TEST(SimulatedDeviceDeathTest, TheHostCannotTouchItsMemory) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  test::SimulatedDevice gpu({});
  const Buffer<int> memory(gpu, 1);
  EXPECT_DEATH(*static_cast<volatile int*>(memory.data()) = 1, "");
}

}  // namespace
}  // namespace yoke::device

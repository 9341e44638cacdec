#include "check/check.hpp"

#include <gmock/gmock.h>

#include "check/ceilings.hpp"
#include "check/sparse.hpp"
#include "check/spectrum.hpp"
#include "support/devices.hpp"
#include "yoke/error.hpp"

namespace yoke::check {
namespace {

using testing::AllOf;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<Measurement> lines_of(ContextState& context, bool inject_fault) {
  std::vector<Measurement> lines;
  run(context, context.place({}), {.effort = 0.01, .inject_fault = inject_fault},
      [&](const Measurement& line) { lines.push_back(line); });
  return lines;
}

class Check : public test::OnDevice {};
YOKE_ON_EVERY_DEVICE(Check);

TEST_P(Check, VerifiesEveryRateWithinAMemoryLimit) {
  reset({.memory_limit = 20'000'000});
  const std::vector<Measurement> lines = lines_of(context(), false);
  ASSERT_EQ(lines.size(), 4U);
  for (const Measurement& line : lines) {
    EXPECT_TRUE(line.verified) << line.name;
    EXPECT_GT(line.per_second, 0) << line.name;
  }
  EXPECT_EQ(lines[2].share, lines[2].per_second / lines[0].per_second);
  EXPECT_EQ(lines[3].share, lines[3].per_second / lines[0].per_second);
}

TEST_P(Check, CatchesAnInjectedFault) {
  reset({.memory_limit = 20'000'000});
  const std::vector<Measurement> lines = lines_of(context(), true);
  EXPECT_FALSE(lines.at(2).verified);
  EXPECT_FALSE(lines.at(3).verified);
}

TEST_P(Check, VerifiesATranspositionOnTheDeviceAndCatchesAFault) {
  if (GetParam() == "simulated") GTEST_SKIP() << "a public context cannot name this device";
  reset({.memory_limit = 20'000'000});
  const Measurement line = run_transposition(context(), device(), {});
  EXPECT_TRUE(line.verified);
  EXPECT_GT(line.per_second, 0);
  EXPECT_THAT(context().ledger().steps(),
              testing::Contains(Field(&Step::device, device().info().id())));
  EXPECT_FALSE(run_transposition(context(), device(), {.inject_fault = true}).verified);
}

TEST_P(Check, VerifiesAnFftAndCatchesAFaultInIt) {
  reset({.memory_limit = 20'000'000});
  EXPECT_TRUE(run_fft(context(), device(), {.effort = 0.01}).verified);
  EXPECT_FALSE(run_fft(context(), device(), {.effort = 0.01, .inject_fault = true}).verified);
}

TEST(Sparse, RunsOnTheDeviceThatIsCheckedWhateverAutoWouldChoose) {
  test::SimulatedBackend gpu(test::Simulation{.peak_flops = 1});
  ContextState context({.device = "auto"}, gpu);
  for (const Target& target : targets(context, true)) {
    context.ledger().clear();
    device::Device& device = context.use(target.device, target.reason);
    const SparseRun run = run_sparse(context, device, {.flops = 1e8, .unknowns = 1e6}, false);
    EXPECT_LT(run.backward_error, 1e-14);
    EXPECT_THAT(run.flops, AllOf(testing::Gt(1e7), testing::Lt(1e8)));
    EXPECT_THAT(context.ledger().steps(),
                testing::Contains(
                    AllOf(Field(&Step::name, "potrf"), Field(&Step::device, target.device.id()))));
  }
}

TEST(Sparse, KeepsWithinTheMemoryLimit) {
  test::SimulatedBackend gpu;
  ContextState context({.device = "cuda", .memory_limit = 10'000'000}, gpu);
  const SparseRun run = run_sparse(context, context.place({}), {1e15, 1e9}, false);
  EXPECT_LT(run.backward_error, 1e-14);
  EXPECT_THAT(gpu.device().peak_bytes(), AllOf(testing::Gt(2e6), testing::Lt(1e7)));
}

TEST(Ceilings, ADeviceThatSkipsItsWorkIsNotVerified) {
  for (const auto measure : {measure_dgemm, measure_copy}) {
    test::SimulatedBackend gpu(test::Simulation{.capacity_bytes = 20e6});
    bool dropped = false;
    // Dropping the queue loses the operands' generation too, so the result is never right.
    const auto drop_work_once = [&](const Progress&) {
      if (!std::exchange(dropped, true)) gpu.device().abandon();
      return true;
    };
    ContextState context({.device = "cuda", .progress = drop_work_once}, gpu);
    EXPECT_FALSE(measure(context, context.place({}), 0.01).verified);
  }
}

TEST(Targets, AGpuThatIsPresentButUnusableIsAnError) {
  test::SimulatedBackend broken(
      device::Inventory{.problem = "no driver", .hardware = {"PCI 0000:01:00.0"}});
  ContextState context({.device = "auto"}, broken);
  EXPECT_THAT([&] { targets(context, false); }, ThrowsMessage<DeviceError>(HasSubstr("no driver")));
  ContextState cpu_only({.device = "cpu"}, broken);
  EXPECT_TRUE(targets(cpu_only, false).front().device.is_host());
}

TEST(Targets, AreTheGpusEvenWeakOnesOrElseTheCpu) {
  test::SimulatedBackend weak(test::Simulation{.peak_flops = 1});
  ContextState context({.device = "auto"}, weak);
  EXPECT_EQ(targets(context, false).back().device.id(), "cuda:0");
  EXPECT_EQ(targets(context, true).back().device.id(), "cpu");
  test::SimulatedBackend none(device::Inventory{.problem = "no GPU"});
  ContextState bare({.device = "auto"}, none);
  EXPECT_EQ(targets(bare, false).front().reason, "no GPU");
}

}  // namespace
}  // namespace yoke::check

// What a plan promises besides its numbers.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <thread>

#include "device/buffer.hpp"
#include "fft/example.hpp"
#include "fft/plan_cache.hpp"
#include "fft/transform.hpp"
#include "support/devices.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;
using testing::StartsWith;
using testing::ThrowsMessage;
using Reals = std::vector<double>;
using Signal = std::vector<std::complex<double>>;

auto transform(FftKind kind, const FftLayout& layout) {
  return std::make_shared<fft::Transform>(kind, layout, FftNorm::backward);
}

auto refuses(const std::string& cause) {
  return ThrowsMessage<InputError>(HasSubstr(cause));
}

std::vector<std::string> step_names(ContextState& context) {
  std::vector<std::string> names;
  for (const Step& step : context.ledger().steps()) names.push_back(step.name);
  return names;
}

TEST(FftPlan, GivesTheValuesOfSciPy) {
  Context context({.device = "cpu"});
  const Reals x{1, 2, 3, 5};
  Signal bins(3);
  FftPlan(FftKind::real_forward, {{4}}).execute(context, x.data(), bins.data());
  EXPECT_EQ(bins, (Signal{11, {-2, 3}, -3}));

  Reals y(4);
  FftPlan(FftKind::dct2, {{4}}).execute(context, x.data(), y.data());
  EXPECT_THAT(y, Pointwise(DoubleNear(1e-8), Reals{22, -8.15640312, 1.41421356, -1.21370839}));
  FftPlan(FftKind::dct3, {{4}}, FftNorm::ortho).execute(context, x.data(), y.data());
  EXPECT_THAT(y,
              Pointwise(DoubleNear(1e-8), Reals{4.65955322, -3.72521131, 1.72521131, -0.65955322}));

  const Reals filter{1, 10};
  ConvolutionPlan(ConvolutionMode::same, {{4}}, {2})
      .execute(context, x.data(), filter.data(), y.data());
  EXPECT_THAT(y, Pointwise(DoubleNear(1e-13), Reals{1, 12, 23, 35}));
}

TEST(FftPlan, AxesMayCountFromTheEnd) {
  EXPECT_THAT(FftPlan(FftKind::real_forward, {{6, 8, 10}, {-1, -3}}).output_shape(),
              ElementsAre(4, 8, 10));
}

TEST(FftPlan, RefusesABadLayout) {
  const auto plan = [](const FftLayout& layout) {
    return [=] { FftPlan(FftKind::forward, layout); };
  };
  EXPECT_THAT(plan({}), refuses("at least one length"));
  EXPECT_THAT(plan({{4, -1}}), refuses("shape (4, -1)"));
  EXPECT_THAT(plan({{Index{1} << 40, Index{1} << 40}}), refuses("2^48"));
  EXPECT_THAT(plan({{4, 0}}), refuses("axis 1 has length 0"));
  EXPECT_THAT(plan({{4, 4}, {2}}), refuses("no axis 2"));
  EXPECT_THAT(plan({{4, 4}, {1, -1}}), refuses("axis 1 is named twice"));
  EXPECT_THAT(plan({{4, 4}, {}, {1}}), refuses("2 dimensions, but 1 strides"));
  EXPECT_THAT(plan({{4, 4}, {}, {4, -1}}), refuses("stride -1 in dimension 1"));
  EXPECT_THAT(plan({{4, 4}, {}, {}, {3, 1}}), refuses("the output overlaps itself"));
  EXPECT_THAT([] { ConvolutionPlan(ConvolutionMode::valid, {{4}}, {5}); }, refuses("5 taps for 4"));
  EXPECT_THAT([] { ConvolutionPlan(ConvolutionMode::full, {{4}}, {0}); }, refuses("0 taps"));
  EXPECT_THAT([] { ConvolutionPlan(ConvolutionMode::full, {{4, 4}}, {2}); }, refuses("2 axes"));
}

TEST(FftPlan, RefusesBadArraysAndLeavesThem) {
  Context context({.device = "cpu"});
  Signal x(32, 1);
  std::vector<std::complex<float>> narrow(16);
  auto* const reals = reinterpret_cast<double*>(x.data());
  const FftPlan plan(FftKind::forward, {{4, 4}});
  EXPECT_THAT([&] { plan.execute(context, x.data(), narrow.data()); }, refuses("same precision"));
  EXPECT_THAT([&] { plan.execute(context, reals, &x[16]); }, refuses("not real to complex"));
  EXPECT_THAT([&] { plan.execute(context, x.data(), &x[15]); }, refuses("overlaps the output"));
  EXPECT_THAT([&] { plan.execute(context, x.data(), Signal().data()); }, refuses("output is null"));
  EXPECT_THAT([&] { plan.execute(context, x.data(), &x[16], Memory::device); },
              refuses("device is the CPU"));
  const FftPlan turning(FftKind::forward, {{4, 4}, {}, {1, 4}});
  EXPECT_THAT([&] { turning.execute(context, x.data(), x.data()); }, refuses("must be the same"));
  const FftPlan unpadded(FftKind::real_forward, {{4, 4}});
  EXPECT_THAT([&] { unpadded.execute(context, reals, x.data()); }, refuses("twice the complex"));
  const ConvolutionPlan smooth(ConvolutionMode::same, {{8}}, {3});
  EXPECT_THAT([&] { smooth.execute(context, x.data(), &x[9], &x[8]); },
              refuses("the filter overlaps"));
  EXPECT_EQ(x, Signal(32, 1));
}

TEST(FftPlan, ThreadsMayShareOne) {
  const Example example(FftKind::forward, {{9, 1009}, {1}});
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      ContextState context({.device = "cpu", .threads = 1});
      for (int round = 0; round < 20; ++round) EXPECT_TRUE(example.holds(context));
    });
  }
}

TEST(FftPlan, ALongTransformReportsProgressAndCanBeCancelled) {
  Signal x(1 << 20, 1);
  const FftPlan plan(FftKind::forward, {{1 << 20}});
  for (const int threads : {1, 3}) {
    Reals fractions;
    const auto stop = [&](const Progress& progress) {
      fractions.push_back(progress.fraction);
      return fractions.size() > 1;
    };
    Context context({.device = "cpu", .threads = threads, .progress = stop});
    EXPECT_THROW(plan.execute(context, x.data(), x.data()), Cancelled);
    EXPECT_THAT(fractions, ElementsAre(testing::AllOf(testing::Gt(0), testing::Lt(1))));
    plan.execute(context, x.data(), x.data());
    EXPECT_EQ(fractions.back(), 1);
  }
}

class FftOn : public OnDevice {};

TEST_P(FftOn, AnEmptyBatchIsNoWork) {
  const std::complex<float>* const none = nullptr;
  transform(FftKind::forward, {{0, 8}, {1}})
      ->run(context(), none, static_cast<std::complex<float>*>(nullptr));
  EXPECT_THAT(step_names(context()), testing::IsEmpty());
}

TEST_P(FftOn, NanSpreadsThroughItsOwnLineOnly) {
  for (const Index n : {16, 127}) {
    Signal x(3 * n, 1);
    x[n + 5] = std::numeric_limits<double>::quiet_NaN();
    transform(FftKind::forward, {{3, n}, {1}})->run(context(), x.data(), x.data());
    for (Index k = 0; k < 3 * n; ++k) EXPECT_EQ(std::isnan(std::abs(x[k])), k / n == 1) << k;
  }
}

TEST_P(FftOn, InputLinesMayOverlap) {
  // The frames of a short-time transform: 8 samples each, 2 apart.
  Reals x(14);
  for (std::size_t j = 0; j < x.size(); ++j) x[j] = static_cast<double>(j);
  Signal bins(20);
  transform(FftKind::real_forward, {{4, 8}, {1}, {2, 1}})->run(context(), x.data(), bins.data());
  for (std::size_t frame = 0; frame < 4; ++frame) {
    EXPECT_NEAR(bins[5 * frame].real(), 28 + 8 * x[2 * frame], 1e-13);
  }
}

TEST_P(FftOn, RealTransformsWorkInPlace) {
  for (const std::vector<Index>& shape :
       {std::vector<Index>{2, 2}, {5, 9}, {64, 30}, {33, 128}, {3, 67}}) {
    for (const FftKind kind : {FftKind::real_forward, FftKind::real_inverse}) {
      for (const std::vector<int>& axes : {std::vector{1}, {0, 1}}) {
        EXPECT_TRUE(Example(kind, padded_layout(kind, shape, axes)).holds(context(), {true, true}));
      }
    }
  }
}

TEST_P(FftOn, TheLedgerNamesTheEngineAndAPlanIsMadeOnce) {
  Signal x(64, 1);
  const auto plan = transform(FftKind::forward, {{64}});
  plan->run(context(), x.data(), x.data());
  plan->run(context(), x.data(), x.data());
  const std::vector<Step>& steps = context().ledger().steps();
  if (GetParam() == "cpu") {
    ASSERT_THAT(step_names(context()), ElementsAre("plan", StartsWith("fft (")));
  } else {
    ASSERT_THAT(step_names(context()),
                ElementsAre("plan", "upload", StartsWith("fft ("), "download"));
  }
  EXPECT_EQ(steps[0].calls, 1);
  const Step& step = steps[steps.size() / 2];
  EXPECT_EQ(step.device, device().info().id());
  EXPECT_EQ(step.flops, 2 * 5 * 64 * 6);
  EXPECT_EQ(step.bytes, 2 * 2 * 64 * 16);
}

TEST_P(FftOn, APlanMakesItsTablesAgainAfterMemoryIsReleased) {
  Signal x(8, 1);
  const auto plan = transform(FftKind::forward, {{8}});
  plan->run(context(), x.data(), x.data());
  context().release_memory();
  EXPECT_EQ(device().workspace_bytes(), 0);
  EXPECT_EQ(fft::PlanCache::of(device()).known_problems(), 0);
  plan->run(context(), x.data(), x.data());
  EXPECT_EQ(x, Signal(8, 8));
}

TEST_P(FftOn, PlansLeaveNothingBehind) {
  Signal x(2000, 1);
  const auto kept = transform(FftKind::inverse, {{2}});
  kept->run(context(), x.data(), x.data());
  for (Index lines = 1; lines <= (GetParam() == "cuda" ? 50 : 1000); ++lines) {
    transform(FftKind::forward, {{lines, 2}, {1}})->run(context(), x.data(), x.data());
  }
  EXPECT_LE(fft::PlanCache::of(device()).known_problems(), 5);
  context().ledger().clear();
  kept->run(context(), x.data(), x.data());
  EXPECT_THAT(step_names(context()), testing::Not(testing::Contains("plan")));
}

TEST_P(FftOn, TheMemoryLimitIsKept) {
  reset({.memory_limit = 1 << 20});
  Signal x(1 << 19, 1);
  EXPECT_THAT([&] { transform(FftKind::forward, {{1 << 19}})->run(context(), x.data(), x.data()); },
              ThrowsMessage<MemoryError>(HasSubstr("the limit is 1")));
  EXPECT_EQ(x, Signal(1 << 19, 1));
  EXPECT_TRUE(Example(FftKind::forward, {{512}, {0}}).holds(context()));
}

TEST_P(FftOn, ACancelledContextWorksAgain) {
  bool goes_on = false;
  reset({.progress = [&](const Progress&) { return goes_on; }});
  const Example example(FftKind::real_forward, {{30, 40}, {0, 1}});
  EXPECT_THROW(static_cast<void>(example.holds(context())), Cancelled);
  goes_on = true;
  EXPECT_TRUE(example.holds(context()));
}

YOKE_ON_EVERY_DEVICE(FftOn);

TEST(FftPlacement, AutoLeavesHostArraysOnTheCpuAndFollowsDeviceArrays) {
  SimulatedBackend gpus;
  ContextState context({.device = "auto"}, gpus);
  const auto plan = transform(FftKind::forward, {{256}});
  Signal x(256, 1);
  plan->run(context, x.data(), x.data());
  EXPECT_EQ(context.last_device().id, "cpu");
  EXPECT_EQ(gpus.inventories(), 0);

  device::Device& gpu = context.use(SimulatedDevice::describe({}), "");
  const device::Buffer<std::complex<double>> on_gpu(gpu, 256);
  plan->run(context, on_gpu.data(), on_gpu.data(), Memory::device);
  EXPECT_EQ(context.last_device().reason, "the data is in its memory");
  EXPECT_THAT([&] { plan->run(context, on_gpu.data(), x.data(), Memory::device); },
              refuses("but another is not"));
}

TEST(FftPlacement, ANamedDeviceThatIsAbsentFails) {
  SimulatedBackend none(device::Inventory{.problem = "no driver"});
  ContextState context({.device = "cuda"}, none);
  Signal x(8);
  EXPECT_THAT([&] { transform(FftKind::forward, {{8}})->run(context, x.data(), x.data()); },
              ThrowsMessage<DeviceError>(HasSubstr("no driver")));
}

TEST(FftPlacement, ALargeWorkspaceIsGivenBack) {
  SimulatedBackend gpus(Simulation{.capacity_bytes = 1 << 20});
  ContextState context({.device = "cuda"}, gpus);
  EXPECT_TRUE(Example(FftKind::forward, {{256, 64}, {1}}).holds(context));
  EXPECT_EQ(gpus.device().used_bytes(), 0);
}

TEST(FftRepeats, AreCheckedAndRecordedAsFirstCallsAre) {
  using Complex = std::complex<double>;
  bool goes_on = true;
  Context context({.device = "cpu", .progress = [&](const Progress&) { return goes_on; }});
  const FftPlan forward(FftKind::forward, {{64}});
  const FftPlan inverse(FftKind::inverse, {{64}});
  std::vector<Complex> x(128);
  for (int round = 1; round <= 40; ++round) {
    if (round == 20) context.release_memory();
    std::ranges::fill(x, 0);
    x[16] = round;
    forward.execute(context, x.data(), &x[64]);
    EXPECT_NEAR(x[65].imag(), -round, 1e-13);
    inverse.execute(context, &x[64], &x[64]);
    EXPECT_NEAR(x[80].real(), round, 1e-13);
    // A new plan may come to lie where the last one did.
    FftPlan(round % 2 == 0 ? FftKind::forward : FftKind::inverse, {{4}})
        .execute(context, &x[16], x.data());
    EXPECT_EQ(x[3].real(), round % 2 == 0 ? round : round / 4.0);
  }
  const Step step = context.ledger().back();
  EXPECT_EQ(step.calls, 120);
  EXPECT_EQ(step.flops, 80 * 5 * 64 * 6 + 40 * 5 * 4 * 2);
  EXPECT_THROW(forward.execute(context, x.data(), &x[63]), InputError);
  goes_on = false;
  EXPECT_THROW(forward.execute(context, x.data(), &x[64]), Cancelled);
}

TEST(FftRepeats, FollowAClearedLedgerAndOtherWork) {
  SimulatedBackend gpus;
  ContextState context({.device = "auto"}, gpus);
  const auto short_one = transform(FftKind::forward, {{64}});
  const auto long_one = transform(FftKind::forward, {{16384}});
  Signal x(16384);
  const auto reason_of = [&](const auto& plan) {
    plan->run(context, x.data(), x.data());
    return context.last_device().reason;
  };
  const std::string short_reason = reason_of(short_one);
  const std::string long_reason = reason_of(long_one);
  ASSERT_NE(short_reason, long_reason);
  for (int round = 0; round < 3; ++round) {
    context.ledger().clear();
    EXPECT_EQ(reason_of(short_one), short_reason);
    EXPECT_EQ(reason_of(short_one), short_reason);
    context.use(context.host().info(), "other work");
    EXPECT_EQ(reason_of(short_one), short_reason);
    EXPECT_EQ(reason_of(long_one), long_reason);
    EXPECT_EQ(context.ledger().steps().back().calls, 4);
  }
}

}  // namespace
}  // namespace yoke::test

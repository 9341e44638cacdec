#include "device/placement.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "device/buffer.hpp"
#include "device/context_state.hpp"
#include "support/simulated_device.hpp"
#include "yoke/error.hpp"

namespace yoke::device {
namespace {

using test::SimulatedBackend;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Workload heavy{.flops = 1e15};

DeviceChoice choice(SimulatedBackend& gpus, const Workload& work, std::size_t memory_limit = 0) {
  ContextState context({.device = "auto", .threads = 1, .memory_limit = memory_limit}, gpus);
  context.place(work);
  return context.last_device();
}

TEST(Request, ReadsEveryForm) {
  EXPECT_EQ(Request::parse("CPU").backend, "cpu");
  EXPECT_FALSE(Request::parse("cuda").index);
  EXPECT_EQ(Request::parse("cuda:12").index, 12);
  for (const char* text : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cpu:0", "cuda:99999999999"}) {
    EXPECT_THROW(Request::parse(text), InputError) << text;
  }
}

TEST(Auto, TakesTheGpuForHeavyWork) {
  SimulatedBackend gpus;
  EXPECT_EQ(choice(gpus, heavy).id, "cuda:0");
}

TEST(Auto, DoesNotEvenLookForAGpuForAShortJob) {
  SimulatedBackend gpus;
  EXPECT_THAT(choice(gpus, {.flops = 1e6}).reason, HasSubstr("start a GPU"));
  EXPECT_EQ(gpus.inventories(), 0);
}

TEST(Auto, StopsChargingForStartUpOnceTheGpuIsWarm) {
  SimulatedBackend gpus;
  ContextState context({.device = "auto", .threads = 1}, gpus);
  EXPECT_TRUE(context.place({.flops = 1e8}).info().is_host());
  context.place(heavy);
  EXPECT_FALSE(context.place({.flops = 1e8}).info().is_host());
}

TEST(Auto, SaysWhyItStaysOnTheCpu) {
  SimulatedBackend weak(test::Simulation{.peak_flops = 1e9});
  EXPECT_THAT(choice(weak, heavy).reason, HasSubstr("weak in FP64"));
  SimulatedBackend gpus;
  const DeviceChoice limited = choice(gpus, {.flops = 1e15, .device_bytes = 2048}, 1024);
  EXPECT_EQ(limited.id, "cpu");
  EXPECT_THAT(limited.reason, HasSubstr("needs 2.00 KiB on a GPU, and cuda:0 offers 1.00 KiB"));
  SimulatedBackend none(Inventory{.problem = "the driver is on holiday", .hardware = {"a GPU"}});
  EXPECT_EQ(choice(none, heavy).reason, "the driver is on holiday");
}

TEST(Auto, JudgesAGpuByItsFreeMemory) {
  SimulatedBackend gpus(test::Simulation{.capacity_bytes = 48 << 20});
  ContextState context({.device = "auto", .threads = 1}, gpus);
  const Workload work{.flops = 1e15, .device_bytes = 40 << 20};
  {
    const Buffer<std::byte> taken(context.place(work), 16 << 20);
    EXPECT_TRUE(context.place(work).info().is_host());
    EXPECT_THAT(context.last_device().reason, HasSubstr("cuda:0 offers 32.0 MiB"));
  }
  EXPECT_FALSE(context.place(work).info().is_host());
}

TEST(Auto, TakesTheFastestUsableGpu) {
  const auto gpu = [](int index, double peak, const char* problem) {
    return DeviceInfo{.backend = "cuda", .index = index, .peak_flops = peak, .problem = problem};
  };
  const Inventory gpus{.devices = {gpu(0, 1e12, ""), gpu(1, 2e12, ""), gpu(2, 9e12, "broken")}};
  EXPECT_EQ(decide(heavy, {.backend = "cpu", .peak_flops = 1e11}, gpus, 1e9).gpu, 1);
}

TEST(NamedDevice, IsUsedOrTheCallFails) {
  SimulatedBackend gpus;
  EXPECT_EQ(ContextState({.device = "cuda"}, gpus).place({}).info().id(), "cuda:0");
  EXPECT_THAT([&] { ContextState({.device = "cuda:1"}, gpus).place({}); },
              ThrowsMessage<DeviceError>(HasSubstr("no cuda:1")));
  EXPECT_THROW(ContextState({.device = "opencl"}, gpus).place({}), DeviceError);
  SimulatedBackend none(Inventory{.problem = "no driver"});
  EXPECT_THAT([&] { ContextState({.device = "cuda"}, none).place(heavy); },
              ThrowsMessage<DeviceError>(HasSubstr("no driver")));
}

TEST(NamedGpu, StartsOnAnotherThreadAndIsThenTheOneThatWorks) {
  SimulatedBackend gpus;
  ContextState context({.device = "cuda"}, gpus);
  static constexpr auto thread_id = [] {
    return std::make_unique<std::thread::id>(std::this_thread::get_id());
  };
  context.start_named_gpu([](Device& gpu) { gpu.kernels<std::thread::id>(thread_id); });
  EXPECT_NE(context.place({}).kernels<std::thread::id>(thread_id), std::this_thread::get_id());
  EXPECT_EQ(gpus.inventories(), 1);
}

TEST(NamedGpu, ThatCannotStartIsReportedWhereItIsNeeded) {
  SimulatedBackend none(Inventory{.problem = "no driver"});
  ContextState context({.device = "cuda"}, none);
  context.start_named_gpu([](Device&) { FAIL(); });
  EXPECT_THAT([&] { context.place({}); }, ThrowsMessage<DeviceError>(HasSubstr("no driver")));
}

TEST(NamedGpu, IsNotStartedUnderAuto) {
  SimulatedBackend gpus;
  ContextState({.device = "auto"}, gpus).start_named_gpu([](Device&) { FAIL(); });
  EXPECT_EQ(gpus.inventories(), 0);
}

TEST(DeviceArrays, DecideTheDeviceOrAreRefused) {
  SimulatedBackend gpus;
  ContextState context({.device = "auto"}, gpus);
  const Buffer<double> array(context.place(heavy), 10);
  const double on_host = 0;
  EXPECT_EQ(context.place_with(array.data() + 9).info().id(), "cuda:0");
  EXPECT_THROW(context.place_with(&on_host), InputError);
  EXPECT_THROW(ContextState({.device = "cpu"}, gpus).place_with(array.data()), InputError);
  EXPECT_THROW(ContextState({.device = "cuda:1"}, gpus).place_with(array.data()), InputError);
}

}  // namespace
}  // namespace yoke::device

// Memory, queues and kernels written for both CUDA and OpenCL.

#include "device/program.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "device/buffer.hpp"
#include "device/context_state.hpp"
#include "yoke/error.hpp"

namespace yoke::device {
namespace {

using testing::ElementsAre;

class Programs : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const Inventory found = (GetParam() == "cuda" ? cuda_backend() : opencl_backend()).inventory();
    if (found.devices.empty()) GTEST_SKIP() << found.problem;
  }

  Device& device() { return context_.place({.runs_on_opencl = true}); }
  Queue& queue() { return device().queue(Priority::high); }

  std::vector<int> download(const int* array, Index count) {
    std::vector<int> values(count);
    queue().copy(Copy::array(array, values.data(), count));
    context_.finish(device(), queue(), {});
    return values;
  }

 private:
  ContextState context_{{.device = GetParam()}};
};

INSTANTIATE_TEST_SUITE_P(, Programs, testing::Values("opencl", "cuda"),
                         [](const auto& instance) { return instance.param; });

TEST_P(Programs, AKernelTakesConstantsNumbersAndPartsOfAllocations) {
  const Source source{"count",
                      "KERNEL(GROUP) count(GLOBAL int* to, long n) {"
                      "  if (global_item() < n) to[global_item()] = FIRST + global_item();"
                      "}",
                      {{"FIRST", 40}}};
  const Buffer<int> array(device(), 2048);
  queue().fill(array.data(), 0, 2048 * sizeof(int));
  runtime_for(device()).program(source).kernel("count")(queue(), {1}, array.data() + 1024,
                                                        Index{2});
  EXPECT_THAT(download(array.data() + 1023, 4), ElementsAre(0, 40, 41, 0));
}

TEST_P(Programs, ASourceThatDoesNotCompileGetsTheCompilersReport) {
  EXPECT_THAT(
      [&] { (void)runtime_for(device()).program({"bad", "KERNEL(1) f() { unheard_of; }"}); },
      testing::ThrowsMessage<DeviceError>(testing::HasSubstr("unheard_of")));
}

TEST_P(Programs, EventsOrderCopiesAcrossQueues) {
  constexpr Index count = 3'000'001;
  std::vector<int> sent(count);
  std::iota(sent.begin(), sent.end(), 0);
  const Buffer<int> first(device(), count);
  const Buffer<int> second(device(), count);
  Queue& low = device().queue(Priority::low);
  low.copy(Copy::array(sent.data(), first.data(), count));
  low.copy(Copy::array(first.data(), second.data(), count));
  queue().wait(*low.record());
  EXPECT_EQ(download(second.data(), count), sent);
}

TEST_P(Programs, AStridedCopyLeavesTheGapsAlone) {
  const std::array sent{1, 2, 9, 3, 4};
  const Buffer<int> array(device(), 8);
  queue().fill(array.data(), 0, 8 * sizeof(int));
  queue().copy(
      {sent.data(), array.data() + 1, 2 * sizeof(int), 2, 3 * sizeof(int), 4 * sizeof(int)});
  EXPECT_THAT(download(array.data(), 8), ElementsAre(0, 1, 2, 0, 0, 3, 4, 0));
}

}  // namespace
}  // namespace yoke::device

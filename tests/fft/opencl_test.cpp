// The OpenCL engine, on whichever device comes first.

#include <gmock/gmock.h>

#include "fft/example.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

class FftOnOpenCl : public testing::Test {
 protected:
  void SetUp() override {
    const std::string reason = device::opencl_backend().inventory().problem;
    if (!reason.empty()) GTEST_SKIP() << reason;
  }

  void expect_right(const Example& example, Arrangement arrangement = {}) {
    EXPECT_TRUE(example.holds(context, arrangement));
  }

  void expect_refusal(const Example& example, const char* message) {
    EXPECT_THAT([&] { return example.holds(context); },
                testing::ThrowsMessage<DeviceError>(testing::HasSubstr(message)));
  }

  ContextState context{{.device = "opencl"}};
};

TEST_F(FftOnOpenCl, TakesEachLengthThatFitsAGroup) {
  for (Index n = 1; n <= 2048; n *= 2) {
    const Index lines = 3 + 2048 / n;  // whole groups, and a part of one
    expect_right({FftKind::forward, {{lines, n}, {1}}, static_cast<FftNorm>(n % 3)});
    expect_right({FftKind::inverse, {{lines, n}, {1}}}, {.in_place = true});
  }
  const std::vector<Step>& steps = context.ledger().steps();
  const auto step = std::ranges::find(steps, "fft (Stockham)", &Step::name);
  ASSERT_NE(step, steps.end());
  EXPECT_EQ(step->device, "opencl:0");
}

TEST_F(FftOnOpenCl, TakesLongLinesInTwoOrThreePasses) {
  expect_right({FftKind::forward, {{3, 1 << 13}, {1}}});
  expect_right({FftKind::inverse, {{3, 1 << 13}, {1}}}, {.in_place = true});
  expect_right({FftKind::forward, {{1 << 19}, {0}}}, {.in_place = true});
}

TEST_F(FftOnOpenCl, TakesAnyAxes) {
  expect_right({FftKind::forward, {{512, 5}, {0}}});
  expect_right({FftKind::inverse, {{2, 4096, 3}, {1}}, FftNorm::ortho}, {.in_place = true});
  expect_right({FftKind::forward, {{8, 3, 64, 1, 16}, {0, 2, 3, 4}}});
}

TEST_F(FftOnOpenCl, TakesGapsAndAChangeOfOrder) {
  expect_right({FftKind::forward, {{3, 64}, {1}, {150, 2}, {70, 1}}});
  expect_right({FftKind::inverse, {{64, 16}, {0, 1}, {16, 1}, {1, 64}}});
}

TEST_F(FftOnOpenCl, TakesRealTransforms) {
  for (const FftKind kind : {FftKind::real_forward, FftKind::real_inverse}) {
    for (const Index n : {1, 2, 64, 8192}) expect_right({kind, {{3, n}, {1}}});
    expect_right({kind, {{16, 3, 64}, {2, 0}}, FftNorm::ortho});
    expect_right({kind, padded_layout(kind, {64, 16}, {0, 1})}, {.in_place = true});
  }
}

TEST_F(FftOnOpenCl, SaysWhatItLacks) {
  expect_refusal({FftKind::forward, {{4, 12}, {0, 1}}}, "length 12, which is not a power of two");
  expect_refusal({FftKind::dct2, {{8}, {0}}}, "no sine or cosine transform");
  expect_refusal({ConvolutionMode::circular, {{8}, {0}}, {3}, true}, "no convolution");
}

}  // namespace
}  // namespace yoke::test

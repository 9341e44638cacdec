// Our own kernel for the GPU, in each of its methods: on a real GPU, or emulated with the plans of
// small problems and of large ones.

#include <gmock/gmock.h>

#include "fft/emulated_kernels.hpp"
#include "fft/example.hpp"
#include "support/devices.hpp"

namespace yoke::test {
namespace {

constexpr std::array fourier_kinds{FftKind::forward, FftKind::inverse, FftKind::real_forward,
                                   FftKind::real_inverse};

class FftPasses : public OnDevice {
 protected:
  [[nodiscard]] static bool is_emulated() { return GetParam() == "simulated"; }

  /// Calls `test()` with each kind of plan that small problems can have here.
  template <class Test>
  void with_each_planner(Test test) {
    if (!is_emulated()) return test();
    emulate_fft_kernels(device());
    test();
    reset({});
    emulate_fft_kernels(device(), [](const fft::gpu::Pass&) {});
    test();
  }

  /// With a scale, which keeps the vendor's library out of it.
  void expect_kind(FftKind kind, const FftLayout& layout) {
    EXPECT_TRUE(Example(kind, layout, FftNorm::ortho).holds(context(), {.on_device = true}));
  }

  void expect_every_kind(const FftLayout& layout) {
    for (const FftKind kind : fourier_kinds) expect_kind(kind, layout);
  }

  void expect_fused(const FftLayout& layout, bool is_complex) {
    const Example example(ConvolutionMode::circular, layout, {2}, is_complex);
    for (const bool in_place : {false, true}) {
      context().ledger().clear();
      EXPECT_TRUE(example.holds(context(), {.in_place = in_place, .on_device = true}));
      EXPECT_THAT(context().ledger().steps(),
                  testing::Contains(testing::Field(&Step::name, "fft (fused convolution)")));
    }
  }
};

TEST_P(FftPasses, EveryShortLength) {
  with_each_planner([&] {
    for (Index n = 2; n <= 140; ++n) expect_every_kind({{3, n}, {1}});
  });
}

TEST_P(FftPasses, LinesSideBySide) {
  with_each_planner([&] {
    for (const Index n : {2, 7, 16, 53, 60, 97, 131, 134, 311, 512}) {
      for (const Index inners : {3, 21}) expect_every_kind({{2, n, inners}, {1}});
    }
  });
}

/// Primes, products of two large ones, a large one with a small or a smooth factor, and smooth
/// ones.
TEST_P(FftPasses, LongLinesTakeTwoOrThreePasses) {
  const std::vector<Index> lengths =
      is_emulated() ? std::vector<Index>{907, 3578, 3127, 3492, 1649, 1203, 4096, 2187}
                    : std::vector<Index>{16'411, 32'822, 17'947, 34'920, 15'009, 65'536, 59'049};
  with_each_planner([&] {
    for (const Index n : lengths) {
      expect_every_kind({{2, n}, {1}});
      expect_every_kind({{n, 3}, {0}});
    }
  });
}

TEST_P(FftPasses, WorkInPlace) {
  with_each_planner([&] {
    for (const Index n : {Index{262}, Index{263}, Index{is_emulated() ? 3492 : 34'920}}) {
      for (const FftKind kind : fourier_kinds) {
        const bool is_real = kind == FftKind::real_forward || kind == FftKind::real_inverse;
        const FftLayout layout =
            is_real ? padded_layout(kind, {2, 5, n}, {1, 2}) : FftLayout{{2, 5, n}, {1, 2}};
        EXPECT_TRUE(Example(kind, layout, FftNorm::ortho)
                        .holds(context(), {.in_place = true, .on_device = true}));
      }
    }
  });
}

TEST_P(FftPasses, ConvolutionIsFusedAtSmoothLengths) {
  with_each_planner([&] {
    for (const Index points : {2, 5, 16, 64, 90, 143, 256, 343, 768}) {
      expect_fused({{5, points}, {1}}, true);
      expect_fused({{points, 5}, {0}}, true);
      expect_fused({{5, 2 * points}, {1}}, false);
    }
    expect_fused({{2, 40'000}, {1}}, true);
  });
}

/// Between them, these have each form of a side and each phase.
class FftCompiledPasses : public FftPasses {
 protected:
  static FftLayout large(Index n) { return {{ceil_div(Index{1} << 21, n), n}, {1}}; }
};

TEST_P(FftCompiledPasses, BluesteinAndPairsOfBins) {
  expect_kind(FftKind::real_forward, large(166));
}

TEST_P(FftCompiledPasses, FourStepsOfAFoldedSpectrum) {
  expect_kind(FftKind::real_inverse, large(1 << 17));
}

TEST_P(FftCompiledPasses, ThreePassesOfAHalfSpectrum) {
  expect_kind(FftKind::real_inverse, large(32'749));
}

TEST_P(FftCompiledPasses, RaderAndMixedRadix) {
  expect_kind(FftKind::inverse, {{241, 8748}, {0, 1}});
}

TEST_P(FftCompiledPasses, RealConvolution) {
  expect_fused(large(1000), false);
}

INSTANTIATE_TEST_SUITE_P(, FftCompiledPasses, testing::Values("cuda"),
                         [](const auto& instance) { return instance.param; });
INSTANTIATE_TEST_SUITE_P(, FftPasses, testing::Values("simulated", "cuda"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace yoke::test

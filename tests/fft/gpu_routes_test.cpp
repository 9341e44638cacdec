// Each of the GPU's routes, on a real one or emulated.

#include <gmock/gmock.h>

#include "device/buffer.hpp"
#include "fft/emulated_kernels.hpp"
#include "fft/example.hpp"
#include "fft/gpu/maps.hpp"
#include "support/devices.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

class FftRoutes : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    emulate_if_simulated();
  }

  void emulate_if_simulated() {
    if (GetParam() == "simulated") emulate_fft_kernels(device());
  }

  void expect_route(const Example& example, const std::string& engine) {
    for (const bool in_place : {false, true}) {
      context().ledger().clear();
      EXPECT_TRUE(example.holds(context(), {.in_place = in_place, .on_device = true}));
      EXPECT_THAT(context().ledger().steps(),
                  testing::Contains(testing::Field(&Step::name, testing::HasSubstr(engine))));
    }
  }
};

TEST_P(FftRoutes, TheLedgerNamesTheAlgorithm) {
  expect_route({FftKind::inverse, {{3, 64}, {1}}}, "mixed radix");
  expect_route({FftKind::forward, {{97, 32}, {0}}}, "Rader");
  expect_route({FftKind::forward, {{2, 8209}, {1}, {8212, 1}, {8212, 1}}}, "Bluestein");
}

TEST_P(FftRoutes, OtherConvolutionsGoByTransforms) {
  for (const bool is_complex : {false, true}) {
    expect_route({ConvolutionMode::circular, {{3, 67}, {1}}, {5}, is_complex}, "fft");
    expect_route({ConvolutionMode::circular, {{12, 3, 10}, {0, 2}}, {3, 4}, is_complex}, "fft");
    EXPECT_TRUE(Example(ConvolutionMode::full, {{2, 100}, {1}}, {29}, is_complex).holds(context()));
  }
}

TEST_P(FftRoutes, EveryKindTakesAnyAxesAndStrides) {
  const std::vector<FftLayout> layouts{{{1}, {0}},
                                       {{3, 67}, {1}},
                                       {{6, 10}, {0, 1}},
                                       {{4, 5, 6}, {1}},
                                       {{5, 1, 9}, {2, 1, 0}},
                                       {{2, 3, 4, 5, 2}, {0, 1, 3, 4}},
                                       {{7, 8}, {0, 1}, {2, 17}, {31, 3}}};
  for (const FftKind kind :
       {FftKind::forward, FftKind::inverse, FftKind::real_forward, FftKind::real_inverse,
        FftKind::dct1, FftKind::dct2, FftKind::dct3, FftKind::dct4, FftKind::dst1, FftKind::dst2,
        FftKind::dst3, FftKind::dst4}) {
    for (const FftLayout& layout : layouts) {
      if (kind == FftKind::dct1 &&
          std::ranges::any_of(layout.axes, [&](int a) { return layout.shape[a] == 1; })) {
        EXPECT_THROW(FftPlan(kind, layout), InputError);
        continue;
      }
      for (const FftNorm norm : {FftNorm::backward, FftNorm::ortho}) {
        EXPECT_TRUE(Example(kind, layout, norm).holds(context(), {.on_device = true}));
      }
    }
  }
}

/// The examples' spectra are random, so they are not Hermitian.
TEST_P(FftRoutes, ARealInverseIgnoresWhatNoRealSignalHas) {
  const std::vector<FftLayout> layouts{
      {{3, 16}, {1}}, {{2, 5, 7}, {1, 2}}, {{2, 4, 5, 8}, {1, 2, 3}}};
  for (const FftLayout& layout : layouts)
    EXPECT_TRUE(Example(FftKind::real_inverse, layout).holds(context(), {.on_device = true}));
}

TEST(FftMaps, HalfSpectraAreMadeHermitian) {
  for (const Index n : {4, 5}) {
    std::vector<fft::gpu::Complex<double>> bins(6, {1, 2});
    fft::gpu::MakeHermitian<double>{bins.data(), n}(1);
    std::vector<double> parts(bins.size());
    std::ranges::transform(bins, parts.begin(), &fft::gpu::Complex<double>::im);
    EXPECT_THAT(parts, testing::ElementsAre(2, 2, 2, 0, 2, n == 4 ? 0 : 2));
  }
}

TEST_P(FftRoutes, TheLedgerNamesBothEnginesOfOneTransform) {
  expect_route({FftKind::dct2, {{8, 83}, {0, 1}}}, "cuFFT and Bluestein");
}

TEST_P(FftRoutes, BluesteinsTablesKeepTheMemoryLimit) {
  reset({.memory_limit = 1 << 20});
  emulate_if_simulated();
  const Example example(FftKind::forward, {{8209}, {0}});
  EXPECT_THAT([&] { return example.holds(context()); },
              testing::ThrowsMessage<MemoryError>(testing::HasSubstr("planning the FFT")));
}

TEST_P(FftRoutes, AnArrayNeedOnlyBeAlignedAsItsNumbersAre) {
  constexpr Index n = 64;
  std::vector<double> x(2 * n);
  x[2] = 1;  // an impulse at 1, as signal and as filter
  const device::Buffer<double> memory(device(), 4 * n + 1);
  auto* const signal = reinterpret_cast<std::complex<double>*>(memory.data() + 1);
  const auto run = [&](const auto& work) {
    for (const Index offset : {Index{1}, 2 * n + 1})
      queue().copy(device::Copy::array(x.data(), memory.data() + offset, 2 * n));
    Context own = context().handle();
    work(own);
    std::vector<double> result(2 * n);
    queue().copy(device::Copy::array(memory.data() + 1, result.data(), 2 * n));
    context().finish(device(), queue(), {});
    return result;
  };
  const std::vector<double> spectrum = run([&](Context& own) {
    FftPlan(FftKind::forward, {{n}}).execute(own, signal, signal, Memory::device);
  });
  EXPECT_NEAR(spectrum[2 * (n / 4) + 1], -1, 1e-15);
  const std::vector<double> shifted = run([&](Context& own) {
    ConvolutionPlan(ConvolutionMode::circular, {{n}}, {n})
        .execute(own, signal, signal + n, signal, Memory::device);
  });
  for (Index k = 0; k < 2 * n; ++k) EXPECT_NEAR(shifted[k], k == 4 ? 1 : 0, 1e-15);
  for (const Step& step : context().ledger().steps())
    EXPECT_THAT(step.name, testing::Not(testing::HasSubstr("fused")));
}

INSTANTIATE_TEST_SUITE_P(, FftRoutes, testing::Values("simulated", "cuda"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace yoke::test

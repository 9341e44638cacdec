// Each of the GPU's routes, on a real one or emulated.

#include <gmock/gmock.h>

#include "device/buffer.hpp"
#include "fft/emulated_kernels.hpp"
#include "fft/example.hpp"
#include "fft/plan_cache.hpp"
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
    if (GetParam() != "simulated") return;
    device::Device& gpu = device();
    gpu.cache<fft::PlanCache>([&] {
      return std::make_unique<fft::PlanCache>(
          gpu, fft::gpu::make_engine(gpu, make_emulated_kernels(gpu)));
    });
  }

  /// The lengths that have a kernel here.
  static std::vector<Index> sizes() {
    std::vector<Index> points;
    std::apply([&](auto... size) { points = {size.points...}; }, fft::gpu::Sizes());
    std::erase_if(points, [](Index n) { return GetParam() == "simulated" && n > 384; });
    return points;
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

Index prime_at_most(Index n) {
  for (Index factor = 2; factor * factor <= n; ++factor) {
    if (n % factor == 0) return prime_at_most(n - 1);
  }
  return n;
}

TEST_P(FftRoutes, APrimeFillsEachKernel) {
  for (const Index points : sizes()) {
    const Index n = prime_at_most(std::max<Index>(points / 2 + 1, 67));
    const FftKind kind = points % 3 == 0 ? FftKind::inverse : FftKind::forward;
    expect_route({kind, {{points <= 1024 ? 19 : 2, n}, {1}}, FftNorm::ortho}, "Bluestein");
  }
}

TEST_P(FftRoutes, LongPrimesTakeOneOrTwoStagesInMemory) {
  for (const Index n : GetParam() == "cuda" ? std::vector<Index>{8209, 65537, 131'101, 524'309}
                                            : std::vector<Index>{769, 3067, 8209, 24'571}) {
    expect_route({FftKind::forward, {{2, n}, {1}, {n + 3, 1}, {n + 3, 1}}}, "Bluestein");
  }
}

TEST_P(FftRoutes, ConvolutionIsFusedAtEachKernelsLength) {
  for (const Index points : sizes()) {
    expect_route({ConvolutionMode::circular, {{5, points}, {1}}, {9}, true}, "fused");
    expect_route({ConvolutionMode::circular, {{5, 2 * points}, {1}}, {9}, false}, "fused");
  }
  expect_route({ConvolutionMode::circular, {{2, 16'384}, {1}}, {9}, true}, "fused");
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
  std::vector<FftLayout> layouts{{{3, 16}, {1}}, {{2, 5, 7}, {1, 2}}, {{2, 4, 5, 8}, {1, 2, 3}}};
  if (GetParam() == "cuda") {  // cuFFT changes its method with the size
    for (Index n = 32; n <= 1 << 18; n *= 2) layouts.push_back({{2, n}, {1}});
    layouts.push_back({{64, 2048}, {0, 1}});
    layouts.push_back({{32, 32, 128}, {0, 1, 2}});
  }
  for (const FftLayout& layout : layouts)
    EXPECT_TRUE(Example(FftKind::real_inverse, layout).holds(context(), {.on_device = true}));
}

TEST(FftMaps, HalfSpectraAreMadeHermitian) {
  std::vector<fft::gpu::Complex<double>> bins(9);  // of a signal of 3 x 4
  for (int k = 0; k < 9; ++k) bins[k] = {1.0 * k, 1.0 + k * k};
  const fft::gpu::MakeHermitian<double> map{bins.data(), 1, 3, 4};
  for (Index item = 0; item < 3 * map.planes(); ++item) map(item);
  std::vector<double> parts;
  for (const auto& bin : bins) parts.insert(parts.end(), {bin.re, bin.im});
  EXPECT_THAT(parts, testing::ElementsAre(0, 0, 1, 2, 2, 0,               //
                                          4.5, -13.5, 4, 17, 6.5, -19.5,  //
                                          4.5, 13.5, 7, 50, 6.5, 19.5));
}

TEST_P(FftRoutes, TheLedgerNamesBothEnginesOfOneTransform) {
  expect_route({FftKind::dct2, {{8, 67}, {0, 1}}}, "cuFFT and Bluestein");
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

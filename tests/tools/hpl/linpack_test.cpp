#include "hpl/linpack.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <limits>

#include "core/units.hpp"
#include "hpl/generator.hpp"
#include "hpl/sequence.hpp"
#include "hpl/verify.hpp"
#include "support/devices.hpp"
#include "support/matrices.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Of the systems that netlib HPL 2.3 generates; x was refined in extended precision.
struct Known {
  Index n;
  std::uint64_t xor_of_bits;
  double a_norm, a_one_norm, b_norm, x_norm, x_one_norm, x_first;
};

constexpr std::array<Known, 3> known_answers{
    {{4, 0x80cd56946aba6a9b, 1.24394138965951, 1.28833044356919, 0.4753296170688478,
      0.701294897442995, 1.95194923565316, 0.604987936299915},
     {100, 0x81e39ae44fc789c5, 28.5707779464164, 27.7837035561847, 0.4939698941111188,
      2.77542059166671, 77.9512309910895, -0.0695090790395457},
     {1000, 0x01d08f22e88fe74f, 262.773467636737, 263.865286697602, 0.49977571900750828,
      11.351297361023, 2619.6252509498, -2.930394930388}}};

Verification check_of(const RunResult& result) {
  EXPECT_TRUE(result.verification);
  return result.verification.value_or(Verification{});
}

TEST(Sequence, JumpsToKnownStatesPast32Bits) {
  EXPECT_EQ(Jump::by(1)(100), 9224323878554545557U);
  EXPECT_EQ(Jump::by(1'000'000)(100), 17687559546042070308U);
  EXPECT_EQ(state_at(65'536, 0, 65'536), 198862418575994261U);
  EXPECT_EQ(state_at(100'000, 99'999, 99'999), 13692760365830933604U);
  EXPECT_EQ(value_of(9224323878554545557U), -5.159944193766641e-05);
  EXPECT_EQ(value_of(13692760365830933604U), -0.24228602679786548);
}

class LinpackRuns : public test::OnDevice {};
YOKE_ON_EVERY_DEVICE(LinpackRuns);

TEST_P(LinpackRuns, GenerateNetlibsMatrixBitForBit) {
  for (const Known& known : known_answers) {
    const test::DeviceMatrix system(context(),
                                    test::HostMatrix(known.n, known.n + 1, Layout::row_major));
    generate(device(), queue(), {.n = known.n}, system.ref());
    const test::HostMatrix found = system.download();
    std::uint64_t bits = 0;
    for (Index i = 0; i < found.rows(); ++i) {
      for (Index j = 0; j < found.cols(); ++j) bits ^= std::bit_cast<std::uint64_t>(found(i, j));
    }
    EXPECT_EQ(bits, known.xor_of_bits) << known.n;
    EXPECT_EQ(found(1, 0), 0.38413122531282284);
  }
}

TEST_P(LinpackRuns, GiveTheKnownAnswers) {
  Linpack linpack(context(), device());
  for (const Known& known : known_answers) {
    // No residual passes this threshold, and a failure brings all the norms.
    const RunResult result = linpack.run({.n = known.n, .nb = 64, .threshold = 1e-30});
    const Verification found = check_of(result);
    EXPECT_FALSE(found.passed);
    EXPECT_LT(found.scaled_residual, known.n >= 1000 ? 0.05 : 1);
    EXPECT_NEAR(result.x_norm / known.x_norm, 1, 1e-9);
    EXPECT_NEAR(linpack.solution().front() / known.x_first, 1, 1e-9);
    EXPECT_NEAR(found.x_one_norm / known.x_one_norm, 1, 1e-9);
    EXPECT_NEAR(found.a_norm / known.a_norm, 1, 1e-13);
    EXPECT_NEAR(found.a_one_norm / known.a_one_norm, 1, 1e-13);
    EXPECT_EQ(found.b_norm, known.b_norm);
  }
}

TEST_P(LinpackRuns, PassAtAwkwardSizes) {
  Linpack linpack(context(), device());
  for (const Index n : {0, 1, 2, 29, 128, 129, 257}) {
    for (const Index nb : {1, 5, 128, 2'000'000'000}) {
      EXPECT_TRUE(check_of(linpack.run({.n = n, .nb = nb, .threshold = 2})).passed)
          << "N " << n << ", NB " << nb;
    }
  }
}

TEST_P(LinpackRuns, FailWhenOneEntryIsCorruptedMidway) {
  Linpack linpack(context(), device());
  for (const Index n : {1, 700}) {
    const Verification found = check_of(linpack.run({.n = n, .nb = 64, .inject_fault = true}));
    EXPECT_FALSE(found.passed);
    EXPECT_FALSE(found.scaled_residual < 1e6);  // it may be NaN
  }
}

TEST_P(LinpackRuns, FillTheDevicesMemoryAndNoMore) {
  reset({.memory_limit = 3'000'000});
  Linpack linpack(context(), device());
  const Index largest = largest_order(device().info(), 32, {.device = 3e6});
  const RunResult result = linpack.run({.n = largest, .nb = 32});
  EXPECT_TRUE(check_of(result).passed);
  EXPECT_EQ(result.overflow_bytes, 0);
  EXPECT_LE(linpack.largest_case(32).n, largest);
  EXPECT_GT(linpack.largest_case(32).n, largest - 32);
}

TEST_P(LinpackRuns, NameTheLargestOrderThatFits) {
  reset({.memory_limit = 500'000});
  Linpack linpack(context(), device());
  const Index largest = largest_order(device().info(), 16, linpack.room({}));
  EXPECT_TRUE(check_of(linpack.run({.n = largest, .nb = 16})).passed);
  EXPECT_THAT([&] { linpack.run({.n = largest + 1, .nb = 16}); },
              ThrowsMessage<MemoryError>(HasSubstr("fits is " + std::to_string(largest))));
}

TEST_P(LinpackRuns, BeyondTheLimitAndWithTheCpuGiveThePublishedAnswerAndCatchAFault) {
  if (GetParam() == "cpu") GTEST_SKIP() << "this is for GPUs";
  reset({.memory_limit = 5'000'000});
  Linpack linpack(context(), device(), {}, {}, {.update = 0.7});
  Case problem{.n = 1000, .nb = linpack.best_block_size(1000)};
  const RunResult result = linpack.run(problem);
  EXPECT_NEAR(result.x_norm, 11.351297361023, 1e-8);
  EXPECT_GT(result.overflow_bytes, 3e6);
  EXPECT_NEAR(result.cpu_share, 0.3, 1e-9);
  problem.inject_fault = true;
  EXPECT_FALSE(check_of(linpack.run(problem)).passed);
}

TEST(MemoryPlan, EmulatesInSmallerPiecesBeforeItLeavesColumnsOnTheHost) {
  const device::DeviceInfo gpu{.backend = "cuda"};
  const Shape shape{92'160, 8192, {}, {.moduli = 14}};
  EXPECT_EQ(tuning_within(gpu, shape, 100e9).widest_panel, 8192);
  const lu::Tuning narrower = tuning_within(gpu, shape, 80e9);
  EXPECT_EQ(narrower.widest_panel, 4096);
  EXPECT_EQ(narrower.host_column_count, 0);
  const lu::Tuning beyond = tuning_within(gpu, {30'000, 2048, {}, shape.mode}, 4e9);
  EXPECT_GT(beyond.host_column_count, 0);
  EXPECT_GE(beyond.widest_panel, 512);
}

TEST(BestGrid, IsAboutSquareButOneRowOnFewGpus) {
  const auto shape = [](const char* backend, int ranks) {
    const comm::GridShape grid = best_grid({.backend = backend}, ranks);
    return std::pair(grid.p, grid.q);
  };
  EXPECT_EQ(shape("cpu", 24), std::pair(4, 6));
  EXPECT_EQ(shape("cpu", 7), std::pair(1, 7));
  EXPECT_EQ(shape("cuda", 8), std::pair(1, 8));
  EXPECT_EQ(shape("cuda", 11), std::pair(11, 1));
  EXPECT_EQ(shape("cuda", 512), std::pair(32, 16));
}

double bytes_on(const device::DeviceInfo& device, const Shape& shape, double limit) {
  return memory_needed(device, shape, tuning_within(device, shape, limit)).device;
}

TEST(Memory, ARunTakesExactlyItsEstimateAndARefusedOneNothing) {
  for (const double capacity : {20e6, 4e6}) {
    test::SimulatedBackend gpu(test::Simulation{.capacity_bytes = capacity});
    ContextState context({.device = "cuda"}, gpu);
    Linpack linpack(context, context.place({}));
    EXPECT_THROW(linpack.run({.n = 50'000, .nb = 256}), MemoryError);
    EXPECT_EQ(gpu.device().allocations(), 0);
    EXPECT_EQ(linpack.run({.n = 777, .nb = 100}).overflow_bytes > 0, capacity < 5e6);
    EXPECT_GE(gpu.device().peak_bytes(), bytes_on(gpu.device().info(), {777, 100}, capacity));
    if (capacity > 5e6) {  // otherwise the warm-up may take more
      EXPECT_EQ(gpu.device().peak_bytes(), bytes_on(gpu.device().info(), {777, 100}, capacity));
    }
  }
}

TEST(Memory, AMatrixThatTheHostCannotHoldEitherIsRefused) {
  test::SimulatedBackend gpu(test::Simulation{.capacity_bytes = 80e9});
  ContextState context({.device = "cuda"}, gpu);
  EXPECT_THAT([&] { Linpack(context, context.place({})).run({.n = 3'000'000, .nb = 256}); },
              ThrowsMessage<MemoryError>(HasSubstr("on the host besides what cuda:0 holds")));
}

TEST(Memory, StaysWithinSixPercentAndAGibibyteOfTheMatrix) {
  for (const char* backend : {"cpu", "cuda"}) {
    for (Index n = 1000; n < 400'000; n += n / 20) {
      EXPECT_LT(bytes_on({.backend = backend, .units = 16}, {n, n}, 1e18),
                real_product(1.06 * 8, n, n) + 0.5 * gibibyte)
          << backend << ", N " << n;
    }
  }
}

TEST(Verify, NeverPassesANanOrAnInfinity) {
  ContextState context({.device = "cpu"});
  for (const double bad :
       {std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity()}) {
    const std::vector<double> x{0.604987936299915, bad, -0.701294897442995, -0.16560695869075};
    EXPECT_FALSE(verify(context, x, 1e300).passed);
  }
}

}  // namespace
}  // namespace yoke::hpl

// The transposition on a GPU, real or simulated: of its own arrays, and of the host's.

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <complex>
#include <numeric>

#include "entries.hpp"
#include "sparse/transpose/placement.hpp"
#include "support/devices.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::int64_t several_tiles = 70'001;  // several tiles and groups, and a part of one

class TransposeOnGpu : public OnDevice {
 protected:
  Route route(Memory memory, unsigned wide = 0, bool planned = false) {
    return {.wide = wide, .planned = planned, .context = &context(), .memory = memory};
  }

  std::array<Route, 3> routes() {
    return {route(Memory::device), route(Memory::device, 0b0110, true),
            route(Memory::host, 0b1001)};
  }

  void expect_matrix(const Entries& unsorted) {
    const Entries a = stably_sorted(unsorted, {0});
    const Entries expected = expected_transpose(a, {1, 0});
    for (const Route& way : routes()) {
      EXPECT_TRUE(by_transpose_matrix(a, way) == expected)
          << testing::PrintToString(a.shape) << way.wide;
    }
  }

  void expect_tensor(const Entries& a, const std::vector<int>& modes) {
    const Entries expected = expected_transpose(a, modes);
    for (const Route& way : routes()) {
      EXPECT_TRUE(by_transpose_tensor(a, modes, way) == expected)
          << testing::PrintToString(modes) << way.wide;
    }
  }

  double seconds_of(const std::string& name, const std::string& where) {
    for (const Step& step : context().ledger().steps()) {
      if (step.name == name && step.device == where) return step.seconds;
    }
    return -1;
  }
};

TEST_P(TransposeOnGpu, TakesMatricesWithoutEntries) {
  for (const Indices& shape : {Indices{0, 0}, {0, 3}, {3, 0}, {4, 5000}})
    expect_matrix(random_entries(shape, 0, 8));
  expect_tensor(random_entries({3, 0, 4}, 0, 8), {2, 0, 1});
}

TEST_P(TransposeOnGpu, TakesMatricesOfOneToThreeDigits) {
  for (const std::int64_t length : {1, 2, 512, 513, 100'003, 5'000'000}) {
    expect_matrix(random_entries({700, length}, several_tiles, 8));
  }
  // A line and the digits that are left no longer fit 32 bits.
  expect_matrix(random_entries({3'000'000, 4'000'000}, several_tiles, 8));
  expect_matrix(random_entries({200'000, 4'200'000}, several_tiles, 4, 4));
  EXPECT_EQ(context().last_device().id, "cuda:0");
  EXPECT_GE(seconds_of("transpose", "cuda:0"), 0);
  EXPECT_LT(seconds_of("transpose", "cpu"), 0);
}

TEST_P(TransposeOnGpu, TakesABandAndOneWithAStrayEntry) {
  for (const std::int64_t rows : {600'000, 4'300'000}) {
    Entries band = stably_sorted(random_entries({rows, 9000}, several_tiles, 8), {0});
    band.shape[1] = 609'000;
    for (std::int64_t k = 0; k < band.count(); ++k)
      band.coordinates[1][k] += band.coordinates[0][k] * 600'000 / rows;
    expect_matrix(band);
    band.coordinates[1][band.count() - 9] = 5;
    if (rows == 600'000) expect_matrix(band);
  }
}

TEST_P(TransposeOnGpu, TakesSizesAroundATile) {
  for (const std::int64_t entries : {1, 31, 513, 4096, 8191, 8192, 8193, 16'384}) {
    expect_matrix(random_entries({40, 3000}, entries, 4));
  }
}

TEST_P(TransposeOnGpu, TakesValuesOfEverySize) {
  for (const std::size_t bytes : {0, 1, 2, 4, 8, 16}) {
    expect_matrix(random_entries({500, 10'003}, 9000, bytes));
    expect_tensor(random_entries({30, 100, 70'000}, 9000, bytes), {2, 0, 1});
  }
}

TEST_P(TransposeOnGpu, TakesAllEntriesInOneRowOrColumn) {
  for (const int mode : {0, 1}) {
    Entries line = random_entries({several_tiles, several_tiles}, several_tiles, 8);
    line.coordinates[mode].assign(several_tiles, 777);
    expect_matrix(line);
  }
}

TEST_P(TransposeOnGpu, TakesGroupsOfManyTiles) {
  if (GetParam() != "cuda") GTEST_SKIP() << "only a real GPU has tiles";
  const Entries a = random_entries({1, 1 << 20}, 36'000'000, 4, 8);
  EXPECT_TRUE(by_transpose_matrix(a, route(Memory::device)) ==
              by_transpose_matrix(a, {.threads = 4}));
}

TEST_P(TransposeOnGpu, TakesEveryPermutationInEveryOrder) {
  const Entries shuffled = random_entries({13, 700, 2000}, several_tiles / 2, 8, 3);
  std::vector<int> modes{0, 1, 2};
  do {
    for (const std::vector<int>& order : {std::vector{0, 1, 2}, {2, 0}, {}}) {
      expect_tensor(stably_sorted(shuffled, order), modes);
    }
  } while (std::ranges::next_permutation(modes).found);
}

TEST_P(TransposeOnGpu, TakesLongKeysAndHighOrders) {
  expect_tensor(random_entries({trillion, trillion}, 9000, 16, 8), {1, 0});
  expect_tensor(
      stably_sorted(random_entries({4, trillion, 5, 1LL << 62}, 9000, 4, 40), {0, 1, 2, 3}),
      {0, 3, 2, 1});
  for (const auto& [order, length] :
       {std::pair{1, 1000LL}, {16, 2LL}, {64, 3LL}, {64, 1LL << 33}}) {
    std::vector<int> modes(order);
    std::iota(modes.begin(), modes.end(), 0);
    const Entries a = stably_sorted(random_entries(Indices(order, length), 300, 16, 20), modes);
    std::ranges::rotate(modes, modes.end() - 1);
    expect_tensor(a, modes);
  }
}

TEST_P(TransposeOnGpu, TakesTrees) {
  for (const std::int64_t entries : {0, 1, 20'000}) {
    for (const std::vector<int>& modes : {std::vector{0}, {1, 0}, {2, 0, 3, 1}}) {
      Indices shape{9, 300, trillion, 40};
      shape.resize(modes.size());
      const Entries a = stably_sorted(random_entries(shape, entries, 8, 30), {0});
      for (const Route& way : routes()) {
        EXPECT_TRUE(by_transpose_fibers(a, modes, way) == tree_of(expected_transpose(a, modes)));
      }
    }
  }
}

TEST_P(TransposeOnGpu, ConjugatesOnEveryRoute) {
  const Entries a = stably_sorted(random_entries({50, 5000}, 9000, 16), {0});
  Entries expected = expected_transpose(a, {1, 0});
  for (std::size_t k = 15; k < expected.values.size(); k += 16) expected.values[k] ^= 0x80;
  for (const std::optional<double> share : {std::optional<double>(), {0.5}}) {
    reset({.gpu_share = share});
    for (const Memory memory : {Memory::host, Memory::device}) {
      for (const bool planned : {false, true}) {
        Route way = route(memory, 0, planned);
        way.conjugate = true;
        EXPECT_TRUE(by_transpose_matrix(a, way) == expected);
        EXPECT_TRUE(by_transpose_tensor(a, {1, 0}, way) == expected);
      }
    }
  }
}

TEST_P(TransposeOnGpu, NamesAFaultAndWritesNothing) {
  for (const Route& way : routes()) {
    for (const std::int64_t bad : {-1, 5000}) {
      Entries a = stably_sorted(random_entries({50, 5000}, 20'000, 8), {0});
      a.coordinates[1][12'345] = bad;
      const auto names_it =
          ThrowsMessage<InputError>(HasSubstr("entry 12345 has " + std::to_string(bad)));
      EXPECT_THAT([&] { by_transpose_matrix(a, way); }, names_it);
      EXPECT_THAT([&] { by_transpose_tensor(a, {1, 0}, way); }, names_it);
      EXPECT_THAT([&] { by_transpose_fibers(a, {1, 0}, way); }, names_it);
    }
  }
}

TEST_P(TransposeOnGpu, RefusesBadStarts) {
  for (const Indices& starts : {Indices{0, 9, 3}, {1, 2, 3}, {0, -1, 3}, {0, 2, 0}, {0, 2, -5}}) {
    ArrayStore store(route(Memory::device));
    Indices new_starts(4, -1);
    Indices new_indices(3, -1);
    const Indices indices{1, 2, 0};
    const CompressedPattern pattern{2, 3, store.input(starts, 9), store.input(indices, 3),
                                    Memory::device};
    const CompressedOutput output{store.output(new_starts, 3), store.output(new_indices, 3)};
    EXPECT_THAT([&] { store.call([&](Context& own) { transpose_matrix(own, pattern, output); }); },
                ThrowsMessage<InputError>(HasSubstr("starts")));
  }
}

TEST_P(TransposeOnGpu, ChecksAStatedNumberOfEntries) {
  for (const Memory memory : {Memory::host, Memory::device}) {
    ArrayStore store(route(memory));
    Indices new_starts(4, -1);
    Indices new_indices(4, -1);
    CompressedPattern pattern{2, 3, store.input({0, 2, 3}, 9), store.input({1, 2, 0, 0}, 3),
                              memory};
    const CompressedOutput output{store.output(new_starts, 3), store.output(new_indices, 3)};
    const auto call = [&] {
      store.call([&](Context& own) { transpose_matrix(own, pattern, output); });
    };
    for (const std::int64_t wrong : {0, 2, 4}) {
      pattern.entries = wrong;
      EXPECT_THAT(call, ThrowsMessage<InputError>(HasSubstr("said to be")));
    }
    pattern.entries = 3;
    call();
    EXPECT_THAT(new_indices, testing::ElementsAre(1, 0, 0, -1));
  }
}

TEST_P(TransposeOnGpu, RefusesAHostArrayAmongTheGpus) {
  ArrayStore store(route(Memory::device));
  const Indices starts{0, 1};
  const Indices indices{0};
  Indices new_starts(2, -1);
  Indices new_indices(1, -1);
  const CompressedPattern pattern{1, 1, store.input(starts, 1), indices.data(), Memory::device};
  const CompressedOutput output{store.output(new_starts, 1), store.output(new_indices, 1)};
  EXPECT_THAT([&] { store.call([&](Context& own) { transpose_matrix(own, pattern, output); }); },
              ThrowsMessage<InputError>(HasSubstr("another is not")));
}

TEST_P(TransposeOnGpu, StreamsWhatDoesNotFitEvenIfOneSliceHasItAll) {
  constexpr std::size_t limit = 600'000;
  reset({.memory_limit = limit});
  for (const int skew : {1, 200}) {
    const Entries a = stably_sorted(random_entries({900, 3000}, several_tiles, 8, skew), {0});
    EXPECT_TRUE(by_transpose_matrix(a, route(Memory::host)) == expected_transpose(a, {1, 0}));
    EXPECT_LE(device().workspace_bytes(), limit);
  }
  EXPECT_LT(seconds_of("transpose", "cpu"), 0);

  const Entries a = random_entries({900, 3000}, several_tiles, 8);
  EXPECT_THROW(by_transpose_tensor(a, {1, 0}, route(Memory::device)), MemoryError);
  reset({.memory_limit = 100});
  EXPECT_THROW(by_transpose_tensor(a, {1, 0}, route(Memory::host)), MemoryError);
}

TEST_P(TransposeOnGpu, GivesEachSideItsShare) {
  const Entries a = random_entries({20, 900, trillion}, several_tiles, 8, 3);
  for (const double share : {0.25, 0.5}) {
    reset({.gpu_share = share});
    EXPECT_TRUE(by_transpose_tensor(a, {1, 2, 0}, route(Memory::host)) ==
                expected_transpose(a, {1, 2, 0}));
    std::map<std::string, double> bytes;
    for (const Step& step : context().ledger().steps()) {
      if (step.name == "transpose") bytes[step.device] = step.bytes;
    }
    EXPECT_NEAR(bytes["cuda:0"] / (bytes["cuda:0"] + bytes["cpu"]), share, 0.03);
  }
  for (const std::int64_t entries : {0, 1, 2, 5}) expect_matrix(random_entries({3, 4}, entries, 8));
}

TEST_P(TransposeOnGpu, StopsWhenAsked) {
  const Entries a = random_entries({900, 3000}, several_tiles, 8);
  for (const std::optional<double> share : {std::optional<double>(), {0.5}}) {
    bool go_on = false;
    reset({.progress = [&](const Progress&) { return go_on; }, .gpu_share = share});
    EXPECT_THROW(by_transpose_tensor(a, {1, 0}, route(Memory::host)), Cancelled);
    go_on = true;
    EXPECT_TRUE(by_transpose_tensor(a, {1, 0}, route(Memory::host)) ==
                expected_transpose(a, {1, 0}));
  }
}

INSTANTIATE_TEST_SUITE_P(, TransposeOnGpu, testing::Values("simulated", "cuda"),
                         [](const auto& instance) { return instance.param; });

class TransposePlacement : public testing::Test {
 protected:
  double gpu_share(const transpose::Load& load) {
    return transpose::place(context, load).gpu_share;
  }

  SimulatedBackend gpus{{.capacity_bytes = 1e11}};
  ContextState context{{.device = "auto", .threads = 16}, gpus};
  transpose::Load large{transpose::Route::tensor, 2e10};
};

TEST_F(TransposePlacement, LeavesTheGpuAloneForShortWork) {
  EXPECT_EQ(gpu_share({transpose::Route::tensor, 1e7}), 0);
  EXPECT_EQ(gpus.inventories(), 0);
  EXPECT_THAT(context.last_device().reason, HasSubstr("to start a GPU"));
}

TEST_F(TransposePlacement, FollowsTheRatesThatItMeasuresTwice) {
  transpose::Rates& rates = transpose::Rates::of(context);
  EXPECT_EQ(gpu_share(large), 1);
  for (const bool uses_gpu : {true, false}) {  // a CPU far faster than the bus
    rates.observe_cpu(large, 16, 0.01);
    EXPECT_EQ(gpu_share(large) > 0, uses_gpu);
  }
  for (int run = 0; run < 2; ++run) {  // a slow bus, which is still quicker than the other threads
    rates.observe_cpu(large, 16, 9);
    rates.observe_gpu(large, 10);
    rates.observe_shared(large, 0.5, {.upload = 3, .gpu = 2, .cpu = 6});
  }
  EXPECT_NEAR(gpu_share(large), 0.75, 0.01);
}

TEST_F(TransposePlacement, HasTheCpuPackCoordinatesUnlessThatProvesSlower) {
  EXPECT_FALSE(transpose::place(context, large).packs);
  large.packed_bytes = large.bytes / 2;
  for (const bool packs : {true, true, false}) {
    EXPECT_EQ(transpose::place(context, large).packs, packs);
    transpose::Rates::of(context).observe_packed(large, 10);
  }
}

TEST(TransposeShare, MustBeAFractionOfAGpuThatIsThere) {
  EXPECT_THROW(Context({.gpu_share = 1.5}), InputError);
  EXPECT_THROW(Context({.device = "cpu", .gpu_share = 0.5}), InputError);
  SimulatedBackend none(device::Inventory{});
  ContextState context({.device = "auto", .gpu_share = 0.5}, none);
  EXPECT_THROW(transpose::place(context, {}), DeviceError);
}

}  // namespace
}  // namespace yoke::test

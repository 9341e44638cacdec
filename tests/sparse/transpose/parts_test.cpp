// Host arrays in parts: shared between the CPU and a GPU, or too large for the GPU.

#include <gmock/gmock.h>

#include "core/random.hpp"
#include "entries.hpp"
#include "sparse/transpose/masks.hpp"
#include "sparse/transpose/sample.hpp"
#include "support/devices.hpp"
#include "support/instruction_sets.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

class TransposeInParts : public OnDevice {
 protected:
  Route on_host(unsigned wide = 0) { return {.wide = wide, .context = &context()}; }

  /// Calls `test()` for a share, for a share in several parts, and for several parts alone.
  template <class Test>
  void in_each_way(std::size_t limit, Test test) {
    for (ContextOptions options : {ContextOptions{.gpu_share = 0.7},
                                   {.memory_limit = limit, .gpu_share = 0.8},
                                   {.memory_limit = limit}}) {
      options.threads = 3;
      reset(options);
      test();
    }
  }

  void expect_matrix(const Entries& unsorted, unsigned wide = 0) {
    const Entries a = stably_sorted(unsorted, {0});
    EXPECT_TRUE(by_transpose_matrix(a, on_host(wide)) == expected_transpose(a, {1, 0}))
        << testing::PrintToString(a.shape);
  }

  void expect_tensor(const Entries& a, const std::vector<int>& modes, unsigned wide = 0) {
    EXPECT_TRUE(by_transpose_tensor(a, modes, on_host(wide)) == expected_transpose(a, modes))
        << testing::PrintToString(a.shape);
  }
};

TEST_P(TransposeInParts, TakeEverySizeOfValuesAndIndices) {
  in_each_way(600'000, [&] {
    unsigned wide = 0;
    for (const std::size_t bytes : {0, 1, 2, 4, 8, 16}) {
      expect_matrix(random_entries({300, 1000}, 30'011, bytes), wide);
      expect_tensor(random_entries({30, 100, 70'000}, 30'011, bytes), {2, 0, 1}, wide);
      wide = (wide + 7) % 16;
    }
  });
}

TEST_P(TransposeInParts, CutARunOfDuplicates) {
  in_each_way(400'000, [&] {
    expect_matrix(random_entries({2, 2}, 40'000, 8));
    expect_tensor(random_entries({1, 2, 1}, 40'000, 8), {2, 1, 0});
  });
}

TEST_P(TransposeInParts, TakeKeysOfAnyLength) {
  constexpr std::int64_t longest = std::numeric_limits<std::int64_t>::max();
  in_each_way(600'000, [&] {
    expect_tensor(random_entries({1 << 16, 1 << 15}, 20'000, 8), {1, 0});
    expect_tensor(random_entries({1LL << 31, 1LL << 31, 2}, 20'000, 8), {1, 0, 2});
    expect_tensor(random_entries({1, longest, 3, trillion}, 20'000, 4, 40), {2, 1, 0, 3});
  });
}

/// Their starts alone would fill the GPU.
TEST_P(TransposeInParts, TakeMatricesWithMostLinesEmpty) {
  in_each_way(600'000, [&] {
    expect_matrix(random_entries({400'000, 50}, 20'000, 8));
    expect_matrix(random_entries({50, 400'000}, 20'000, 8, 5));
  });
}

TEST_P(TransposeInParts, PassThroughSeveralSlotsOfPinnedMemory) {
  reset({.threads = 3, .gpu_share = 0.9});
  expect_matrix(random_entries({100'000, 5000}, 1'100'000, 16));
  expect_tensor(random_entries({100, 5000, 30}, 1'100'000, 16), {2, 0, 1});
}

/// The entries that a sample may draw are spread over all keys, and the others over a third.
TEST_P(TransposeInParts, ReadTheInputAgainIfTheSampleMisleads) {
  constexpr std::int64_t count = 200'000;
  const auto reads_of = [&](ContextOptions options, std::optional<std::int64_t> crowded) {
    const Entries even = random_entries({3000}, count, 4);
    Entries a = even;
    for (std::int64_t& key : a.coordinates[0]) key = crowded ? *crowded + key / 3 : key;
    for (Index parts = 1; parts <= 4; ++parts) {
      for (const Index k : transpose::Sample::draw(count, parts * transpose::Sample::size_per_part))
        a.coordinates[0][k] = even.coordinates[0][k];
    }
    reset(std::move(options));
    expect_tensor(a, {0});
    return std::ranges::find(context().ledger().steps(), "select", &Step::name)->calls;
  };
  EXPECT_EQ(reads_of({.gpu_share = 0.6}, {}), 1);
  EXPECT_EQ(reads_of({.gpu_share = 0.6}, 2000), 2);
  EXPECT_GT(reads_of({.memory_limit = 3'000'000}, 0), reads_of({.memory_limit = 3'000'000}, {}));
}

TEST_P(TransposeInParts, NameAFaultInEitherSidesPart) {
  in_each_way(400'000, [&] {
    for (const std::int64_t bad : {std::int64_t{-1}, std::int64_t{5000}, std::int64_t{1} << 32}) {
      Entries a = stably_sorted(random_entries({50, 5000}, 20'000, 8), {0});
      a.coordinates[1][19'999] = bad;
      const auto names_it = testing::ThrowsMessage<InputError>(
          testing::HasSubstr("entry 19999 has " + std::to_string(bad)));
      EXPECT_THAT([&] { by_transpose_matrix(a, on_host(0b1111)); }, names_it);
      EXPECT_THAT([&] { by_transpose_tensor(a, {1, 0}, on_host(0b1111)); }, names_it);
    }
  });
}

INSTANTIATE_TEST_SUITE_P(, TransposeInParts, testing::Values("simulated", "cuda"),
                         [](const auto& instance) { return instance.param; });

TEST(TransposeMasks, PickTheKeysBelowAPivot) {
  constexpr Index count = 1000;
  SplitMix random(1);
  std::vector<std::int32_t> keys(count);
  for (std::int32_t& key : keys) key = static_cast<std::int32_t>(random.below(10));
  std::vector<std::byte> items(16 * count);
  for (std::byte& byte : items) byte = static_cast<std::byte>(random.below(255) + 1);
  on_each_instruction_set([&] {
    for (const Index pivot : {0, 1, 9, 10}) {
      std::array<std::uint64_t, 16> below{};
      std::array<std::uint64_t, 16> equal{};
      transpose::compare_keys(keys.data(), count, pivot, below.data(), equal.data());
      for (Index k = 0; k < 1024; ++k)
        ASSERT_EQ(equal.at(k / 64) >> k % 64 & 1, k < count && keys[k] == pivot);
      for (const Index bytes : {1, 2, 4, 8, 16}) {
        std::vector<std::byte> expected;
        for (Index k = 0; k < count * bytes; ++k) {
          if (keys[k / bytes] < pivot) expected.push_back(items[k]);
        }
        std::vector<std::byte> picked(count * bytes);
        transpose::compress(items.data(), bytes, count, below.data(), picked.data());
        picked.resize(expected.size());
        EXPECT_EQ(picked, expected);
      }
    }
  });
}

}  // namespace
}  // namespace yoke::test

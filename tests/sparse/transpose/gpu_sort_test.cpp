// The patterns that decide how a GPU sorts: by buckets or by passes, and from which digit.

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/random.hpp"
#include "entries.hpp"
#include "sparse/transpose/gpu/kernels.hpp"
#include "sparse/transpose/gpu/schedules.hpp"
#include "support/devices.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

class GpuSort : public OnDevice {
 protected:
  Route route(unsigned wide = 0) {
    return {.wide = wide, .context = &context(), .memory = Memory::device};
  }

  /// `columns_of(row, add)` adds a row's entries, in any order.
  template <class ColumnsOf>
  static Entries matrix(Index rows, Index cols, std::size_t value_bytes, ColumnsOf columns_of) {
    Entries a{{rows, cols}, {{}, {}}, value_bytes};
    for (Index row = 0; row < rows; ++row) {
      columns_of(row, [&](Index column) {
        a.coordinates[0].push_back(row);
        a.coordinates[1].push_back(column);
      });
    }
    a.values.resize(a.count() * value_bytes);
    SplitMix random(1);
    for (std::uint8_t& byte : a.values) byte = static_cast<std::uint8_t>(random());
    return a;
  }

  /// The five-point stencil on a torus. Its rows are not sorted.
  static Entries periodic_stencil(Index side, std::size_t value_bytes) {
    const Index n = side * side;
    return matrix(n, n, value_bytes, [=](Index row, auto add) {
      for (const Index step : {-side, Index{0}, side}) add((row + step + n) % n);
      for (const Index step : {-1, 1}) add(row / side * side + (row + step + side) % side);
    });
  }

  /// Its last row is not sorted.
  static Entries arrow(Index n, std::size_t value_bytes) {
    return matrix(n, n, value_bytes, [=](Index row, auto add) {
      add(n - 1);
      for (Index column = row + 1 < n ? row : 0; column + 1 < n && column <= row; ++column)
        add(column);
    });
  }

  /// With these entries too, and sorted rows.
  static Entries sorted_with(Entries a, const std::vector<std::array<Index, 2>>& more = {}) {
    for (const auto [row, column] : more) {
      a.coordinates[0].push_back(row);
      a.coordinates[1].push_back(column);
    }
    a.values.resize(a.count() * a.value_bytes, 77);
    return stably_sorted(a, {0, 1});
  }

  transpose::gpu::Kernels& kernels() {
    return device().kernels<transpose::gpu::Kernels>(
        [] { return std::unique_ptr<transpose::gpu::Kernels>(); });
  }

  /// Returns whether it was transposed as a symmetric pattern.
  bool expect_matrix(const Entries& a, unsigned wide = 0) {
    EXPECT_TRUE(by_transpose_matrix(a, route(wide)) == expected_transpose(a, {1, 0})) << wide;
    return kernels().reports(device::Priority::high).may_be_symmetric;
  }

  /// What the first step of `Buckets` finds. The kernels have been loaded.
  transpose::gpu::Tally split(const Entries& a) {
    namespace gpu = transpose::gpu;
    Indices starts(a.shape[0] + 1);
    for (const Index row : a.coordinates[0]) ++starts[row + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    ArrayStore store(route());
    const transpose::MatrixJob job{{a.shape[0], a.shape[1], store.input(starts, a.count()),
                                    store.input(a.coordinates[1], a.shape[1])},
                                   {},
                                   a.count()};
    gpu::Arena measure;
    if (!gpu::schedule_buckets(job, kernels().tile_size(), measure))
      return {.is_too_scattered = true};
    const device::Buffer<std::byte> scratch(device(), measure.used());
    const device::Buffer<int> fault(device(), 1);
    gpu::Arena arena(scratch.data());
    gpu::Buckets buckets =
        gpu::schedule_buckets(job, kernels().tile_size(), arena).value_or(gpu::Buckets{});
    buckets.fault = fault.data();
    buckets.reports = &kernels().reports(device::Priority::high);
    const device::Current current(device());
    queue().fill(fault.data(), 0, sizeof(int));
    kernels().probe(queue(), buckets);
    kernels().split(queue(), buckets);
    context().await(device(), *queue().record(), {});
    return buckets.reports->status.tally;
  }

  /// Returns how many buckets were long.
  Index expect_by_buckets(const Entries& a, unsigned wide = 0) {
    EXPECT_FALSE(expect_matrix(a, wide));
    const transpose::gpu::Tally tally = split(a);
    EXPECT_FALSE(tally.is_too_scattered);
    return tally.long_runs;
  }

  void expect_tensor(const Entries& a, const std::vector<int>& modes, unsigned wide = 0) {
    EXPECT_TRUE(by_transpose_tensor(a, modes, route(wide)) == expected_transpose(a, modes))
        << testing::PrintToString(a.shape) << testing::PrintToString(modes);
  }

  /// A real GPU's tiles are 32 times the simulated one's, so it needs more entries.
  [[nodiscard]] static Index scaled(Index simulated, Index real) {
    return GetParam() == "cuda" ? real : simulated;
  }
};

TEST_P(GpuSort, TakesAStencilThatWrapsAroundByBuckets) {
  unsigned wide = 0;
  for (const std::size_t bytes : {0, 1, 2, 4, 8, 16})
    EXPECT_EQ(expect_by_buckets(periodic_stencil(71, bytes), wide += 5), 0);
}

TEST_P(GpuSort, SwapsTheValuesOfASymmetricPattern) {
  unsigned wide = 0;
  for (const std::size_t bytes : {0, 1, 2, 4, 8, 16})
    EXPECT_TRUE(expect_matrix(sorted_with(periodic_stencil(71, bytes)), wide += 5));
  EXPECT_TRUE(expect_matrix(sorted_with(arrow(20'000, 4))));

  // Rows of any length, with holes, and after many empty ones.
  EXPECT_TRUE(expect_matrix(matrix(60'000, 60'000, 8, [](Index row, auto add) {
    const auto is_used = [](Index node) { return node % 29'000 < 2000; };
    for (Index column = std::max<Index>(row - 40, 0); column <= row + 40; ++column) {
      if (is_used(row) && is_used(column) && split_mix(0, row * column) % 3 == 0) add(column);
    }
  })));
}

TEST_P(GpuSort, NoticesAnyFewEntriesThatSpoilTheSymmetry) {
  const Entries a = periodic_stencil(200, 4);
  EXPECT_TRUE(expect_matrix(sorted_with(a, {{5, 9000}, {9000, 5}})));
  EXPECT_FALSE(expect_matrix(sorted_with(a, {{5, 9000}})));
  // Each row still has as many entries as its column.
  EXPECT_FALSE(expect_matrix(sorted_with(a, {{5, 9000}, {9000, 30'000}, {30'000, 5}})));
  EXPECT_FALSE(expect_matrix(sorted_with(a, {{7, 7}})));
  Entries unsorted = sorted_with(a);
  std::swap(unsorted.coordinates[1][8191], unsorted.coordinates[1][8192]);
  EXPECT_FALSE(expect_matrix(unsorted));
}

TEST_P(GpuSort, TakesABandWithFarEntriesAndDuplicatesByBuckets) {
  SplitMix random(2);
  for (const Index degree : {2, 30, 150}) {
    const Index n = 200'000 / degree;
    expect_by_buckets(matrix(n, n + 77, 4, [&](Index row, auto add) {
      for (Index left = random.below(2 * degree); left > 0; --left)
        add(random.below(200) == 0 ? random.below(n) : row + random.below(78));
    }));
  }
}

TEST_P(GpuSort, TakesAnArrowByBuckets) {
  EXPECT_EQ(expect_by_buckets(arrow(scaled(20'000, 400'000), 8)), 1);
}

TEST_P(GpuSort, TakesALongScatteredRowByBuckets) {
  const Index n = scaled(20'000, 700'000);
  SplitMix random(3);
  expect_by_buckets(matrix(n, n, 4, [&](Index row, auto add) {
    for (Index k = 0; k < 3; ++k) add((row + k) % n);
    for (Index left = row == n / 3 ? 10'000 : 0; left > 0; --left) add(random.below(n));
  }));
}

TEST_P(GpuSort, FindsTheLinesAfterManyEmptyOnes) {
  SplitMix random(4);
  expect_by_buckets(matrix(200'000, 9000, 8, [&](Index row, auto add) {
    if (row % 50'000 > 1500) return;  // and most buckets are empty
    for (Index left = random.below(9); left > 0; --left) add(row % 50'000 + random.below(3));
  }));
}

TEST_P(GpuSort, LeavesAScatteredMatrixToPasses) {
  const Index n = scaled(20'000, 400'000);
  SplitMix random(5);
  const Entries a = matrix(n, n, 1, [&](Index, auto add) {
    for (Index left = scaled(10, 20); left > 0; --left) add(random.below(n));
  });
  expect_matrix(a);
  EXPECT_TRUE(split(a).is_too_scattered);
}

TEST_P(GpuSort, OrdersTheTilesOfAVeryLongColumn) {
  if (GetParam() != "cuda") GTEST_SKIP() << "only a real GPU has a bitmap of the tiles";
  const Entries a = arrow(24'000'000, 0);
  EXPECT_TRUE(by_transpose_matrix(a, route()) == by_transpose_matrix(a, {.threads = 4}));
}

TEST_P(GpuSort, RefusesABadIndexInABandAndWritesNothing) {
  for (const unsigned wide : {0U, 0b1111U}) {
    for (const Index bad : {Index{-1}, Index{-2}, Index{5041}, wide * (Index{1} << 32) - 3}) {
      for (Entries a : {periodic_stencil(71, 8), sorted_with(periodic_stencil(71, 8))}) {
        a.coordinates[1].back() = bad;
        EXPECT_THAT([&] { by_transpose_matrix(a, route(wide)); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(std::to_string(bad))));
      }
    }
  }
}

TEST_P(GpuSort, TakesShuffledTensorsOfAnySkew) {
  const Index entries = scaled(9000, 150'000);
  for (const int skew : {1, 6, 60, 6000}) {  // at last nearly all are duplicates
    expect_tensor(random_entries({3000, 70'000, 900}, entries, 8, skew), {1, 2, 0}, skew);
    expect_tensor(random_entries({5, trillion, 1 << 30, 77}, entries, 16, skew), {3, 1, 0, 2});
  }
}

TEST_P(GpuSort, TakesShuffledTensorsWithValuesOfEverySize) {
  for (const std::size_t bytes : {0, 1, 2, 4})
    expect_tensor(random_entries({300, 2000, 4000}, 20'000, bytes, 8), {2, 0, 1});
}

TEST_P(GpuSort, RefusesABadCoordinateLateInAShuffledTensorAndWritesNothing) {
  // A real GPU's survey does not stop before it has seen a million entries or so.
  const Index entries = scaled(3000, 1'500'000);
  for (const Indices& shape : {Indices{100, 7}, {3000, 1 << 30, 1 << 29}, {trillion, 9, 5000}}) {
    Entries a = random_entries(shape, entries, 1);
    std::vector<int> modes(shape.size());
    std::iota(modes.rbegin(), modes.rend(), 0);
    for (const int mode : modes) {
      const Index bad = mode == 1 ? -1 : shape[mode];
      const Index good = std::exchange(a.coordinates[mode][entries - 9], bad);
      EXPECT_THAT([&] { by_transpose_tensor(a, modes, route(mode * 5)); },
                  testing::ThrowsMessage<InputError>(testing::HasSubstr(std::to_string(bad))));
      a.coordinates[mode][entries - 9] = good;
    }
  }
}

TEST_P(GpuSort, UsesTheOrderThatATensorHasAroundALongKey) {
  const Index entries = scaled(9000, 150'000);
  for (const Index first : {1, 7, 100'000}) {
    const Entries a =
        stably_sorted(random_entries({first, 40, trillion, 1 << 25}, entries, 4, 12), {0, 1, 2, 3});
    for (const std::vector<int>& modes : {std::vector{0, 2, 3, 1}, {2, 0, 1, 3}, {0, 3, 2, 1}})
      expect_tensor(a, modes);
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuSort, testing::Values("simulated", "cuda"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace yoke::test

#include "sparse/transpose/distributed.hpp"

#include <gmock/gmock.h>

#include "entries.hpp"
#include "support/launch.hpp"
#include "support/program.hpp"
#include "support/simulated_device.hpp"
#include "support/thread_ranks.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;

Entries part_of(const Entries& entries, Range part) {
  const auto bytes = static_cast<Index>(entries.value_bytes);
  Entries block{
      entries.shape,
      {},
      entries.value_bytes,
      {entries.values.begin() + part.begin * bytes, entries.values.begin() + part.end * bytes}};
  for (const Indices& mode : entries.coordinates) {
    block.coordinates.emplace_back(mode.begin() + part.begin, mode.begin() + part.end);
  }
  return block;
}

/// The entries of a sorted list whose first coordinate is among these `rows`.
Entries rows_of(const Entries& sorted, Range rows) {
  const Indices& first = sorted.coordinates[0];
  const auto start_of = [&](Index row) {
    return std::ranges::lower_bound(first, row) - first.begin();
  };
  return part_of(sorted, {start_of(rows.begin), start_of(rows.end)});
}

Entries transposed(ContextState& context, const comm::Group& ranks, const Entries& block,
                   const std::vector<int>& modes, const Indices& cuts) {
  transpose::Distributed transposition(context, ranks, block.coordinates[modes[0]].data(),
                                       block.count(), cuts);
  Entries output{{}, {}, block.value_bytes, Bytes(transposition.entries() * block.value_bytes)};
  std::vector<IndexArray> sources;
  std::vector<IndexOutput> targets;
  for (std::size_t k = 0; k < modes.size(); ++k) {
    output.shape.push_back(block.shape[modes[k]]);
    sources.emplace_back(block.coordinates[k].data());
    targets.emplace_back(output.coordinates.emplace_back(transposition.entries()).data());
  }
  MovedValues values(block.values.data(), output.values.data());
  values.bytes = block.value_bytes;
  transposition.run({{block.shape, block.count(), sources}, modes, targets, values});
  return output;
}

/// Rank k has the entries from `starts[k]`. Returns each rank's step "exchange".
std::vector<Step> expect_the_stable_sort(const Entries& entries, const std::vector<int>& modes,
                                         const Indices& starts, const Indices& cuts,
                                         const std::string& device = "cpu") {
  const Entries expected = expected_transpose(entries, modes);
  std::vector<Step> exchanges(cuts.size() - 1);
  on_ranks(static_cast<int>(exchanges.size()), [&](const comm::Group& ranks) {
    const int own = ranks.rank();
    SimulatedBackend simulation;
    ContextState context({.device = device, .threads = 1 + own % 2}, simulation);
    EXPECT_TRUE(transposed(context, ranks, part_of(entries, {starts[own], starts[own + 1]}), modes,
                           cuts) == rows_of(expected, {cuts[own], cuts[own + 1]}))
        << "rank " << own << " of " << ranks.size();
    EXPECT_EQ(context.last_device().id, device);
    for (const Step& step : context.ledger().steps()) {
      if (step.name == "exchange") exchanges[own] = step;
    }
  });
  return exchanges;
}

TEST(Distributed, SortsStablyOnOneToSixRanksWithValuesOfEverySize) {
  for (int size = 1; const std::size_t value_bytes : {8, 0, 1, 2, 4, 16}) {
    const Entries entries = random_entries({30, 50}, 5000, value_bytes, 3);
    Indices starts{0};
    for (int rank = 0; rank < size; ++rank) starts.push_back(even_part(5000, size, rank).end);
    expect_the_stable_sort(entries, {1, 0}, starts,
                           transpose::balanced_cuts(entries.coordinates[1], 50, size++));
  }
}

TEST(Distributed, TakesRanksThatGiveNothingOrGetNothing) {
  const Entries entries = random_entries({9, 7}, 100, 8);
  expect_the_stable_sort(entries, {1, 0}, {0, 0, 60, 60, 100, 100}, {0, 3, 3, 7, 7, 7});
  expect_the_stable_sort(entries, {1, 0}, {0, 100, 100}, {0, 0, 7});
  expect_the_stable_sort(random_entries({0, 0}, 0, 8), {1, 0}, {0, 0, 0, 0}, {0, 0, 0, 0});
}

TEST(Distributed, PermutesATensorWithLongModesOnTheCpuAndOnAGpu) {
  constexpr Index length = Index{1} << 60;
  const Entries entries = random_entries({5, 3, length}, 80'000, 4, 2);
  for (const char* const device : {"cpu", "cuda:0"}) {
    expect_the_stable_sort(entries, {2, 0, 1}, {0, 1000, 79'000, 80'000},
                           transpose::balanced_cuts(entries.coordinates[2], length, 3), device);
  }
}

TEST(Distributed, SendsOnlyTheEntriesThatChangeRankAndACountToEachOther) {
  // A full 4 x 6 matrix. Each of two ranks has two rows, and keeps two or four columns.
  Entries full{{4, 6}, {{}, {}}, 8, Bytes(std::size_t{24} * 8)};
  for (Index k = 0; k < 24; ++k) {
    full.coordinates[0].push_back(k / 6);
    full.coordinates[1].push_back(k % 6);
  }
  const std::vector<Step> sent = expect_the_stable_sort(full, {1, 0}, {0, 12, 24}, {0, 2, 6});
  EXPECT_EQ(sent[0].bytes, 8 + 2 * 4 * 24);
  EXPECT_EQ(sent[1].bytes, 8 + 2 * 2 * 24);
  EXPECT_EQ(sent[0].calls, 4);
}

TEST(Distributed, CutsSkewedKeysIntoEqualShares) {
  const Indices keys = random_entries({1'000'000}, 100'000, 0, 3).coordinates[0];
  const Indices cuts = transpose::balanced_cuts(keys, 1'000'000, 5);
  for (int rank = 0; rank < 5; ++rank) {
    const auto is_own = [&](Index key) { return key >= cuts[rank] && key < cuts[rank + 1]; };
    EXPECT_NEAR(static_cast<double>(std::ranges::count_if(keys, is_own)), 20'000, 1500);
  }
}

TEST(Distributed, ARankWithoutRoomEndsTheJob) {
  const Entries block = random_entries({90, 90}, 3000, 8);
  const std::vector<Ending> endings = run_ranks(3, [&](comm::World& world) {
    ContextState context({.device = "cpu", .memory_limit = world.rank() == 2 ? 1000U : 0U});
    transposed(context, comm::Group(world), block, {1, 0}, {0, 30, 60, 90});
  });
  EXPECT_THAT(endings[0].message, HasSubstr("rank 2: the transposition needs"));
  for (const Ending& ending : endings) EXPECT_EQ(ending.exit_status, 3);
}

TEST(Distributed, ServesAProgramThatHasItsOwnMpi) {
  if (!why_no_mpi().empty()) GTEST_SKIP() << why_no_mpi();
  const ScratchFolder folder;
  const Finished finished = Program(mpirun(4) + "mpi-client --gtest_brief=1", folder.path()).wait();
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
  EXPECT_THAT(finished.out, HasSubstr("PASSED"));
}

}  // namespace
}  // namespace yoke::test

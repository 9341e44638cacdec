#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <complex>
#include <functional>

#include "entries.hpp"
#include "sparse/transpose/known_order.hpp"
#include "yoke/error.hpp"
#include "yoke/transpose.hpp"

namespace yoke::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::int64_t many = 200'000;
constexpr std::array routes{Route{1, 0b1010}, Route{2, 0}, Route{5, 0b0101}, Route{2, ~0U, true}};

void expect_tensor(const Entries& a, const std::vector<int>& modes) {
  const Entries expected = expected_transpose(a, modes);
  for (const Route route : routes) {
    EXPECT_TRUE(by_transpose_tensor(a, modes, route) == expected)
        << testing::PrintToString(modes) << " on " << route.threads << " threads";
  }
}

/// In both the compressed and the coordinate form.
void expect_matrix(const Entries& unsorted) {
  const Entries a = stably_sorted(unsorted, {0});
  const Entries expected = expected_transpose(a, {1, 0});
  for (const Route route : routes) {
    EXPECT_TRUE(by_transpose_matrix(a, route) == expected) << route.threads << " threads";
  }
  EXPECT_TRUE(by_transpose_tensor(a, {1, 0}, {.threads = 2}) == expected);
}

TEST(TransposeMatrix, TakesNoEntries) {
  for (const Indices& shape : {Indices{0, 0}, {0, 3}, {3, 0}, {4, 5000}}) {
    expect_matrix(random_entries(shape, 0, 8));
  }
}

TEST(TransposeMatrix, TakesAllEntriesInOneRowOrColumn) {
  Entries a = random_entries({many, many}, many, 8);
  for (const int mode : {0, 1}) {
    Entries line = a;
    line.coordinates[mode].assign(many, 777);
    expect_matrix(line);
  }
}

TEST(TransposeMatrix, TakesABand) {
  Entries a = random_entries({many / 4, 9}, many, 8);
  a.shape[1] += a.shape[0];
  for (std::int64_t k = 0; k < many; ++k) a.coordinates[1][k] += a.coordinates[0][k];
  expect_matrix(a);
}

TEST(TransposeMatrix, TakesScatteredEntriesWithValuesOfEverySize) {
  for (const std::size_t bytes : {0, 1, 2, 4, 8, 16}) {
    expect_matrix(random_entries({5000, 100'003}, many / 2 + 1, bytes));
  }
}

TEST(TransposeMatrix, TakesSkewedAndMostlyEmptyColumns) {
  expect_matrix(random_entries({5000, 30'000}, many, 8, 2));
  expect_matrix(random_entries({5000, 1'000'000}, many, 8, 4));
  expect_matrix(random_entries({many, 3'000'000}, many / 2, 4));
}

TEST(TransposeTensor, TakesEveryPermutationOfSortedAndShuffledInput) {
  const Entries shuffled = random_entries({3, 700, 90'000}, many / 2, 8, 3);
  const Entries sorted = stably_sorted(shuffled, {0, 1, 2});
  std::vector<int> modes{0, 1, 2};
  do {
    expect_tensor(sorted, modes);
    expect_tensor(shuffled, modes);
  } while (std::ranges::next_permutation(modes).found);
}

TEST(TransposeTensor, TakesKeysOfMoreThan64Bits) {
  expect_tensor(random_entries({trillion, trillion}, many, 16, 8), {1, 0});
  const Entries a = random_entries({4, trillion, 5, trillion}, many / 2, 4, 40);
  expect_tensor(stably_sorted(a, {0, 1, 2, 3}), {0, 3, 2, 1});
}

TEST(TransposeTensor, TakesTheLeastAndTheGreatestOrder) {
  expect_tensor(random_entries({1000}, many, 2), {0});
  std::vector<int> reversed;
  for (int mode = most_tensor_modes; mode-- > 0;) reversed.push_back(mode);
  expect_tensor(random_entries(Indices(most_tensor_modes, 3), 500, 8, 20), reversed);
}

TEST(TransposeTensor, SortsOnlyTheModesThatNeedIt) {
  const Entries a = stably_sorted(random_entries({9, 9, 9, 9}, 5000, 0), {3, 0, 1, 2});
  std::vector<IndexArray> coordinates;
  coordinates.reserve(a.coordinates.size());
  for (const Indices& mode : a.coordinates) coordinates.emplace_back(mode.data());
  const auto to_sort = [&](const std::vector<int>& modes) {
    std::vector<int> sorted;
    for (const Range run : transpose::runs_to_sort({a.shape, a.count(), coordinates}, modes, 1)) {
      sorted.insert(sorted.end(), modes.begin() + run.begin, modes.begin() + run.end);
    }
    return sorted;
  };
  EXPECT_THAT(to_sort({3, 0, 1, 2}), ElementsAre());
  EXPECT_THAT(to_sort({2, 3, 0, 1}), ElementsAre(2));
  EXPECT_THAT(to_sort({3, 2, 0, 1}), ElementsAre(2));
  EXPECT_THAT(to_sort({2, 1, 0, 3}), ElementsAre(2, 1, 0));
  EXPECT_THAT(to_sort({0, 3, 2, 1}), ElementsAre(0, 2));
}

TEST(TransposeTensor, SkipsASortedModeBetweenTwoOthers) {
  expect_tensor(stably_sorted(random_entries({1000, 4, 9, 400}, many, 8, 6), {0, 1, 2, 3}),
                {1, 0, 3, 2});
}

TEST(TransposeTensor, ReportsRisingProgressAndStopsWithinTheSort) {
  const Entries a = random_entries({trillion}, 10 * many, 0);
  Indices sorted(a.count());
  for (const int threads : {1, 2}) {
    std::vector<double> fractions;
    const auto stop_halfway = [&](const Progress& progress) {
      fractions.push_back(progress.fraction);
      return progress.fraction < 0.5;
    };
    Context context({.device = "cpu", .threads = threads, .progress = stop_halfway});
    const std::array<IndexArray, 1> from{a.coordinates[0].data()};
    const std::array<IndexOutput, 1> to{sorted.data()};
    EXPECT_THROW(transpose_tensor(context, {a.shape, a.count(), from}, std::array{0}, to),
                 Cancelled);
    EXPECT_TRUE(std::ranges::is_sorted(fractions));
    EXPECT_GT(fractions.size(), 3U);
  }
}

/// The matrix [. a b; c . .], by rows.
class TransposeCall : public testing::Test {
 protected:
  void as_matrix(const MovedValues& values = {}) {
    transpose_matrix(context, pattern(), output(), values);
  }

  void as_tensor(const MovedValues& values = {}) {
    const std::array<IndexArray, 2> from{rows.data(), cols.data()};
    const std::array<IndexOutput, 2> to{new_rows.data(), new_cols.data()};
    transpose_tensor(context, {shape, 3, from}, modes, to, values);
  }

  CompressedPattern pattern() { return {shape[0], shape[1], starts.data(), cols.data()}; }
  CompressedOutput output() { return {new_starts.data(), new_cols.data()}; }

  template <class Error = InputError>
  void expect_refusal(const std::function<void()>& call, const char* message) {
    EXPECT_THAT(call, testing::ThrowsMessage<Error>(HasSubstr(message)));
    for (const auto& untouched : {new_starts, new_rows, new_cols}) EXPECT_THAT(untouched, Each(-1));
  }

  template <class Error = InputError>
  void expect_both_refuse(const char* message, const MovedValues& values = {}) {
    expect_refusal<Error>([&] { as_matrix(values); }, message);
    expect_refusal<Error>([&] { as_tensor(values); }, message);
  }

  Context context{{.device = "auto"}};
  Indices shape{2, 3};
  std::vector<int> modes{1, 0};
  std::vector<int> starts{0, 2, 3};
  std::vector<int> rows{0, 0, 1};
  std::vector<int> cols{1, 2, 0};
  std::vector<int> new_starts = std::vector(4, -1);
  std::vector<int> new_rows = std::vector(3, -1);
  std::vector<int> new_cols = std::vector(3, -1);
};

TEST_F(TransposeCall, ConjugatesComplexValuesOnly) {
  const std::vector<std::complex<float>> narrow{{1, 2}, {3, -4}, {5, 6}};
  std::vector<std::complex<float>> narrow_result(3);
  as_matrix({narrow.data(), narrow_result.data(), true});
  EXPECT_THAT(narrow_result, ElementsAre(conj(narrow[2]), conj(narrow[0]), conj(narrow[1])));

  const std::vector<std::complex<double>> wide(narrow.begin(), narrow.end());
  std::vector<std::complex<double>> result(3);
  as_tensor({wide.data(), result.data(), true});
  EXPECT_THAT(result, ElementsAre(conj(wide[2]), conj(wide[0]), conj(wide[1])));

  const std::vector<double> real{1, 2, 3};
  std::vector<double> real_result(3);
  as_matrix({real.data(), real_result.data(), true});
  EXPECT_THAT(real_result, ElementsAre(3, 1, 2));
}

TEST_F(TransposeCall, APlanOutlivesItsContextAndPattern) {
  const TransposePlan plan(context, pattern(), output());
  context = Context();
  cols.assign(3, -1);
  const std::vector<std::complex<double>> values{{1, 2}, {3, -4}, {5, 6}};
  std::vector<std::complex<double>> result(3);
  plan.apply({values.data(), result.data()});
  EXPECT_THAT(result, ElementsAre(values[2], values[0], values[1]));
  plan.apply({values.data(), result.data(), true});
  EXPECT_THAT(result, ElementsAre(conj(values[2]), conj(values[0]), conj(values[1])));
  EXPECT_THROW(plan.apply(MovedValues(values.data(), decltype(result.data()){})), InputError);
}

TEST_F(TransposeCall, SaysWhereItRanAndWhatItMoved) {
  as_matrix();
  EXPECT_EQ(context.last_device().id, "cpu");
  EXPECT_THAT(context.last_device().reason, HasSubstr("to start a GPU"));
  ASSERT_EQ(context.ledger().size(), 1U);
  EXPECT_EQ(context.ledger()[0].name, "transpose");
  EXPECT_EQ(context.ledger()[0].bytes, 4 * (3 + 3 + 4 + 3));
}

TEST_F(TransposeCall, ObeysItsContext) {
  context = Context({.device = "cuda:99"});
  expect_both_refuse<DeviceError>("");
  context = Context({.device = "cpu", .memory_limit = 8});
  expect_both_refuse<MemoryError>("the transposition needs");
  context = Context({.device = "cpu", .progress = [](const Progress&) { return false; }});
  expect_both_refuse<Cancelled>("cancelled");
}

TEST_F(TransposeCall, RefusesBadIndicesAndShapes) {
  cols[1] = 3;
  expect_both_refuse("entry 1 has 3");
  cols[1] = -1;
  expect_both_refuse("entry 1 has -1");
  shape[1] = -3;
  expect_both_refuse("-3");
}

TEST_F(TransposeCall, RefusesBadStarts) {
  starts = {0, 3, 2};
  expect_refusal([&] { as_matrix(); }, "line 1 starts at 3 but ends at 2");
  starts = {1, 2, 3};
  expect_refusal([&] { as_matrix(); }, "begin with 0");
}

TEST_F(TransposeCall, RefusesModesThatAreNoPermutation) {
  for (const std::vector<int>& bad : {std::vector{0, 0}, {0, 2}, {-1, 0}}) {
    modes = bad;
    expect_refusal([&] { as_tensor(); }, "each of 0 to 1 once");
  }
  modes = {0};
  expect_refusal([&] { as_tensor(); }, "order 2 needs");
  shape.clear();
  expect_refusal([&] { as_tensor(); }, "1 to 64 modes");
}

TEST_F(TransposeCall, RefusesNullArraysAndOddValues) {
  double value = 0;
  expect_both_refuse("values is null", MovedValues(static_cast<double*>(nullptr), &value));
  MovedValues odd(&value, &value);
  odd.bytes = 3;
  expect_both_refuse("not 3", odd);
  expect_refusal([&] { transpose_matrix(context, {}, output()); }, "starts is null");
  expect_refusal([&] { transpose_matrix(context, pattern(), {}); }, "output starts is null");
  cols = std::vector<int>();
  expect_both_refuse("is null");
}

TEST_F(TransposeCall, RefusesOutputsThatAreTooNarrow) {
  const Indices huge_starts{0, trillion};
  const CompressedPattern huge{1, 3, huge_starts.data(), cols.data()};
  expect_refusal([&] { transpose_matrix(context, huge, output()); }, "32 bits");
  shape[1] = trillion;
  expect_refusal([&] { as_tensor(); }, "32 bits");
}

}  // namespace
}  // namespace yoke::test

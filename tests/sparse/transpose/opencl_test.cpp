// The OpenCL kernels, on whichever device comes first.

#include <gmock/gmock.h>

#include <array>

#include "entries.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class TransposeOnOpenCl : public testing::Test {
 protected:
  void SetUp() override {
    const std::string reason = device::opencl_backend().inventory().problem;
    if (!reason.empty()) GTEST_SKIP() << reason;
    reset({});
  }

  void reset(ContextOptions options) {
    options.device = "opencl";
    context = std::make_shared<ContextState>(std::move(options));
  }

  [[nodiscard]] Route route(unsigned wide = 0, bool planned = false) const {
    return {.wide = wide, .planned = planned, .context = context.get()};
  }

  /// In both the compressed and the coordinate form.
  void expect_matrix(const Entries& unsorted) const {
    const Entries a = stably_sorted(unsorted, {0});
    const Entries expected = expected_transpose(a, {1, 0});
    for (const Route& way : {route(), route(0b0110, true), route(0b1001)}) {
      EXPECT_TRUE(by_transpose_matrix(a, way) == expected) << testing::PrintToString(a.shape);
    }
    EXPECT_TRUE(by_transpose_tensor(a, {1, 0}, route()) == expected);
  }

  std::shared_ptr<ContextState> context;
};

TEST_F(TransposeOnOpenCl, TakesMatricesOfOneToFourBytes) {
  for (const std::int64_t length : {1, 256, 257, 100'003}) {
    expect_matrix(random_entries({700, length}, 9000, 8));
  }
  const Entries a = random_entries({1, 17'000'000}, 9000, 4);
  EXPECT_TRUE(by_transpose_matrix(a, route()) == expected_transpose(a, {1, 0}));
  for (const Step& step : context->ledger().steps()) EXPECT_EQ(step.device, "opencl:0");
  EXPECT_THAT(context->ledger().steps(),
              testing::Contains(testing::Field(&Step::name, "transpose")));
}

TEST_F(TransposeOnOpenCl, TakesSizesAroundATileAndMoreTilesThanAGroupHasItems) {
  for (const Indices& shape : {Indices{0, 0}, {0, 3}, {3, 0}})
    expect_matrix(random_entries(shape, 0, 8));
  for (const std::int64_t entries : {0, 1, 3839, 3840, 3841}) {
    expect_matrix(random_entries({40, 3000}, entries, 4));
  }
  const Entries a = random_entries({1, 200}, 1'000'000, 4);
  EXPECT_TRUE(by_transpose_matrix(a, route()) == expected_transpose(a, {1, 0}));
}

TEST_F(TransposeOnOpenCl, TakesSkewedPatternsAndValuesOfEverySize) {
  for (const std::size_t bytes : {0, 1, 2, 4, 8, 16}) {
    expect_matrix(random_entries({20'000, 10'003}, 9000, bytes, 1 + 3 * static_cast<int>(bytes)));
  }
}

TEST_F(TransposeOnOpenCl, TakesUnsortedTensorsLongKeysAndTrees) {
  const Entries shuffled = random_entries({13, trillion, 700}, 5000, 8, 9);
  for (const Entries& a : {shuffled, stably_sorted(shuffled, {0, 1, 2})}) {
    for (const std::vector<int>& modes : {std::vector{0, 1, 2}, {0, 2, 1}, {2, 1, 0}}) {
      const Entries expected = expected_transpose(a, modes);
      EXPECT_TRUE(by_transpose_tensor(a, modes, route(0b10101)) == expected);
      EXPECT_TRUE(by_transpose_fibers(a, modes, route()) == tree_of(expected));
    }
  }
}

TEST_F(TransposeOnOpenCl, Conjugates) {
  const Entries a = stably_sorted(random_entries({50, 500}, 900, 16), {0});
  Entries expected = expected_transpose(a, {1, 0});
  for (std::size_t k = 15; k < expected.values.size(); k += 16) expected.values[k] ^= 0x80;
  for (Route way : {route(), route(0, true)}) {
    way.conjugate = true;
    EXPECT_TRUE(by_transpose_matrix(a, way) == expected);
  }
}

TEST_F(TransposeOnOpenCl, RefusesAndWritesNothing) {
  Entries a = stably_sorted(random_entries({50, 500}, 900, 8), {0});
  const auto transpose = [&] { by_transpose_matrix(a, route()); };
  reset({.memory_limit = 20'000});
  EXPECT_THAT(transpose, ThrowsMessage<MemoryError>(HasSubstr("the transposition needs")));
  reset({.gpu_share = 0.5});
  EXPECT_THAT(transpose, ThrowsMessage<DeviceError>(HasSubstr("cannot share")));
  reset({.progress = [](const Progress&) { return false; }});
  EXPECT_THROW(transpose(), Cancelled);
  reset({});
  a.coordinates[1][123] = 500;
  EXPECT_THAT(transpose, ThrowsMessage<InputError>(HasSubstr("entry 123 has 500")));
}

}  // namespace
}  // namespace yoke::test

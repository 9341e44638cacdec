#include <array>

#include "bindings/c/fixture.hpp"

namespace yoke::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using CTranspose = CFixture;

const std::vector<std::vector<Complex>> wide_matrix{{0, {1, 2}, 3}, {{0, 4}, 5, 0}};
const std::vector<std::vector<Complex>> its_adjoint{{0, {0, -4}}, {{1, -2}, 5}, {3, 0}};

TEST_F(CTranspose, GivesTheAdjointOrTheOtherLayoutWithAnyBases) {
  for (const int from : {0, 1}) {
    for (const int to : {0, 1}) {
      for (const int layout : {YOKE_BY_ROWS, YOKE_BY_COLUMNS}) {
        const bool is_adjoint = layout == YOKE_BY_ROWS;
        const Compressed<int, Complex> a(wide_matrix, YOKE_COMPLEX_DOUBLE, YOKE_BY_ROWS, from);
        Compressed<std::int64_t, Complex> result(is_adjoint ? its_adjoint : wide_matrix,
                                                 YOKE_COMPLEX_DOUBLE, layout, to);
        const auto expected = result;
        std::ranges::fill(result.starts, -1);
        std::ranges::fill(result.indices, -1);
        std::ranges::fill(result.values, -1);
        ASSERT_THAT(yoke_transpose_matrix(context, &a.matrix, is_adjoint, &result.matrix),
                    succeeds());
        EXPECT_EQ(result.starts, expected.starts);
        EXPECT_EQ(result.indices, expected.indices);
        EXPECT_EQ(result.values, expected.values);
      }
    }
  }
}

TEST_F(CTranspose, TakesAPatternAndRefusesAResultThatDoesNotFit) {
  Compressed<int, Complex> a(wide_matrix, YOKE_COMPLEX_DOUBLE, YOKE_BY_ROWS, 1);
  Compressed<int, Complex> result(its_adjoint, YOKE_COMPLEX_DOUBLE, YOKE_BY_ROWS, 1);
  std::ranges::fill(result.indices, -1);
  EXPECT_THAT(yoke_transpose_matrix(context, &a.matrix, 0, &a.matrix), is_refused("must be 3 x 2"));
  result.matrix.scalar = YOKE_FLOAT;
  EXPECT_THAT(yoke_transpose_matrix(context, &a.matrix, 0, &result.matrix), is_refused("float"));
  a.matrix.values = nullptr;
  EXPECT_THAT(yoke_transpose_matrix(context, &a.matrix, 0, &result.matrix), is_refused("null"));
  EXPECT_THAT(result.indices, Each(-1));

  result.matrix.values = nullptr;
  ASSERT_THAT(yoke_transpose_matrix(context, &a.matrix, 0, &result.matrix), succeeds());
  EXPECT_THAT(result.indices, ElementsAre(2, 1, 2, 1));
}

TEST_F(CTranspose, SortsATensorByItsNewModes) {
  for (const int base : {0, 1}) {
    const auto counted = [&](int a, int b, int c) {
      return std::array{a + base, b + base, c + base};
    };
    const std::array<std::int64_t, 3> shape{2, 3, 4};
    std::array given{counted(0, 0, 1), counted(0, 2, 1), counted(3, 0, 1)};
    std::array<std::array<int, 3>, 3> found{};
    const std::array<void*, 3> inputs{given[0].data(), given[1].data(), given[2].data()};
    const std::array<void*, 3> outputs{found[0].data(), found[1].data(), found[2].data()};
    std::array<float, 3> values{10, 20, 30};
    std::array<float, 3> moved{};
    const yoke_sparse_tensor a{3,          shape.data(), 3,   inputs.data(), values.data(),
                               YOKE_FLOAT, YOKE_INT32,   base};
    EXPECT_THAT(
        yoke_transpose_tensor(context, &a, counted(3, 0, 1).data(), outputs.data(), moved.data()),
        is_refused("there is no mode"));
    ASSERT_THAT(
        yoke_transpose_tensor(context, &a, counted(2, 0, 1).data(), outputs.data(), moved.data()),
        succeeds());
    EXPECT_THAT(found, ElementsAre(counted(0, 1, 3), counted(0, 1, 0), counted(2, 1, 0)));
    EXPECT_THAT(moved, ElementsAre(20, 30, 10));
  }
}

}  // namespace
}  // namespace yoke::test

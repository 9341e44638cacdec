// What clients read from a factor's arrays, and which matrices get a factor at all.

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "compat/fixture.hpp"
#include "support/devices.hpp"

namespace yoke::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

/// The matrix of an LL' or LDL' factor by columns, from its fields alone, as CHOLMOD documents
/// them.
std::vector<double> product_of_fields(const cholmod_factor& l) {
  const auto n = static_cast<int>(l.n);
  const auto at = [](const void* array, int k) { return static_cast<const int*>(array)[k]; };
  const auto* const x = static_cast<const double*>(l.x);
  std::vector<double> lower(l.n * l.n);
  for (int s = 0; l.is_super && s < static_cast<int>(l.nsuper); ++s) {
    const int height = at(l.pi, s + 1) - at(l.pi, s);
    for (int k = 0; k < at(l.px, s + 1) - at(l.px, s); ++k) {
      lower[(at(l.super, s) + k / height) * n + at(l.s, at(l.pi, s) + k % height)] =
          x[at(l.px, s) + k];
    }
  }
  for (int j = 0; !l.is_super && j < n; ++j) {
    for (int k = at(l.p, j); k < at(l.p, j) + at(l.nz, j); ++k) lower[j * n + at(l.i, k)] = x[k];
  }
  std::vector<double> product(l.n * l.n);
  for (int j = 0; j < n; ++j) {
    const double d = l.is_ll ? 1 : std::exchange(lower[j * n + j], 1);
    for (int k = 0; k < n * n; ++k) {
      product[at(l.Perm, k / n) * n + at(l.Perm, k % n)] +=
          lower[j * n + k % n] * d * lower[j * n + k / n];
    }
  }
  return product;
}

class CholmodFactor : public CholmodFixture, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    CholmodFixture::SetUp();
    c->useGPU = GetParam();
    if (GetParam() == 1 && !why_no_gpu().empty()) GTEST_SKIP() << why_no_gpu();
  }

  void keep_natural_order() {
    c->nmethods = 1;
    c->method[0].ordering = CHOLMOD_NATURAL;
  }

  /// The five-point Laplacian of a square grid.
  cholmod_sparse* grid(int side) {
    const int n = side * side;
    std::string text = fmt::format("{0} {0} {1}\n", n, 3 * n - 2 * side);
    for (int k = 1; k <= n; ++k) {
      text += fmt::format("{0} {0} 4\n", k);
      if (k % side != 0) text += fmt::format("{} {} -1\n", k + 1, k);
      if (k + side <= n) text += fmt::format("{} {} -1\n", k + side, k);
    }
    return read(text);
  }
};
INSTANTIATE_TEST_SUITE_P(, CholmodFactor, testing::Values(0, 1),
                         [](const auto& instance) { return instance.param ? "cuda" : "cpu"; });

TEST_P(CholmodFactor, TheArraysHoldTheWholeFactorInEveryForm) {
  cholmod_sparse* const a = grid(11);
  cholmod_sparse* const w = read("121 1 2\n3 1 1\n90 1 2\n");
  for (int form = 0; form < 6; ++form) {
    SCOPED_TRACE(form);
    c->supernodal = form % 3 == 0 ? CHOLMOD_SUPERNODAL : CHOLMOD_SIMPLICIAL;
    c->final_ll = form % 3 == 1;
    c->postorder = form < 3;
    std::vector<int> order(121);
    for (int k = 0; k < 121; ++k) order[k] = k * 50 % 121;
    cholmod_factor* const l =
        keep(cholmod_analyze_p(a, c->postorder ? nullptr : order.data(), nullptr, 0, c));
    std::vector<double> expected = values_of(a);
    ASSERT_TRUE(cholmod_factorize(a, l, c));
    EXPECT_THAT(product_of_fields(*l), Pointwise(DoubleNear(1e-13), expected));

    double shift[2] = {0.5, 0};
    ASSERT_TRUE(cholmod_factorize_p(a, shift, nullptr, 0, l, c));
    for (std::size_t k = 0; k < 121; ++k) expected[k * 122] += 0.5;
    EXPECT_THAT(product_of_fields(*l), Pointwise(DoubleNear(1e-13), expected));
    EXPECT_THAT(product_of_fields(*keep(cholmod_copy_factor(l, c))),
                Pointwise(DoubleNear(1e-13), expected));

    ASSERT_TRUE(cholmod_updown(1, w, l, c));
    const std::size_t first = static_cast<int*>(l->Perm)[2];
    const std::size_t second = static_cast<int*>(l->Perm)[89];
    expected[first * 122] += 1;
    expected[second * 122] += 4;
    expected[first * 121 + second] = expected[second * 121 + first] += 2;
    EXPECT_THAT(product_of_fields(*l), Pointwise(DoubleNear(1e-13), expected));
  }
}

TEST_P(CholmodFactor, AClientMayAskForTheDiagonalAlone) {
  keep_natural_order();
  c->diagonal_only = 1;
  cholmod_factor* const l = factored(second_difference(3));
  EXPECT_THAT(std::vector(static_cast<int*>(l->p), static_cast<int*>(l->p) + 4),
              ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(std::vector(static_cast<double*>(l->x), static_cast<double*>(l->x) + l->nzmax),
              Pointwise(DoubleNear(1e-15), {2.0, 1.5, 4.0 / 3}));

  ASSERT_TRUE(cholmod_change_factor(CHOLMOD_REAL, 0, 0, 1, 1, l, c));
  EXPECT_THAT(product_of_fields(*l), Pointwise(DoubleNear(1e-15), values_of(second_difference(3))));

  setenv("YOKE_CHOLMOD_DIAGONAL_ONLY", "1", 1);
  cholmod_common other;
  cholmod_start(&other);
  unsetenv("YOKE_CHOLMOD_DIAGONAL_ONLY");
  EXPECT_EQ(other.diagonal_only, 1);
}

TEST_P(CholmodFactor, GrowthSpoilsNeitherTheAnswerNorD) {
  keep_natural_order();
  cholmod_sparse* const a = read(
      "4 4 9\n1 1 -1e-16\n2 1 -2.5\n3 1 -2.5\n2 2 -0.2\n3 2 -1.2\n4 2 -0.6\n3 3 -0.2\n4 3 -0.6\n4 "
      "4 -1.2\n");
  cholmod_factor* const l = factored(a);
  EXPECT_LT(residual(a, l), 1e-15);
  double determinant = 1;
  for (int j = 0; j < 4; ++j) determinant *= static_cast<double*>(l->x)[static_cast<int*>(l->p)[j]];
  EXPECT_NEAR(determinant, 15, 1e-13);
  EXPECT_TRUE(heard.empty());
}

TEST_P(CholmodFactor, ANearlySingularMatrixPassesOnlyIfItIsDefinite) {
  for (const int form : {CHOLMOD_SIMPLICIAL, CHOLMOD_SUPERNODAL}) {
    c->supernodal = form;
    EXPECT_EQ(factored(read("2 2 3\n1 1 1\n2 1 1\n2 2 1.0000000000000002\n"))->minor, 2);
  }
  c->supernodal = CHOLMOD_SIMPLICIAL;
  EXPECT_EQ(factored(read("2 2 3\n1 1 1\n2 1 1\n2 2 0.9999999999999999\n"))->minor, 2);
  EXPECT_TRUE(heard.empty());

  EXPECT_LT(factored(read("3 3 4\n1 1 1\n2 1 1\n2 2 1.0000000000000002\n3 3 -1\n"))->minor, 3);
  expect_failure(CHOLMOD_NOT_POSDEF, "numerically singular");
}

/// Eigen looks only at `minor`, and would go on with the earlier factor.
TEST_P(CholmodFactor, ValuesThatWouldBeIgnoredAreRefusedAndLeaveNoFactor) {
  cholmod_sparse* const a = second_difference(5);
  a->stype = -a->stype;
  EXPECT_EQ(factored(a)->minor, 0);
  expect_failure(CHOLMOD_INVALID, "are in the upper one");

  cholmod_sparse* const z = read("2 2 3\n1 1 2 0\n2 1 -1 0\n2 2 2 0\n");
  cholmod_factor* const l = factored(z);
  static_cast<double*>(z->x)[1] = 1;
  EXPECT_FALSE(cholmod_factorize(z, l, c));
  expect_failure(CHOLMOD_INVALID, "is not real");
  EXPECT_EQ(l->minor, 0);
}

}  // namespace
}  // namespace yoke::test

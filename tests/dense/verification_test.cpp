// What `lu_factor` and `lu_solve` refuse, and what they must not.

#include <gmock/gmock.h>

#include <cmath>

#include "dense/dense.hpp"
#include "support/devices.hpp"
#include "support/matrices.hpp"
#include "yoke/error.hpp"

namespace yoke::lu {
namespace {

using test::HostMatrix;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr std::array orders{Layout::row_major, Layout::column_major};

template <class Entry>
HostMatrix square(Index n, Entry entry, Layout order = Layout::column_major) {
  HostMatrix a(n, n, order);
  for (Index k = 0; k < n * n; ++k) a(k % n, k / n) = entry(k % n, k / n);
  return a;
}

HostMatrix hilbert(Index n) {
  return square(n, [](Index i, Index j) { return 1.0 / static_cast<double>(i + j + 1); });
}

class VerifiedLu : public test::OnDevice {
 protected:
  void expect_singular(HostMatrix a) {
    EXPECT_THAT([&] { factor(context(), a.view()); },
                ThrowsMessage<SingularMatrixError>(HasSubstr("singular")))
        << a.rows();
  }
};
YOKE_ON_EVERY_DEVICE(VerifiedLu);

TEST_P(VerifiedLu, NanAndInfinityAreRefusedAndNothingIsLost) {
  for (const Layout order : orders) {
    for (const double bad : {std::nan(""), -HUGE_VAL}) {
      const HostMatrix original = HostMatrix::random(600, 600, order, 24);
      HostMatrix a = original;
      a(400, 599) = bad;
      EXPECT_THAT([&] { factor(context(), a.view()); },
                  ThrowsMessage<InputError>(HasSubstr("NaN or infinity in row 400")));
      a(400, 599) = original(400, 599);
      ASSERT_EQ(distance(original, a), 0);

      const std::vector<Index> pivots = factor(context(), a.view());
      HostMatrix b(600, 2, order);
      b(7, 1) = bad;
      EXPECT_THAT([&] { solve(context(), a.view(), pivots, b.view()); },
                  ThrowsMessage<InputError>(HasSubstr("right-hand side has NaN")));
      b(7, 1) = 0;
      EXPECT_EQ(distance(HostMatrix(600, 2), b), 0);
    }
  }
}

TEST_P(VerifiedLu, ASolutionThatOverflowsIsRefused) {
  HostMatrix a = square(1, [](Index, Index) { return 1e-200; });
  HostMatrix b = square(1, [](Index, Index) { return 1e200; });
  const std::vector<Index> pivots = factor(context(), a.view());
  EXPECT_THAT([&] { solve(context(), a.view(), pivots, b.view()); },
              ThrowsMessage<NumericalError>(HasSubstr("overflows")));
}

TEST_P(VerifiedLu, AMatrixThatIsSingularToWorkingPrecisionIsRefused) {
  expect_singular(square(3, [](Index i, Index j) { return static_cast<double>(3 * i + j + 1); }));
  expect_singular(hilbert(14));
  // Every pivot is 1, and the inverse has an entry of 2^68.
  expect_singular(square(70, [](Index i, Index j) { return i == j ? 1 : i < j ? -1 : 0; }));
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Index n = seed < 195 ? 2 + seed % 20 : 300;
    expect_singular(product(HostMatrix::random(n, n - 1, orders[seed % 2], seed),
                            HostMatrix::random(n - 1, n, Layout::column_major, seed + 1000)));
  }
}

TEST_P(VerifiedLu, AnIllConditionedOrBadlyScaledMatrixPasses) {
  HostMatrix honest = hilbert(11);  // its condition number is 5e14
  EXPECT_NO_THROW(factor(context(), honest.view()));

  constexpr Index n = 12;
  const auto scale = [](Index k) { return std::pow(1e5, k - n / 2); };
  for (const auto [rows, cols] : {std::array{1, 0}, {0, 1}, {1, 1}}) {
    for (const Layout order : orders) {
      const auto entry = [&, rows = rows, cols = cols](Index i, Index j) {
        const double band = i == j ? 4 : std::abs(i - j) == 1 ? -1 : 0;
        return std::pow(scale(i), rows) * band * std::pow(scale(j), cols);
      };
      HostMatrix a = square(n, entry, order);
      HostMatrix x(n, 1);
      for (Index k = 0; k < n; ++k) x(k, 0) = std::pow(scale(k), -cols);
      HostMatrix b = product(a, x);
      solve(context(), a.view(), factor(context(), a.view()), b.view());
      for (Index k = 0; k < n; ++k) EXPECT_NEAR(b(k, 0) / x(k, 0), 1, 1e-8) << rows << cols;
    }
  }
}

TEST_P(VerifiedLu, GrowthIsRefusedAndIsNotCalledSingular) {
  const auto is_unstable =
      ThrowsMessage<NumericalError>(AllOf(HasSubstr("growth"), Not(HasSubstr("singular"))));
  // Wilkinson's matrix: the last column doubles at each step, and the condition is about n.
  for (const Index n : {60, 200, 1100}) {
    HostMatrix a = square(n, [n](Index i, Index j) {
      return i == j || j == n - 1 ? 1 : i > j ? -1 : 0;
    });
    EXPECT_THAT([&] { factor(context(), a.view()); }, is_unstable) << n;
  }
  // The large first row wins the pivot, and x(0) is lost.
  HostMatrix a = square(2, [](Index i, Index j) { return i == 0 && j == 1 ? 1e20 : 1; });
  EXPECT_THAT([&] { factor(context(), a.view()); }, is_unstable);
}

}  // namespace
}  // namespace yoke::lu

// FP64 products from those of 8-bit integers, and LU with them.

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "core/norms.hpp"
#include "dense/dense.hpp"
#include "dense/emulation/update.hpp"
#include "dense/factors.hpp"
#include "support/devices.hpp"
#include "support/matrices.hpp"

namespace yoke::lu {
namespace {

using test::DeviceMatrix;
using test::HostMatrix;

class Emulated : public test::OnDevice {
 protected:
  /// C - A B, or nothing if the operands are left to FP64. The tiles are small and ragged.
  std::optional<HostMatrix> product(const HostMatrix& a, const HostMatrix& b, const HostMatrix& c,
                                    int moduli = LuOptions::fp64_grade_moduli) {
    const DeviceMatrix left(context(), a);
    const DeviceMatrix right(context(), b);
    const DeviceMatrix result(context(), c);
    EmulatedProduct emulated(device(), {moduli, c.rows(), a.cols(), c.cols(), 40, 33});
    const auto await = [&](const device::Event& event) { context().await(device(), event, {}); };
    if (!emulated.admits(queue(), left.ref(), right.ref(), await)) return std::nullopt;
    emulated.subtract(queue(), left.ref(), right.ref(), result.ref());
    return result.download();
  }

  /// The greatest error of -A B relative to |A| |B|, against sums in extended precision.
  double error(const HostMatrix& a, const HostMatrix& b, int moduli) {
    const auto found = product(a, b, HostMatrix(a.rows(), b.cols(), Layout::row_major), moduli);
    double worst = found ? 0 : HUGE_VAL;
    for (Index i = 0; found && i < a.rows(); ++i) {
      for (Index j = 0; j < b.cols(); ++j) {
        long double sum = (*found)(i, j);
        long double size = std::numeric_limits<double>::min();
        for (Index k = 0; k < a.cols(); ++k) {
          sum += static_cast<long double>(a(i, k)) * b(k, j);
          size += std::abs(a(i, k) * b(k, j));
        }
        raise_to(worst, static_cast<double>(std::abs(sum) / size));
      }
    }
    return worst;
  }

  /// Of the flops of `lu::factor` with emulation, after it is checked entry by entry:
  /// |P A - L U| <= 20 epsilon |L| |U|.
  double emulated_share(const HostMatrix& a) {
    const Index n = a.rows();
    HostMatrix lu = a;
    context().ledger().clear();
    const std::vector<double> origins =
        origins_of(factor(context(), lu.ref(), {.emulation_moduli = 14}), n);
    for (Index i = 0; i < n; i += 37) {
      for (Index j = 0; j < n; j += 5) {
        long double rest = a(static_cast<Index>(origins[i]), j);
        double size = 0;
        for (Index k = 0; k <= std::min(i, j); ++k) {
          const long double term = static_cast<long double>(k < i ? lu(i, k) : 1) * lu(k, j);
          rest -= term;
          size += std::abs(static_cast<double>(term));
        }
        EXPECT_LE(std::abs(rest), 20 * std::numeric_limits<double>::epsilon() * size);
      }
    }
    const std::vector<Step>& steps = context().ledger().steps();
    const auto step = std::ranges::find(steps, EmulatedUpdate::step_name, &Step::name);
    return step == steps.end() ? 0 : step->flops / real_product(2.0 / 3, n, n, n);
  }

  static HostMatrix left(Index rows, Index depth) {
    return HostMatrix::random(rows, depth, Layout::column_major, 21);
  }
  static HostMatrix right(Index depth, Index cols) {
    return HostMatrix::random(depth, cols, Layout::row_major, 22);
  }

  static void scale(HostMatrix& a, const std::function<double(Index, Index)>& factor) {
    for (Index i = 0; i < a.rows(); ++i) {
      for (Index j = 0; j < a.cols(); ++j) a(i, j) *= factor(i, j);
    }
  }
};

YOKE_ON_EVERY_DEVICE(Emulated);

TEST_P(Emulated, FourteenModuliAreAsAccurateAsDoublesAndEachFewerLosesFourBits) {
  const HostMatrix a = left(45, 300);
  const HostMatrix b = right(300, 37);
  for (const int moduli : {14, 15, 16}) EXPECT_LT(error(a, b, moduli), 3e-16) << moduli;
  EXPECT_THAT(error(a, b, 12), testing::AllOf(testing::Gt(2e-15), testing::Lt(5e-14)));
  EXPECT_THAT(error(a, b, 10), testing::AllOf(testing::Gt(4e-13), testing::Lt(1e-11)));
}

TEST_P(Emulated, ProductsAtTheBoundOfCauchyAndSchwarzDoNotWrapAround) {
  for (const Index depth : {Index{1}, Index{129}, deepest_emulation}) {
    HostMatrix a = left(2, depth);
    HostMatrix b = right(depth, 2);
    for (Index k = 0; k < depth; ++k) {
      a(1, k) = 3;
      b(k, 0) = a(0, k);
      b(k, 1) = -7;
    }
    EXPECT_LT(error(a, b, 14), depth == deepest_emulation ? 5e-15 : 1e-15) << depth;
    EXPECT_LT(error(a, b, 16), 1e-15) << depth;
  }
}

TEST_P(Emulated, RowsAndColumnsMayHaveAnyScalesOrBeZero) {
  HostMatrix a = left(50, 200);
  HostMatrix b = right(200, 40);
  scale(a, [](Index i, Index) { return i == 7 ? 0 : std::pow(10, 4 * i - 100); });
  scale(b, [](Index, Index j) { return j == 39 ? 0 : std::pow(10, 90 - 5 * j); });
  EXPECT_LT(error(a, b, 14), 3e-16);
}

TEST_P(Emulated, LeavesToDoublesWhatItWouldSpoil) {
  const HostMatrix c(41, 35, Layout::row_major);
  const auto admits = [&](const std::function<double(Index)>& factor, bool in_a) {
    HostMatrix a = left(41, 64);
    HostMatrix b = right(64, 35);
    scale(a, [&](Index i, Index k) { return in_a && i == 40 ? factor(k) : 1; });
    scale(b, [&](Index k, Index j) { return !in_a && j == 34 ? factor(k) : 1; });
    return product(a, b, c).has_value();
  };
  for (const bool in_a : {true, false}) {
    EXPECT_TRUE(admits([](Index k) { return std::pow(1.02, k); }, in_a));
    EXPECT_FALSE(admits([](Index k) { return std::pow(1.5, k); }, in_a));
    for (const double odd : {HUGE_VAL, std::nan(""), 1e5, 1e200}) {
      EXPECT_FALSE(admits([=](Index k) { return k == 63 ? odd : 1; }, in_a)) << odd;
    }
    for (const double all : {1e-320, 1e-170, 1e170}) {
      EXPECT_FALSE(admits([=](Index) { return all; }, in_a)) << all;
    }
  }
}

TEST_P(Emulated, LuIsAccurateEntryByEntryOnGradedMatrices) {
  // The simulated GPU emulates in plain loops, so it gets one panel, with few rows below.
  const Index n = GetParam() == "cuda" ? 3000 : 800;
  const HostMatrix even = HostMatrix::random(n, n, Layout::row_major, 23);
  const auto grade = [&](Index k) { return std::pow(1e-60, real_product(k) / real_product(n)); };
  HostMatrix by_columns = even;
  HostMatrix by_rows = even;
  scale(by_columns, [&](Index, Index j) { return grade(j); });
  scale(by_rows, [&](Index i, Index) { return grade(i); });
  EXPECT_EQ(emulated_share(by_columns) > 0.2, GetParam() != "cpu");
  EXPECT_EQ(emulated_share(by_rows), 0);
}

TEST_P(Emulated, RefusesModuliOutOfRange) {
  HostMatrix a = left(3, 3);
  for (const int moduli : {-1, 9, 17}) {
    EXPECT_THROW(factor(context(), a.ref(), {moduli}), InputError);
  }
}

}  // namespace
}  // namespace yoke::lu

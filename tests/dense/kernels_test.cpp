#include "dense/kernels.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "dense/panel.hpp"
#include "support/devices.hpp"
#include "support/matrices.hpp"

namespace yoke::lu {
namespace {

using test::DeviceMatrix;
using test::HostMatrix;

constexpr std::array layouts{Layout::row_major, Layout::column_major};
constexpr std::array<std::pair<Index, Index>, 6> block_shapes{
    {{0, 5}, {1, 1}, {33, 1}, {31, 65}, {129, 7}, {300, 1100}}};

/// A matrix with small entries off its diagonal, and one of its two triangles.
std::pair<HostMatrix, HostMatrix> well_conditioned(Index n, Layout order, bool upper) {
  HostMatrix both = HostMatrix::random(n, n, order, 7);
  HostMatrix triangle(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      both(i, j) = i == j ? 3 + both(i, j) : both(i, j) / static_cast<double>(n);
      if (upper ? i <= j : i > j) triangle(i, j) = both(i, j);
    }
    if (!upper) triangle(j, j) = 1;
  }
  return {both, triangle};
}

class LuKernels : public test::OnDevice {
 protected:
  Kernels& kernels() { return kernels_for(device()); }

  /// Factors `a` as one panel, and compares pivots, factors and origins with the textbook's.
  void expect_panel_as_reference(const HostMatrix& a, double tolerance) {
    const DeviceMatrix source(context(), a);
    const DeviceMatrix storage(context(), HostMatrix(a.rows(), a.cols() + 1));
    const device::Buffer<int> device_pivots(device(), a.cols());
    Panel<double>({0, a.cols()}, a.rows(), storage.ref().data)
        .factor(kernels(), queue(), source.ref(), device_pivots.data());
    std::vector<int> pivots(a.cols());
    queue().copy(device::Copy::array(device_pivots.data(), pivots.data(), a.cols()));
    const HostMatrix found = storage.download();

    HostMatrix expected = a;
    const std::vector<Index> expected_pivots = reference_lu(expected);
    ASSERT_EQ(std::vector<Index>(pivots.begin(), pivots.end()), expected_pivots);
    EXPECT_LE(distance(expected, found), tolerance);
    std::vector<double> origins(a.rows());
    std::iota(origins.begin(), origins.end(), 0.0);
    for (Index k = 0; k < a.cols(); ++k) std::swap(origins[k], origins[pivots[k]]);
    EXPECT_TRUE(std::equal(origins.begin(), origins.end(), found.ref().at(0, a.cols())));
  }
};
YOKE_ON_EVERY_DEVICE(LuKernels);

TEST_P(LuKernels, CopyBetweenAnyOrders) {
  for (const auto& [rows, cols] : block_shapes) {
    for (const Layout from_order : layouts) {
      for (const Layout to_order : layouts) {
        const HostMatrix source = HostMatrix::random(rows, cols, from_order, 1);
        const DeviceMatrix from(context(), source);
        const DeviceMatrix to(context(), HostMatrix(rows, cols, to_order));
        kernels().copy(queue(), from.ref(), to.ref());
        EXPECT_EQ(distance(source, to.download()), 0) << rows << " x " << cols;
      }
    }
  }
}

TEST_P(LuKernels, TransposeInPlace) {
  for (const Index n : {1, 32, 33, 101}) {
    HostMatrix expected = HostMatrix::random(n, n, Layout::column_major, 2);
    const DeviceMatrix a(context(), expected);
    kernels().transpose_in_place(queue(), a.ref());
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < j; ++i) std::swap(expected(i, j), expected(j, i));
    }
    EXPECT_EQ(distance(expected, a.download()), 0) << n;
  }
}

TEST_P(LuKernels, MeasureScaledRowsAndColumns) {
  for (const Layout order : layouts) {
    for (const auto& [rows, cols] : block_shapes) {
      const HostMatrix a = HostMatrix::random(rows, cols, order, 3);
      // Columns of scalings, maxima and sums, each for the rows and then the columns.
      HostMatrix expected(rows + cols, 3);
      for (Index k = 0; k < rows + cols; ++k) expected(k, 0) = static_cast<double>(1 + k % 7);
      const DeviceMatrix found(context(), expected);
      const DeviceMatrix source(context(), a);
      const auto norms_from = [&](Index k) {
        return LineNorms{found.ref().at(k, 0), found.ref().at(k, 1), found.ref().at(k, 2)};
      };
      kernels().measure(queue(), source.ref(), norms_from(0), norms_from(rows));
      for (Index k = 0; k < rows * cols; ++k) {
        const Index i = k % rows;
        const Index j = k / rows;
        const double entry = expected(i, 0) * std::abs(a(i, j)) * expected(rows + j, 0);
        for (const Index line : {i, rows + j}) {
          expected(line, 1) = std::max(expected(line, 1), entry);
          expected(line, 2) += entry;
        }
      }
      EXPECT_LT(distance(expected, found.download()), 1e-9) << rows << " x " << cols;
    }
  }
}

TEST_P(LuKernels, GatherRowsEqualsOneInterchangeAfterAnother) {
  constexpr Index rows = 60;
  constexpr Index cols = 1500;
  std::mt19937 random(3);
  for (const Index count : {1, 25, 60}) {
    HostMatrix expected = HostMatrix::random(rows, cols, Layout::row_major, 4);
    const DeviceMatrix a(context(), expected);
    HostMatrix origins(rows, 1);
    std::iota(&origins(0, 0), &origins(0, 0) + rows, 0.0);
    for (Index k = 0; k < count; ++k) {
      const Index pivot = std::uniform_int_distribution<Index>(k, rows - 1)(random);
      std::swap(origins(k, 0), origins(pivot, 0));
      for (Index j = 0; j < cols; ++j) std::swap(expected(k, j), expected(pivot, j));
    }
    const DeviceMatrix device_origins(context(), origins);
    const DeviceMatrix top(context(), HostMatrix(count, cols, Layout::row_major));
    kernels().gather_rows(queue(), a.ref(), device_origins.ref().data, top.ref());
    kernels().copy(queue(), top.ref(), a.ref().row_block({0, count}));
    EXPECT_EQ(distance(expected, a.download()), 0) << count;
  }
}

TEST_P(LuKernels, SubtractProductInAnyOrders) {
  constexpr Index depth = 19;
  for (const auto& [rows, cols] : block_shapes) {
    for (int choice = 0; choice < 8; ++choice) {
      const HostMatrix a = HostMatrix::random(rows, depth, layouts[choice % 2], 5);
      const HostMatrix b = HostMatrix::random(depth, cols, layouts[choice / 2 % 2], 6);
      const DeviceMatrix device_a(context(), a);
      const DeviceMatrix device_b(context(), b);
      const DeviceMatrix c(context(), HostMatrix(rows, cols, layouts[choice / 4]));
      const DeviceMatrix exact(context(), product(a, b));
      kernels().copy(queue(), exact.ref(), c.ref());
      kernels().subtract_product(queue(), device_a.ref(), device_b.ref(), c.ref());
      EXPECT_LE(distance(HostMatrix(rows, cols), c.download()), depth * depth * 0x1p-53)
          << rows << " x " << cols << ", layouts " << choice;
    }
  }
}

TEST_P(LuKernels, SolveWithEitherTriangleInAnyOrders) {
  for (const auto& [n, cols] : {std::pair<Index, Index>{1, 3}, {37, 1}, {128, 18}, {801, 5}}) {
    for (int choice = 0; choice < 8; ++choice) {
      const bool upper = choice / 4 == 1;
      const auto [both, triangle] = well_conditioned(n, layouts[choice % 2], upper);
      const HostMatrix x = HostMatrix::random(n, cols, Layout::column_major, 8);
      const DeviceMatrix t(context(), both);
      const DeviceMatrix given(context(), product(triangle, x));
      const DeviceMatrix b(context(), HostMatrix(n, cols, layouts[choice / 2 % 2]));
      kernels().copy(queue(), given.ref(), b.ref());
      kernels().solve_triangular(queue(), upper ? Triangle::upper : Triangle::unit_lower, t.ref(),
                                 b.ref());
      EXPECT_LE(distance(x, b.download()), 8 * static_cast<double>(n) * 0x1p-53)
          << n << ", choice " << choice;
    }
  }
}

TEST_P(LuKernels, PanelsOfEveryShape) {
  // On a GPU of 132 multiprocessors the tall ones take each shape of the strip kernel in turn.
  for (const auto& [rows, cols] : {std::pair<Index, Index>{1, 1},
                                   {5, 5},
                                   {33, 33},
                                   {257, 150},
                                   {700, 300},
                                   {4200, 140},
                                   {12'001, 35},
                                   {40'001, 19},
                                   {140'001, 11},
                                   {280'001, 6}}) {
    if (GetParam() == "cuda" && rows > Index{4096} * device().info().units) continue;
    SCOPED_TRACE(testing::Message() << rows << " x " << cols);
    expect_panel_as_reference(HostMatrix::random(rows, cols, Layout::row_major, 9), 1e-11);
  }
}

TEST_P(LuKernels, TiesGoToTheFirstRowAndZeroColumnsArePassedOver) {
  HostMatrix a(2000, 4, Layout::row_major);
  for (const Index row : {1999, 700, 300}) a(row, 0) = row == 300 ? -2 : 2;
  for (const Index row : {0, 250}) a(row, 2) = 4;  // row 0 has moved to 300 by then
  a(1500, 3) = 1;
  expect_panel_as_reference(a, 0);
}

}  // namespace
}  // namespace yoke::lu

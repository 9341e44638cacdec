// LU of every scalar, and `DenseSolver`, against products and eliminations in long double.

#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <random>

#include "dense/operand.hpp"
#include "dense/precision.hpp"
#include "support/devices.hpp"
#include "yoke/yoke.hpp"

namespace yoke::lu {
namespace {

using Exact = std::complex<long double>;

constexpr std::array both_layouts{Layout::column_major, Layout::row_major};
constexpr std::array all_operators{Operator::plain, Operator::transpose, Operator::adjoint};

/// A matrix on the host, with a gap after each line.
template <class T>
struct Sample {
  Sample(Index rows, Index cols, Layout layout, unsigned seed)
      : shape{nullptr, rows, cols, 0, layout} {
    shape.stride = shape.line_length() + 3;
    entries.resize(shape.lines() * shape.stride);
    std::mt19937 random(seed);
    std::uniform_real_distribution<Real<T>> part(-1, 1);
    for (T& entry : entries) {
      entry = part(random);
      if constexpr (is_complex_v<T>) entry.imag(part(random));
    }
  }

  MatrixView<T> view() {
    return {entries.data(), shape.rows, shape.cols, shape.stride, shape.layout};
  }
  T& operator()(Index i, Index j) { return view()(i, j); }
  Exact exact(Index i, Index j) { return {std::real(view()(i, j)), std::imag(view()(i, j))}; }

  MatrixView<T> shape;
  std::vector<T> entries;
};

template <class T>
double row_backward_error(Sample<T>& a, Operator op, Sample<T>& x, Sample<T>& b) {
  long double worst = 0;
  for (Index col = 0; col < b.shape.cols; ++col) {
    long double x_norm = 0;
    for (Index i = 0; i < b.shape.rows; ++i) x_norm = std::max(x_norm, std::abs(x.exact(i, col)));
    for (Index i = 0; i < b.shape.rows; ++i) {
      Exact residual = b.exact(i, col);
      long double row_norm = 0;
      for (Index j = 0; j < b.shape.rows; ++j) {
        const Exact entry = op == Operator::plain ? a.exact(i, j) : a.exact(j, i);
        residual -= (op == Operator::adjoint ? std::conj(entry) : entry) * x.exact(j, col);
        row_norm += std::sqrt(entry.real() * entry.real() + entry.imag() * entry.imag());
      }
      const long double error =
          std::abs(residual) / (row_norm * x_norm + std::abs(b.exact(i, col)));
      if (std::isnan(error)) return HUGE_VAL;
      worst = std::max(worst, error);
    }
  }
  return static_cast<double>(worst);
}

/// The complex logarithm of the determinant, by textbook elimination.
template <class T>
Exact exact_log_determinant(Sample<T>& a) {
  const Index n = a.shape.rows;
  std::vector<std::vector<Exact>> rows(n, std::vector<Exact>(n));
  for (Index k = 0; k < n * n; ++k) rows[k / n][k % n] = a.exact(k / n, k % n);
  Exact sum = 0;
  for (Index k = 0; k < n; ++k) {
    const auto pivot = std::ranges::max_element(rows.begin() + k, rows.end(), {},
                                                [&](const auto& row) { return std::abs(row[k]); });
    sum += std::log(pivot == rows.begin() + k ? (*pivot)[k] : -(*pivot)[k]);
    pivot->swap(rows[k]);
    for (Index i = k + 1; i < n; ++i) {
      const Exact multiplier = rows[i][k] / rows[k][k];
      for (Index j = k; j < n; ++j) rows[i][j] -= multiplier * rows[k][j];
    }
  }
  return sum;
}

/// Partial pivoting doubles its last column at each step.
template <class T>
Sample<T> wilkinson(Index n) {
  Sample<T> a(n, n, Layout::column_major, 1);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n - 1; ++j) a(i, j) = static_cast<Real<T>>(i > j ? -1 : int{i == j});
    a(i, n - 1) = T{2} + a(i, n - 1);
  }
  return a;
}

template <class T>
constexpr double promised_error = is_single<T> ? 5e-6 : 1e-14;

class Scalars : public test::OnDevice {
 protected:
  template <class Body>
  void for_each_scalar(Body body) {
    Context handle = context().handle();
    const auto run = [&]<class T>(T /*tag*/, const char* name) {
      SCOPED_TRACE(name);
      body.template operator()<T>(handle);
    };
    run(float{}, "float");
    run(double{}, "double");
    run(ComplexFloat{}, "complex float");
    run(Complex{}, "complex double");
  }

  template <class T>
  void transfer(MatrixView<T> from, MatrixView<T> to) {
    queue().copy(device::Copy::matrix(from, to));
    context().finish(device(), queue(), {});
  }
};
YOKE_ON_EVERY_DEVICE(Scalars);

TEST_P(Scalars, FactorsSolveEachSystemInEitherLayout) {
  for_each_scalar([&]<class T>(Context& handle) {
    for (const auto& [n, layout] : {std::pair(1, Layout::row_major),
                                    {7, Layout::column_major},
                                    {70, Layout::row_major},
                                    {530, Layout::column_major}}) {
      Sample<T> a(n, n, layout, n);
      Sample<T> factors = a;
      const std::vector<Index> pivots = lu_factor(handle, factors.view());
      double largest_multiplier = 0;
      for (Index i = 0; i < n; ++i) {
        for (Index j = 0; j < i; ++j)
          largest_multiplier = std::max(largest_multiplier, modulus(factors(i, j)));
      }
      EXPECT_LE(largest_multiplier, is_complex_v<T> ? 1.4143 : 1);
      for (const Operator op : all_operators) {
        Sample<T> b(n, n < 100 ? 3 : 1, both_layouts[n % 4 / 2], 2);
        Sample<T> x = b;
        lu_solve(handle, factors.view(), pivots, x.view(), op);
        EXPECT_LT(row_backward_error(a, op, x, b), 30 * epsilon<T>) << n;
        EXPECT_EQ(x.entries.back(), b.entries.back());
      }
    }
  });
}

TEST_P(Scalars, WhatCannotBeFactoredIsRefused) {
  for_each_scalar([&]<class T>(Context& handle) {
    constexpr Index n = 90;
    Sample<T> dependent(n, n, Layout::column_major, 3);
    for (Index i = 0; i < n; ++i) dependent(i, 40) = dependent(i, 2) + dependent(i, 3) / T{3};
    EXPECT_THROW(DenseSolver<T>(handle, dependent.view()), SingularMatrixError);
    EXPECT_THROW(static_cast<void>(lu_factor(handle, dependent.view())), SingularMatrixError);

    EXPECT_THAT([&] { return lu_factor(handle, wilkinson<T>(n).view()); },
                testing::ThrowsMessage<NumericalError>(testing::HasSubstr("growth")));

    Sample<T> infinite(n, n, Layout::row_major, 4);
    infinite(5, 6) = std::numeric_limits<Real<T>>::infinity();
    const Sample<T> given = infinite;
    EXPECT_THROW(static_cast<void>(lu_factor(handle, infinite.view())), InputError);
    EXPECT_EQ(infinite.entries, given.entries);
  });
}

TEST_P(Scalars, TheSolverMeetsItsAccuracyInAnyMemoryThoughRowsDifferInSize) {
  for_each_scalar([&]<class T>(Context& handle) {
    constexpr Index n = 50;
    for (int choice = 0; choice < 8; ++choice) {
      const Layout layout = both_layouts[choice % 2];
      Sample<T> a(n, n, layout, choice);
      for (Index k = 0; k < n * n && choice % 3 != 0; ++k)
        a(k % n, k / n) *= static_cast<Real<T>>(std::pow(10, k % n % 7 * 3 - 9));
      const Sample<T> given = a;
      const WorkMatrix<T> a_there(device(), n, n, layout);
      const WorkMatrix<T> b_there(device(), n, 2, layout);
      const auto on_device = [&](MatrixView<T> view) {
        view.memory = device().info().is_host() ? Memory::host : Memory::device;
        return view;
      };
      transfer(a.view(), a_there.view());
      DenseSolver<T> solver(handle, choice / 2 % 2 == 0 ? a.view() : on_device(a_there.view()));
      EXPECT_EQ(a.entries, given.entries);
      for (const Operator op : all_operators) {
        Sample<T> b(n, 2, layout, 9);
        Sample<T> x = b;
        transfer(b.view(), b_there.view());
        const Accuracy accuracy =
            solver.solve(choice < 4 ? x.view() : on_device(b_there.view()), op);
        if (choice >= 4) transfer(b_there.view(), x.view());
        const double error = row_backward_error(a, op, x, b);
        EXPECT_LT(error, promised_error<T>);
        EXPECT_NEAR(accuracy.row_backward_error, error, error + epsilon<T>);
      }
      const LogDeterminant<T> found = solver.log_determinant();
      const Exact expected = exact_log_determinant(a);
      EXPECT_NEAR(found.logarithm, static_cast<double>(expected.real()), found.error);
      EXPECT_LE(
          std::abs(Complex(found.sign) - std::polar(1.0, static_cast<double>(expected.imag()))),
          found.error);
      EXPECT_LT(found.error, 1e7 * epsilon<T>);
    }
  });
}

TEST_P(Scalars, TheSolverRefinesAfterGrowth) {
  for_each_scalar([&]<class T>(Context& handle) {
    // Growth is 2^(n - 1). At 14, rounding decides whether single precision is refused.
    const Index n = is_single<T> ? 12 : 26;
    Sample<T> a = wilkinson<T>(n);
    Sample<T> b(n, 4, Layout::column_major, 5);
    Sample<T> x = b;
    EXPECT_GT(DenseSolver<T>(handle, a.view()).solve(x.view()).refinements, 0);
    EXPECT_LT(row_backward_error(a, Operator::plain, x, b), promised_error<T>);
  });
}

TEST_P(Scalars, TheSolverRefactorsAndLosesNothingToBadInput) {
  Context handle = context().handle();
  std::vector<double> a{1, 3, 2, 4};
  DenseSolver<double> solver(handle, {a.data(), 2, 2});
  EXPECT_THROW(solver.refactor({a.data(), 1, 1}), InputError);
  std::vector<double> b{5, HUGE_VAL};
  EXPECT_THROW(solver.solve({b.data(), 2, 1}), InputError);
  EXPECT_THROW(solver.solve({b.data(), 1, 1}), InputError);
  b[1] = -1e308;
  b[0] = 1e308;
  EXPECT_THROW(solver.solve({b.data(), 2, 1}), NumericalError);
  EXPECT_THAT(b, testing::ElementsAre(1e308, -1e308));
  EXPECT_EQ(solver.log_determinant().sign, -1);

  a = {1, 2, 2, 4};
  EXPECT_THROW(solver.refactor({a.data(), 2, 2}), SingularMatrixError);
  EXPECT_THROW(solver.solve({b.data(), 2, 1}), InputError);
  a = {2, 1, 0, 4};
  solver.refactor({.data = a.data(), .rows = 2, .cols = 2, .layout = Layout::row_major});
  b = {4, 8};
  solver.solve({b.data(), 2, 1});
  EXPECT_THAT(b, testing::ElementsAre(1, 2));
  EXPECT_NEAR(solver.log_determinant().logarithm, 3 * std::numbers::ln2, 1e-15);
  EXPECT_EQ(DenseSolver<float>(handle, {}).log_determinant().logarithm, 0);
}

TEST(DenseSolverOnTheCpu, TakesArraysThatAreOnAGpu) {
  test::SimulatedBackend gpus;
  const auto state = std::make_shared<ContextState>(ContextOptions{.device = "auto"}, gpus);
  Context context = state->handle();
  std::vector<double> host{2, 0, 1, 4, 4, 8};  // A, and then b
  DenseSolver<double> solver(context, {host.data(), 2, 2});
  device::Device& gpu = state->use(state->gpu_inventory().devices.front(), "");
  const device::Buffer<double> there(gpu, 6);
  device::Queue& queue = gpu.queue(device::Priority::high);
  queue.copy(device::Copy::array(host.data(), there.data(), 6));
  solver.refactor({.data = there.data(), .rows = 2, .cols = 2, .memory = Memory::device});
  solver.solve({.data = there.data() + 4, .rows = 2, .cols = 1, .memory = Memory::device});
  EXPECT_EQ(context.last_device().id, "cpu");
  queue.copy(device::Copy::array(there.data() + 4, host.data(), 2));
  state->finish(gpu, queue, {});
  EXPECT_THAT(std::span(host).first(2), testing::ElementsAre(1, 2));
}

}  // namespace
}  // namespace yoke::lu

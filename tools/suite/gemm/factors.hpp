#pragma once

// The factors are random integers from -31 to 31, like SHOC's up to a scale factor. Every type
// holds them, and up to an order of 16,384 a float holds every partial sum, so a product must be
// exact.

#include "suite/harness.hpp"
#include "suite/vendor.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::gemm {

enum class Factor : std::uint8_t { a = 7, b = 8 };

constexpr int entry(Factor factor, Index k) {
  return static_cast<int>((random_bits(static_cast<int>(factor), k) >> 32) * 63 >> 32) - 31;
}

/// The matrix of order n, or its transpose, times x. `at(k)` is its entry k, by columns.
template <class At>
std::vector<double> times(At at, bool transposes, const std::vector<double>& x, int threads) {
  const Index n = std::ssize(x);
  std::vector<double> y(n);
  for_each_task(threads, threads, [&](Index part, int) {
    const Range own = even_part(n, threads, part);
    const auto [rows, columns] =
        transposes ? std::pair(Range{0, n}, own) : std::pair(own, Range{0, n});
    for (Index j = columns.begin; j < columns.end; ++j) {
      for (Index i = rows.begin; i < rows.end; ++i) {
        y[transposes ? j : i] += static_cast<double>(at(j * n + i)) * x[transposes ? i : j];
      }
    }
  });
  return y;
}

/// Freivalds' check: C x = A (B x) for a random x, in exact arithmetic. It covers every entry.
template <class T>
std::string check_product(Harness& harness, const Product& product, const Data<T>& c) {
  std::vector<double> x(product.n);
  for (Index k = 0; k < product.n; ++k) x[k] = static_cast<double>(1 + (random_bits(9, k) >> 52));
  const int threads = harness.threads();
  const auto bx =
      times([](Index k) { return entry(Factor::b, k); }, product.transposes_b, x, threads);
  const auto abx =
      times([](Index k) { return entry(Factor::a, k); }, product.transposes_a, bx, threads);
  const auto cx =
      times([found = harness.fetch(c)](Index k) { return found[k]; }, false, x, threads);
  const std::string failure = compare<double>(cx, 1, [&](Index i) { return abx[i]; });
  return failure.empty() ? "" : "in the product times a random vector, " + failure;
}

/// cuBLAS or CLBlast; null, with the reason noted, if its module does not load.
Multiplier* vendors_multiplier(Harness& harness);

void run_on_tensor_cores(Harness& harness);

}  // namespace yoke::suite::gemm

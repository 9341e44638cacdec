// Times the transposition of a matrix beside Eigen's, and checks that the two agree.
// Usage: compare-transpose [SIDE [THREADS]], for matrices of SIDE^3 rows; the default is 160.

#include <fmt/format.h>

#include <Eigen/SparseCore>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <string_view>
#include <vector>

#include "core/stopwatch.hpp"
#include "yoke/transpose.hpp"

namespace {

/// A square matrix, compressed along either axis.
struct Compressed {
  std::vector<int> starts{0};
  std::vector<int> indices;
  std::vector<double> values;

  [[nodiscard]] int size() const { return static_cast<int>(starts.size()) - 1; }
  [[nodiscard]] int entries() const { return starts.back(); }
  void end_line() { starts.push_back(static_cast<int>(indices.size())); }
};

constexpr int entries_per_row = 27;

Compressed stencil(int side) {
  Compressed a;
  const auto is_inside = [side](int at) { return at >= 0 && at < side; };
  for (int row = 0; row < side * side * side; ++row) {
    for (int k = 0; k < entries_per_row; ++k) {
      const int x = row % side + k % 3 - 1;
      const int y = row / side % side + k / 3 % 3 - 1;
      const int z = row / side / side + k / 9 - 1;
      if (is_inside(x) && is_inside(y) && is_inside(z))
        a.indices.push_back((z * side + y) * side + x);
    }
    a.end_line();
  }
  return a;
}

/// A column is n u^power, with u uniform in [0, 1).
Compressed scattered(int n, int power) {
  Compressed a;
  std::mt19937_64 random(power);
  std::uniform_real_distribution<double> uniform;
  for (int row = 0; row < n; ++row) {
    for (int k = 0; k < entries_per_row; ++k) {
      a.indices.push_back(static_cast<int>(n * std::pow(uniform(random), power)));
    }
    std::sort(a.indices.end() - entries_per_row, a.indices.end());
    a.end_line();
  }
  return a;
}

template <class Work>
double best_milliseconds(Work work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 3; ++run) {
    const yoke::Stopwatch clock;
    work();
    best = std::min(best, 1e3 * clock.seconds());
  }
  return best;
}

/// Eigen allocates its result in every call, so yoke is timed both so and with arrays that it has
/// written before. Returns whether the results agree.
bool compare(yoke::Context& context, std::string_view name, Compressed a) {
  const int n = a.size();
  a.values.resize(a.entries());
  std::iota(a.values.begin(), a.values.end(), 0.0);

  const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> by_rows(
      n, n, a.entries(), a.starts.data(), a.indices.data(), a.values.data());
  Eigen::SparseMatrix<double> expected;
  const double eigen = best_milliseconds([&] { expected = by_rows; });

  const auto transpose = [&](const yoke::CompressedOutput& output, double* values) {
    yoke::transpose_matrix(context, {n, n, a.starts.data(), a.indices.data()}, output,
                           {a.values.data(), values});
  };
  const double fresh = best_milliseconds([&] {
    Eigen::VectorXi starts(n + 1);  // These are not initialized.
    Eigen::VectorXi indices(a.entries());
    Eigen::VectorXd values(a.entries());
    transpose({starts.data(), indices.data()}, values.data());
  });
  Compressed b = a;
  const double reused =
      best_milliseconds([&] { transpose({b.starts.data(), b.indices.data()}, b.values.data()); });

  const bool agree = std::equal(b.starts.begin(), b.starts.end(), expected.outerIndexPtr()) &&
                     std::equal(b.indices.begin(), b.indices.end(), expected.innerIndexPtr()) &&
                     std::equal(b.values.begin(), b.values.end(), expected.valuePtr());
  fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.2f} | {:.0f} | {} |\n", name, a.entries(), eigen,
             fresh, eigen / fresh, reused, agree ? "yes" : "NO");
  return agree;
}

/// -1 if the text is not one.
int whole_number(std::string_view text) {
  int number = -1;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ptr == text.data() + text.size() ? number : -1;
}

}  // namespace

int main(int argc, char** argv) {
  const int side = argc > 1 ? whole_number(argv[1]) : 160;
  const int threads = argc > 2 ? whole_number(argv[2]) : 0;
  if (side < 1 || side > 430 || threads < 0) {  // 27 x 430^3 entries just fit in 32 bits
    fmt::print(stderr, "usage: compare-transpose [SIDE [THREADS]], with SIDE from 1 to 430\n");
    return 2;
  }
  yoke::Context context({.device = "cpu", .threads = threads});
  fmt::print(
      "| pattern | entries | Eigen, ms | yoke, ms | speed-up | yoke, output reused | agree |\n");
  fmt::print("|---|---|---|---|---|---|---|\n");
  bool agree = compare(context, "27-point stencil", stencil(side));
  agree &= compare(context, "uniform columns", scattered(side * side * side, 1));
  agree &= compare(context, "skewed columns", scattered(side * side * side, 4));
  return agree ? 0 : 1;
}

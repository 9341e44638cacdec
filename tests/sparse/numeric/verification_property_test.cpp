// Seeded random matrices against a dense eigensolver. Each is right or refused, and ordinary ones
// are not refused. YOKE_TEST_SEEDS raises the number of them.

#include <cmath>
#include <cstdlib>
#include <random>

#include "sparse/numeric/arrays.hpp"
#include "sparse/numeric/spectrum.hpp"

namespace yoke::test {
namespace {

using sparse::Solver;
using testing::HasSubstr;
using testing::Not;

constexpr double epsilon = std::numeric_limits<double>::epsilon();

class Random {
 public:
  explicit Random(unsigned seed) : bits_(seed) {}

  Index below(Index count) { return static_cast<Index>(bits_() % count); }
  double uniform(double low, double high) {
    return low + (high - low) * 0x1p-32 * static_cast<double>(bits_());
  }
  double power_of_ten(double low, double high) { return std::pow(10, uniform(low, high)); }

  /// Short decimals cancel exactly far more often than random bits do.
  double entry(bool is_short) {
    return is_short ? static_cast<double>((1 + below(3)) * (2 * below(2) - 1)) / 10
                    : uniform(-1, 1);
  }

  std::vector<Index> order(Index n) {
    std::vector<Index> order(n);
    std::iota(order.begin(), order.end(), 0);
    for (Index left = n; left > 1; --left) std::swap(order[left - 1], order[below(left)]);
    return order;
  }

 private:
  std::mt19937 bits_;
};

/// [H + delta I, A'; A, -delta I]. H is diagonal, and there may be redundant constraints.
Problem kkt(Random& random, double delta, double barrier_decades) {
  const Index variables = 2 + random.below(14);
  const Index constraints = 1 + random.below(variables);
  const bool is_short = random.below(2) == 0;
  Problem a{variables + constraints, variables + constraints};
  for (Index j = 0; j < variables; ++j) {
    a.entries.push_back({j, j, random.power_of_ten(-barrier_decades, barrier_decades) + delta});
    for (Index i = variables; i < a.rows; ++i) {
      if (random.below(3) == 0 || i - variables == j)
        a.entries.push_back({i, j, random.entry(is_short)});
    }
  }
  for (Index i = variables; i < a.rows; ++i) a.entries.push_back({i, i, -delta});
  return a;
}

/// Some of the diagonal is zero, or tiny.
Problem indefinite(Random& random) {
  const Index n = 2 + random.below(12);
  const bool is_short = random.below(2) == 0;
  Problem a{n, n};
  for (Index j = 0; j < n; ++j) {
    const double scale = random.below(3) == 0 ? random.power_of_ten(-24, 0) : 1;
    a.entries.push_back({j, j, random.below(10) == 0 ? 0 : scale * random.entry(is_short)});
    for (Index i = j + 1; i < n; ++i) {
      if (random.below(2) == 0) a.entries.push_back({i, j, random.entry(is_short)});
    }
  }
  return a;
}

/// B S B' for a B with too few columns, as rounding leaves it. S has random signs, or is the
/// identity.
Problem rank_deficient(Random& random, bool has_signs) {
  const Index n = 3 + random.below(30);
  const bool is_short = random.below(2) == 0;
  Dense sum(n, n);
  for (Index term = 1 + random.below(2); term < n; ++term) {
    const double sign = has_signs && random.below(2) == 0 ? -1 : 1;
    std::vector<double> column(n);
    for (double& entry : column) entry = random.entry(is_short);
    for (Index k = 0; k < n * n; ++k) sum(k % n, k / n) += sign * column[k % n] * column[k / n];
  }
  Problem a{n, n};
  for (Index k = 0; k < n * n; ++k) {
    if (k % n >= k / n) a.entries.push_back({k % n, k / n, sum(k % n, k / n)});
  }
  return a;
}

class RandomMatrices : public OnDevice {
 protected:
  template <class Body>
  void for_each_seed(Body body) {
    const char* const wanted = std::getenv("YOKE_TEST_SEEDS");
    const auto seeds = wanted != nullptr ? std::strtoul(wanted, nullptr, 10) : 200;
    for (unsigned seed = 0; seed < seeds; ++seed) {
      SCOPED_TRACE(seed);
      Random random(seed);
      body(random);
    }
  }

  /// Factors in a random order. Returns why the matrix is refused, or else checks every figure.
  std::string refusal(const Problem& problem, Random& random, bool ldl = true) {
    const Arrays<double> a(problem);
    const std::vector<Index> order = random.order(problem.rows);
    Solver<double> solver(context(), a, {.permutation = order, .ldl = ldl});
    try {
      solver.factor(a);
    } catch (const PivotError& error) {
      return error.what();
    }
    const Spectrum spectrum(problem);
    // Only bad scaling lets such a matrix pass, and the reference cannot follow.
    if (spectrum.condition() > 1e18) return "";
    const double inherent = 300 * epsilon * spectrum.condition();
    EXPECT_EQ(std::ranges::count_if(solver.pivots(), [](double pivot) { return pivot < 0; }),
              spectrum.negative());
    const Dense b = Dense::random(problem.rows, 1);
    EXPECT_LT(relative_distance(spectrum.solve(b), solved(solver, b)), inherent);

    const double expected = spectrum.log_determinant();
    const auto [logarithm, error] = *solver.determinant(&a.view(), 0);
    EXPECT_NEAR(logarithm, expected, error + inherent / 1e4);  // the reference's own error
    EXPECT_NEAR(logarithm, expected, 1e-6 * std::max(std::abs(expected), 1.0) + inherent);
    return "";
  }
};
YOKE_ON_EVERY_DEVICE(RandomMatrices);

TEST_P(RandomMatrices, RegularizedKktSystemsAreRightFromTheFirstStepToTheLast) {
  for_each_seed([&](Random& random) {
    for (const double decades : {1, 4, 8}) {
      EXPECT_EQ(refusal(kkt(random, 1e-8, decades), random), "") << decades;
    }
  });
}

TEST_P(RandomMatrices, OtherIndefiniteOnesAreRightOrRefusedForTheTrueCause) {
  int solved = 0;
  int tried = 0;
  for_each_seed([&](Random& random) {
    for (const Problem& problem :
         {kkt(random, random.power_of_ten(-20, -10), 2), indefinite(random)}) {
      const std::string cause = refusal(problem, random);
      ++tried;
      solved += cause.empty() ? 1 : 0;
      if (Spectrum(problem).condition() < 1e14) {
        EXPECT_THAT(cause, Not(HasSubstr("singular")));
      }
    }
  });
  EXPECT_GT(solved, 0.7 * tried);
}

TEST_P(RandomMatrices, SingularOnesAreRefused) {
  for_each_seed([&](Random& random) {
    EXPECT_NE(refusal(rank_deficient(random, false), random, false), "");
    EXPECT_NE(refusal(rank_deficient(random, false), random), "");
    EXPECT_NE(refusal(rank_deficient(random, true), random), "");
  });
}

}  // namespace
}  // namespace yoke::test

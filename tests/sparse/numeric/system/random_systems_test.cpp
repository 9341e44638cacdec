// The promise itself, on seeded random matrices against dense LAPACK: each is solved right or
// refused, and only one that is nearly singular is refused.

#include <numbers>

#include "core/random.hpp"
#include "sparse/numeric/system/solving.hpp"

namespace yoke::test {
namespace {

/// Multiplies rows and columns by powers of two up to 2^range, the same for both if `symmetric`.
void scale_badly(Problem& a, DenseAnswers& answers, bool symmetric, int range, unsigned seed) {
  SplitMix random(seed);
  std::vector<int> exponents(2 * a.rows);
  for (int& exponent : exponents) exponent = random.below(2 * range + 1) - range;
  const auto of_col = [&](Index col) { return exponents[symmetric ? col : a.rows + col]; };
  for (auto& [row, col, value] : a.entries) value *= std::ldexp(1.0, exponents[row] + of_col(col));
  for (Index k = 0; k < a.rows; ++k)
    answers.determinant.logarithm += (exponents[k] + of_col(k)) * std::numbers::ln2;
}

class RandomSystems : public OnDevice {
 protected:
  void check_family(Family family) {
    constexpr unsigned cases = 600;
    for (unsigned seed = 0; seed < cases && !HasFailure(); ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      if (seed % 6 == 5) {
        check<float>(family, seed);
      } else if (seed % 3 == 0 || family == Family::complex_symmetric) {
        check<Complex>(family, seed);
      } else {
        check<double>(family, seed);
      }
    }
    EXPECT_GT(solved_, cases * 0.7);
  }

 private:
  template <class T>
  void check(Family family, unsigned seed) {
    constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
    SplitMix random(seed);
    const Index n = 1 + random.below(seed % 25 == 0 ? 160 : 40);
    Problem a = random_system(family, is_complex_v<T>, n, seed);
    DenseAnswers expected = dense_answers(a);
    if (random.below(4) == 0)
      scale_badly(a, expected, family != Family::unsymmetric, sizeof(T) == 4 ? 8 : 40, seed);
    const Memory memory = random.below(2) == 0 ? Memory::host : memories(context()).back();
    const auto op = static_cast<Operator>(random.below(3));
    SCOPED_TRACE(testing::Message() << "n = " << n << ", condition " << expected.condition);
    try {
      SparseSolver<T> solver = factored<T>(context(), a, {}, memory);
      EXPECT_LE(error_of_solve(solver, a, op, 1, {&context(), memory}), promised_error<T>);
      ++solved_;
      if (expected.condition > 1e14) return;  // LAPACK is no judge of those
      expect_determinant(solver, expected.determinant,
                         1e-15 * (expected.condition + 1000) * static_cast<double>(n));
      if (const std::optional<Inertia> inertia = solver.inertia()) {
        EXPECT_EQ(*inertia, expected.inertia);
      } else {
        EXPECT_TRUE(family == Family::unsymmetric || family == Family::complex_symmetric);
      }
    } catch (const RankDeficientError& error) {
      EXPECT_GT(expected.condition * epsilon, 1e-2) << error.what();
    }
  }

  int solved_ = 0;
};
YOKE_ON_EVERY_DEVICE(RandomSystems);

TEST_P(RandomSystems, Kkt) {
  check_family(Family::kkt);
}

TEST_P(RandomSystems, SaddlePoints) {
  check_family(Family::saddle_point);
}

TEST_P(RandomSystems, WithoutADiagonal) {
  check_family(Family::hollow);
}

TEST_P(RandomSystems, ComplexSymmetric) {
  check_family(Family::complex_symmetric);
}

TEST_P(RandomSystems, Unsymmetric) {
  check_family(Family::unsymmetric);
}

/// Row and column 0 become the sums of two others, and so exactly dependent.
TEST_P(RandomSystems, WithADependentRowAreNeverSolved) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    const auto family = static_cast<Family>(1 + seed % 4);
    const Index n = 3 + seed % 50;
    Dense a = as_listed(random_system(family, true, n, seed));
    for (Index j = 0; j < n; ++j) a(0, j) = a(1, j) + a(2, j);
    for (Index i = 0; i < n && family != Family::unsymmetric; ++i) a(i, 0) = a(i, 1) + a(i, 2);
    std::vector rows(n, std::vector<Complex>(n));
    for (Index k = 0; k < n * n; ++k) rows[k % n][k / n] = a(k % n, k / n);
    EXPECT_THROW(factored<Complex>(context(), from_rows(rows)), RankDeficientError)
        << "seed " << seed;
  }
}

/// The plan of one matrix meets values that have nothing to do with it.
TEST_P(RandomSystems, RefactoredWithOtherValues) {
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const auto family = static_cast<Family>(seed % 5);
    Problem a = random_system(family, false, 5 + seed % 60, seed);
    if (dense_answers(a).condition > 1e10) continue;
    const Memory memory = memories(context()).back();
    SparseSolver<double> solver = factored(context(), a, {}, memory);
    for (auto& [row, col, value] : a.entries) {
      const std::uint64_t bits =
          split_mix(seed, (row + 1) * (col + 1) + (family == Family::unsymmetric ? row : 0));
      value = bits % 16 == 0
                  ? 0
                  : std::ldexp(bits % 32 < 16 ? 1.25 : -1.0, static_cast<int>(bits >> 60) * 2 - 15);
    }
    const DenseAnswers expected = dense_answers(a);
    try {
      solver.refactor(Arrays<double>(a, {&context(), memory}));
      EXPECT_LE(error_of_solve(solver, a), promised_error<double>);
      if (expected.condition > 1e14) continue;
      if (solver.method() != SparseMethod::lu) {
        EXPECT_EQ(solver.inertia(), expected.inertia);
      }
    } catch (const RankDeficientError& error) {
      EXPECT_GT(expected.condition, 1e13) << error.what();
    }
  }
}

}  // namespace
}  // namespace yoke::test

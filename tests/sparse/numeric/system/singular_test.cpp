#include "sparse/numeric/system/solving.hpp"

namespace yoke::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Property;
using testing::Throws;
using testing::ThrowsMessage;

/// Separate square membranes with no support. Each can move as a whole.
Problem floating(Index pieces, Index side) {
  const Problem piece = whole(fmt::format("gallery:plane,grid={}", side));
  Problem a{pieces * piece.rows, pieces * piece.rows};
  for (Index first = 0; first < a.rows; first += piece.rows) {
    for (const auto& [row, col, value] : piece.entries) {
      a.entries.push_back({first + row, first + col, std::round(value.real()) / 3});
    }
  }
  return a;
}

double largest_entry(const Dense& a) {
  double largest = 0;
  for (Index k = 0; k < a.rows() * a.cols(); ++k)
    largest = std::max(largest, std::abs(a(k % a.rows(), k / a.rows())));
  return largest;
}

template <class T>
Dense null_space_of(SparseSolver<T>& solver) {
  const MatrixView<const T> view = solver.null_space();
  Dense basis(view.rows, view.cols);
  for (Index k = 0; k < view.rows * view.cols; ++k)
    basis(k % view.rows, k / view.rows) = view(k % view.rows, k / view.rows);
  return basis;
}

class Singular : public OnDevice {
 protected:
  /// The solution of least norm is the one that is orthogonal to the null space, such as A' y.
  template <class T>
  void expect_least_norm_solutions(const Problem& a, Index nullity, Memory memory) {
    SparseSolver<T> solver = factored<T>(context(), a, {.singular = true}, memory);
    const Dense basis = null_space_of(solver);
    ASSERT_EQ(basis.cols(), nullity);
    EXPECT_LT(largest_entry(a * basis), 1e-12);
    EXPECT_LT(
        relative_distance(Dense::diagonal(std::vector<double>(nullity, 1)), adjoint(basis) * basis),
        1e-13);
    for (const Operator op : {Operator::plain, Operator::transpose, Operator::adjoint}) {
      const Dense x =
          applied(Operator::adjoint, applied(op, a)) * Dense::random(a.rows, 2, is_complex_v<T>);
      EXPECT_LT(
          relative_distance(x, solution(solver, applied(op, a) * x, op, {&context(), memory})),
          1e-9);
    }
    EXPECT_EQ(solver.log_determinant().sign, T{});
    EXPECT_THAT([&] { solution(solver, Dense::random(a.rows, 1)); },
                ThrowsMessage<NumericalError>(HasSubstr("not in its range")));
  }
};
YOKE_ON_EVERY_DEVICE(Singular);

TEST_P(Singular, AStructureWithoutSupportsIsRefusedWithItsNullity) {
  for (const Index pieces : {1, 3, 20}) {
    EXPECT_THAT([&] { factored(context(), floating(pieces, 12)); },
                Throws<RankDeficientError>(
                    AllOf(Property(&RankDeficientError::nullity, pieces),
                          Property(&RankDeficientError::is_structural, false),
                          Property(&RankDeficientError::what, HasSubstr("missing support")))));
  }
  EXPECT_THAT([&] { factored(context(), floating(70, 2)); },
              ThrowsMessage<RankDeficientError>(HasSubstr("64 or more")));
}

TEST_P(Singular, AStructuralFaultNamesARow) {
  // Rows 1 and 2 both have only column 0.
  const Problem a = from_rows({{1, 2, 3}, {4, 0, 0}, {5, 0, 0}});
  EXPECT_THAT([&] { factored(context(), a); },
              Throws<RankDeficientError>(
                  AllOf(Property(&RankDeficientError::is_structural, true),
                        Property(&RankDeficientError::pivot_index, testing::AnyOf(1, 2)))));
  expect_least_norm_solutions<double>(a, 1, Memory::host);
  expect_least_norm_solutions<double>(from_rows({{0, 1, 0}, {1, 0, 0}, {0, 0, 0}}), 1,
                                      Memory::host);
}

TEST_P(Singular, AConsistentSystemGetsItsSolutionOfLeastNorm) {
  for (const Memory memory : memories(context())) {
    expect_least_norm_solutions<double>(floating(11, 6), 11, memory);
    Problem unsymmetric = with_phases(floating(2, 9));
    for (auto& [row, col, value] : unsymmetric.entries) value *= static_cast<double>(1 + row % 5);
    expect_least_norm_solutions<Complex>(unsymmetric, 2, memory);
  }
}

TEST_P(Singular, TheInertiaCountsTheZeros) {
  Problem a = floating(3, 7);
  for (auto& [row, col, value] : a.entries) value *= row < 49 ? -1 : 1;
  EXPECT_EQ(factored(context(), a, {.singular = true}).inertia(), (Inertia{96, 48, 3}));
}

TEST_P(Singular, ARegularMatrixHasNoNullSpace) {
  const Problem a = whole("gallery:stokes,grid=3");
  SparseSolver<double> solver = factored(context(), a, {.singular = true});
  EXPECT_EQ(solver.null_space().cols, 0);
  EXPECT_LE(error_of_solve(solver, a), promised_error<double>);
}

/// [D A'; A 0], where constraint k is x(0) + x(2 k + 1) + x(2 k + 2). All barrier terms but that of
/// x(0) are `barrier` in the first two constraints, which then differ by only 1 / sqrt(barrier)
/// once scaled.
Problem degenerate_kkt(double barrier) {
  constexpr Index constraints = 400;
  constexpr Index unknowns = 2 * constraints + 1;
  Problem a{unknowns + constraints, unknowns + constraints};
  for (Index j = 0; j < unknowns; ++j) a.entries.push_back({j, j, j >= 1 && j <= 4 ? barrier : 1});
  for (Index k = 0; k < constraints; ++k) {
    for (const Index j : {Index{0}, 2 * k + 1, 2 * k + 2}) {
      a.entries.push_back({unknowns + k, j, 1});
      a.entries.push_back({j, unknowns + k, 1});
    }
  }
  return a;
}

/// Its least eigenvalue after equilibration is 2 / barrier.
TEST_P(Singular, DegenerateConstraintsAreOnlyInAFirstMatrix) {
  SparseSolver<double> solver = factored(context(), degenerate_kkt(1e12));
  const Problem a = degenerate_kkt(1e30);
  EXPECT_THAT([&] { factored(context(), a); },
              Throws<RankDeficientError>(Property(&RankDeficientError::nullity, 1)));
  solver.refactor(Arrays<double>(a));
  EXPECT_LE(error_of_solve(solver, a), promised_error<double>);
  EXPECT_EQ(solver.inertia(), (Inertia{801, 400, 0}));

  SparseSolver<double> accepting = factored(context(), a, {.singular = true});
  expect_only_consistent_solves(accepting, a);
  const Dense basis = null_space_of(accepting);
  ASSERT_EQ(basis.cols(), 1);
  EXPECT_NEAR(std::abs(basis(801, 0) - basis(802, 0)), std::sqrt(2), 1e-6);
  EXPECT_EQ(accepting.inertia(), (Inertia{801, 399, 1}));
  EXPECT_EQ(accepting.log_determinant().sign, 0);
  EXPECT_EQ(accepting.estimate_condition().scaled, std::numeric_limits<double>::infinity());
}

/// Its eigenvalues are about 2 and 2e-14, or their negatives.
TEST_P(Singular, AnHonestConditionOf1e14IsNot) {
  for (const SparseMethod method : {SparseMethod::ldl, SparseMethod::lu}) {
    const Problem a = from_rows({{1, 1}, {1, 1 - 0x1p-45}});
    SparseSolver<double> solver = factored(context(), a, {.method = method});
    EXPECT_LE(error_of_solve(solver, a), promised_error<double>);
    EXPECT_EQ(solver.log_determinant().sign, -1);
  }
}

}  // namespace
}  // namespace yoke::test

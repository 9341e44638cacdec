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

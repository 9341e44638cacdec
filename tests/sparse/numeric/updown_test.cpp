// Updates and downdates, and the other ways to change a factor's form.

#include <cmath>
#include <random>

#include "sparse/numeric/arrays.hpp"

namespace yoke::test {
namespace {

using sparse::Solver;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Each column has three entries anywhere, so that the factor must grow, and in any order.
Problem sparse_columns(Index rows, Index cols, bool is_complex) {
  const Dense values = Dense::random(3, cols, is_complex);
  std::mt19937 random(cols);
  std::vector<Index> all(rows);
  std::iota(all.begin(), all.end(), 0);
  Problem w{rows, cols};
  for (Index col = 0; col < cols; ++col) {
    std::ranges::shuffle(all, random);
    for (Index k = 0; k < 3; ++k) w.entries.push_back({all[k], col, values(k, col)});
  }
  return w;
}

/// M + sign W W'
Dense modified(Dense m, const Problem& w, double sign) {
  const Dense term = as_listed(w) * adjoint(as_listed(w));
  for (Index j = 0; j < m.cols(); ++j) {
    for (Index i = 0; i < m.rows(); ++i) m(i, j) += sign * term(i, j);
  }
  return m;
}

Problem lower_triangle(const Dense& m) {
  Problem lower{m.rows(), m.cols()};
  for (Index j = 0; j < m.cols(); ++j) {
    for (Index i = j; i < m.rows(); ++i) {
      if (m(i, j) != 0.0) lower.entries.push_back({i, j, m(i, j)});
    }
  }
  return lower;
}

/// All that a solver says of its factor, against textbook elimination of `m`.
template <class T>
void expect_factor_of(const Dense& m, Solver<T>& solver, bool ldl) {
  const Dense p =
      Dense::permutation(std::vector<Index>(solver.order().begin(), solver.order().end()));
  const auto [l, pivots] = textbook_factors(p * m * adjoint(p), ldl);
  const Dense d = Dense::diagonal(ldl ? pivots : std::vector<double>(m.rows(), 1));
  EXPECT_LT(relative_distance(l, exported(solver)), tolerance<T>);
  EXPECT_LT(relative_distance(Dense::diagonal(pivots), Dense::diagonal(solver.pivots())),
            tolerance<T>);

  const Dense x = Dense::random(m.rows(), 2, is_complex_v<T>);
  const auto error = [&](CholeskySystem system, const Dense& matrix) {
    return relative_distance(x, solved(solver, matrix * x, system));
  };
  EXPECT_LT(error(CholeskySystem::full, m), tolerance<T>);
  EXPECT_LT(error(CholeskySystem::l, l), tolerance<T>);
  EXPECT_LT(error(CholeskySystem::l_transpose, adjoint(l)), tolerance<T>);
  EXPECT_LT(error(CholeskySystem::d, d), tolerance<T>);
  EXPECT_EQ(error(CholeskySystem::p, adjoint(p)), 0);
  EXPECT_EQ(error(CholeskySystem::p_transpose, p), 0);
}

class Updating : public OnDevice {};
YOKE_ON_EVERY_DEVICE(Updating);

TEST_P(Updating, GivesTheFactorOfTheChangedMatrixUntilTheNextFactorization) {
  for_each_scalar([&]<class T>(T) {
    for (const bool ldl : {false, true}) {
      const Problem definite = model("cube,grid=4", is_complex_v<T>);
      const Problem problem = ldl ? quasi_definite(definite) : definite;
      const Arrays<T> a(problem);
      Solver<T> solver(context(), a, {.ldl = ldl});
      solver.factor(a);
      const Problem one = sparse_columns(problem.rows, 1, is_complex_v<T>);
      const Problem many = sparse_columns(problem.rows, 11, is_complex_v<T>);

      solver.modify(Arrays<T>(one), 1);
      expect_factor_of(modified(hermitian(problem), one, 1), solver, ldl);
      solver.modify(Arrays<T>(many), 1);
      solver.modify(Arrays<T>(one), -1);
      expect_factor_of(modified(hermitian(problem), many, 1), solver, ldl);
      solver.factor(a);
      expect_factor_of(hermitian(problem), solver, ldl);
    }
  });
}

TEST_P(Updating, TakesArraysInEitherMemoryAndSaysThatItRanOnTheHost) {
  const Problem problem = model("cube,grid=4");
  const Problem w = sparse_columns(problem.rows, 3, false);
  const Dense m = modified(hermitian(problem), w, 1);
  const Dense x = Dense::random(problem.rows, 2);
  for (const Memory memory : memories(context())) {
    const Place place{&context(), memory};
    const Arrays<double> a(problem, place);
    Solver<double> solver(context(), a);
    solver.factor(a);
    context().ledger().clear();
    solver.modify(Arrays<double, int>(w, place), 1);
    EXPECT_EQ(calls(context(), "updown", "cpu"), 1);
    Block<double> b(m * x, place, Layout::row_major);
    context().ledger().clear();
    solver.solve(b.view());
    EXPECT_EQ(context().last_device().id, "cpu");
    EXPECT_EQ(calls(context(), "substitution", "cpu"), 1);
    EXPECT_LT(relative_distance(x, b.read()), tolerance<double>);

    Block<double> refined(m * x, place);
    const Arrays<double> changed(lower_triangle(m), place);
    EXPECT_LT(solver.solve_refined(changed, refined.view()).backward_error, 1e-15);
    EXPECT_LT(relative_distance(x, refined.read()), tolerance<double>);
  }
}

TEST_P(Updating, AddsAColumnToTheNormalEquations) {
  Problem problem = rectangular(20, 30, false);
  const Arrays<double> a(problem);
  Solver<double> solver(context(), a, {.form = MatrixForm::normal});
  solver.factor(a);
  const Problem column = sparse_columns(20, 1, false);
  solver.modify(Arrays<double>(column), 1);
  for (const Entry& entry : column.entries) problem.entries.push_back({entry.row, 30, entry.value});
  ++problem.cols;

  const Dense x = Dense::random(20, 1);
  Block<double> b(as_listed(problem) * (adjoint(as_listed(problem)) * x));
  EXPECT_LT(solver.solve_refined(Arrays<double>(problem), b.view()).backward_error, 1e-15);
  EXPECT_LT(relative_distance(x, b.read()), tolerance<double>);
}

TEST_P(Updating, AFailureLosesNothing) {
  const Problem problem = second_difference(30);
  const Arrays<double> a(problem);
  Solver<double> solver(context(), a, {.ordering = Ordering::natural});
  const Problem harmless{30, 1, {{3, 0, 0.5}, {20, 0, 0.25}}};
  EXPECT_THROW(solver.modify(Arrays<double>(harmless), 1), InputError);
  solver.factor(a);

  // The first column changes the factor from row 3 on, before the second fails.
  const Problem too_large{30, 2, {{3, 0, 0.25}, {25, 1, 3}}};
  for (int updates = 0; updates < 2; ++updates) {
    const Dense before = exported(solver);
    EXPECT_THAT([&] { solver.modify(Arrays<double>(too_large), -1); },
                ThrowsMessage<PivotError>(HasSubstr("elimination fails at column 25")));
    EXPECT_THROW(solver.modify(Arrays<double>({30, 1, {{2, 0, 1}, {9, 0, NAN}}}), 1), PivotError);
    EXPECT_THROW(solver.modify(Arrays<double>({31, 1, {{2, 0, 1}}}), 1), InputError);
    EXPECT_THROW(solver.modify(Arrays<double>({30, 1, {{30, 0, 1}}}), 1), InputError);
    EXPECT_EQ(exported(solver), before);
    solver.modify(Arrays<double>(harmless), 1);
  }
}

TEST_P(Updating, AnOrderThatIsKeptHasItsOwnFactor) {
  for_each_scalar([&]<class T>(T) {
    const Problem problem = model("plane,grid=7", is_complex_v<T>);
    const std::vector<Index> order = random_permutation(problem.rows);
    const Arrays<T> a(problem);
    Solver<T> solver(context(), a, {.permutation = order, .postorder = false});
    ASSERT_NE(order_of(solver), order);
    ASSERT_TRUE(std::ranges::equal(solver.order(), order));
    solver.factor(a);
    expect_factor_of(hermitian(problem), solver, false);

    const Problem w = sparse_columns(problem.rows, 4, is_complex_v<T>);
    solver.modify(Arrays<T>(w), 1);
    expect_factor_of(modified(hermitian(problem), w, 1), solver, false);
  });
}

TEST_P(Updating, TheFormMayChangeBeforeAndAfterFactoring) {
  const Problem definite = model("cube,grid=4");
  const Problem indefinite = quasi_definite(definite);
  Solver<double> solver(context(), Arrays<double>(definite));
  solver.factor(Arrays<double>(definite));
  solver.set_ldl(true);
  expect_factor_of(hermitian(definite), solver, true);
  solver.set_ldl(false);
  expect_factor_of(hermitian(definite), solver, false);

  EXPECT_THROW(solver.factor(Arrays<double>(indefinite)), PivotError);
  solver.set_ldl(true);
  solver.factor(Arrays<double>(indefinite));
  EXPECT_THROW(solver.set_ldl(false), PivotError);
  expect_factor_of(hermitian(indefinite), solver, true);
}

TEST_P(Updating, AClonesFactorIsItsOwn) {
  const Problem first = model("cube,grid=4", false, 1);
  const Problem second = model("cube,grid=4", false, 2);
  const Problem w = sparse_columns(first.rows, 2, false);
  auto original = std::make_unique<Solver<double>>(context(), Arrays<double>(first));
  EXPECT_THROW(original->clone()->pivots(), InputError);
  original->factor(Arrays<double>(first));

  const auto clone = original->clone();
  clone->modify(Arrays<double>(w), 1);
  expect_factor_of(hermitian(first), *original, false);
  original.reset();
  expect_factor_of(modified(hermitian(first), w, 1), *clone, false);
  clone->factor(Arrays<double>(second, {&context(), memories(context()).back()}));
  expect_factor_of(hermitian(second), *clone, false);
}

}  // namespace
}  // namespace yoke::test

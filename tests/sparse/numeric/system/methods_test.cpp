// Each method on the gallery's systems, and the solver's choices, repairs and errors.

#include <map>
#include <numbers>

#include "sparse/numeric/system/solving.hpp"
#include "support/files.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr SparseSolverOptions in_natural_order{.ordering = Ordering::natural};

class Methods : public OnDevice {
 protected:
  /// With the matrix and the right-hand sides in each memory.
  template <class T>
  void expect_solved(const Problem& a, const Problem& stored, const SparseSolverOptions& options,
                     SparseMethod method) {
    const DenseAnswers expected = dense_answers(a);
    for (const Memory memory : memories(context())) {
      SparseSolver<T> solver = factored<T>(context(), stored, options, memory);
      EXPECT_EQ(solver.method(), method) << solver.method_reason();
      for (const Operator op : {Operator::plain, Operator::transpose, Operator::adjoint}) {
        for (const Memory of_b : memories(context())) {
          EXPECT_LE(error_of_solve(solver, a, op, 3, {&context(), of_b}), promised_error<T>);
        }
      }
      expect_determinant(solver, expected.determinant, tolerance<T> * static_cast<double>(a.rows));
      EXPECT_LT(solver.log_determinant().error, sizeof(T) == 4 ? 1 : 1e-6);
      EXPECT_EQ(solver.inertia().value_or(expected.inertia), expected.inertia);
    }
  }

  Index steps(std::string_view name) { return calls(context(), name, "cpu"); }
};
YOKE_ON_EVERY_DEVICE(Methods);

TEST_P(Methods, CholeskyIsChosenForADefiniteMatrix) {
  const Problem a = whole("gallery:cube,grid=5");
  expect_solved<double>(a, a, {}, SparseMethod::cholesky);
  expect_solved<Complex>(with_phases(a), lower_triangle(with_phases(a)),
                         {.storage = SparseStorage::lower}, SparseMethod::cholesky);
  expect_solved<double>(a, a, {.method = SparseMethod::ldl}, SparseMethod::ldl);
  expect_solved<double>(a, a, {.method = SparseMethod::lu}, SparseMethod::lu);
}

TEST_P(Methods, LdlSolvesStokesFlow) {
  const Problem a = whole("gallery:stokes,grid=4");
  expect_solved<double>(a, a, {}, SparseMethod::ldl);
  expect_solved<float>(a, lower_triangle(a), {.storage = SparseStorage::lower}, SparseMethod::ldl);
  const Problem hermitian = with_phases(a);
  expect_solved<Complex>(hermitian, adjoint(lower_triangle(hermitian)),
                         {.storage = SparseStorage::upper}, SparseMethod::ldl);
  EXPECT_EQ(factored(context(), a).inertia(), (Inertia{3 * 64, 64, 0}));
}

TEST_P(Methods, LdlSolvesComplexSymmetricWaves) {
  const Problem a = whole("gallery:helmholtz,grid=6,seed=1");
  expect_solved<Complex>(a, a, {}, SparseMethod::ldl);
  expect_solved<Complex>(a, lower_triangle(a),
                         {.storage = SparseStorage::lower, .complex_symmetric = true},
                         SparseMethod::ldl);
  EXPECT_EQ(factored<Complex>(context(), a).inertia(), std::nullopt);
}

TEST_P(Methods, LuSolvesConvection) {
  Problem a = whole("gallery:convection,grid=4x8x8");  // whose entries a float holds
  expect_solved<double>(a, a, {}, SparseMethod::lu);
  expect_solved<float>(a, shuffled(a), {}, SparseMethod::lu);
  const std::vector<Index> rows = random_permutation(a.rows);
  for (Entry& entry : a.entries) entry.row = rows[entry.row];
  expect_solved<Complex>(with_phases(a), with_phases(a), {}, SparseMethod::lu);
}

TEST_P(Methods, LdlTakesOverFromCholeskyWithItsOrdering) {
  Problem a = whole("gallery:cube,grid=6");
  for (auto& [row, col, value] : a.entries) value -= row == col ? 1.5 : 0;
  SparseSolver<double> solver = factored(context(), a, {.ordering = Ordering::nd});
  EXPECT_EQ(solver.method_reason(), "the matrix is symmetric, but not positive definite");
  EXPECT_EQ(solver.analysis().ordering, Ordering::nd);
  EXPECT_EQ(solver.inertia(), dense_answers(a).inertia);
  EXPECT_THROW(factored(context(), a, {.method = SparseMethod::cholesky}), PivotError);
}

/// Their supernodes are shared between threads, and on a GPU have products for the vendor's BLAS.
TEST_P(Methods, LargeModelsNeedNoDelaysAndRepeatTheirBits) {
  const auto check = [&]<class T>(T, const Problem& a, std::optional<Inertia> inertia) {
    SparseSolver<T> solver = factored<T>(context(), a);
    const Dense b = Dense::random(a.rows, 2, is_complex_v<T>);
    const Dense x = solution(solver, b);
    EXPECT_LE(row_backward_error(a, x, b), promised_error<T>);
    EXPECT_EQ(solver.inertia(), inertia);
    for (int round = 0; round < 2; ++round) {
      solver.refactor(Arrays<T>(a));
      EXPECT_TRUE(solution(solver, b) == x);
    }
  };
  const bool is_real_gpu = GetParam() == "cuda";
  const auto model = [&](const char* name, Index side) {
    return whole(fmt::format("gallery:{},grid={}", name, is_real_gpu ? 2 * side : side));
  };
  const Problem stokes = model("stokes", 13);
  const Problem kkt = model("kkt", 15);
  check(0.0, stokes, Inertia{stokes.rows / 4 * 3, stokes.rows / 4, 0});
  check(Complex{}, with_phases(kkt), Inertia{kkt.rows / 3 * 2, kkt.rows / 3, 0});
  check(Complex{}, model("helmholtz", 21), std::nullopt);
  check(0.0, model("convection", 22), std::nullopt);
  EXPECT_EQ(steps("pivot search"), 0);
  EXPECT_EQ(steps("matching"), 4);
}

/// The Laplacian of a grid, shifted to the middle of its spectrum, has a zero diagonal: every
/// subdomain of odd sides is singular. Its eigenvalues are 2 cos(i pi / (nx + 1)) + 2 cos(j pi /
/// (ny + 1)).
TEST_P(Methods, DelaysRepairWhatMatchingCannotSee) {
  constexpr Index nx = 40;
  constexpr Index ny = 45;
  Problem a = whole("gallery:plane,grid=40x45");
  std::erase_if(a.entries, [](const Entry& entry) { return entry.row == entry.col; });
  double logarithm = 0;
  for (Index k = 0; k < nx * ny; ++k) {
    const auto mode = [](Index i, Index n) {
      return 2 *
             std::cos(std::numbers::pi * static_cast<double>(i + 1) / static_cast<double>(n + 1));
    };
    logarithm += std::log(std::abs(mode(k % nx, nx) + mode(k / nx, ny)));
  }
  for (const SparseMethod method : {SparseMethod::ldl, SparseMethod::lu}) {
    const Index before = steps("pivot search");
    SparseSolver<double> solver =
        factored(context(), a, {.method = method, .ordering = Ordering::nd});
    EXPECT_EQ(steps("pivot search"), before + 1);
    EXPECT_LE(error_of_solve(solver, a), promised_error<double>);
    expect_determinant(solver, {1, logarithm}, 1e-9);
    EXPECT_EQ(solver.inertia().value_or(Inertia{900, 900, 0}), (Inertia{900, 900, 0}));

    solver.refactor(Arrays<double>(a));
    EXPECT_LE(error_of_solve(solver, a), promised_error<double>);
    EXPECT_EQ(steps("pivot search"), before + 1) << "the repaired plan is kept";
  }
}

TEST_P(Methods, RefactoringChangesTheMethodWhenTheValuesDo) {
  for (const Memory memory : memories(context())) {
    const auto matrix = [](double corner, double above) {
      return from_rows({{4, above}, {1, corner}});
    };
    SparseSolver<double> solver = factored(context(), matrix(3, 1), {}, memory);
    const auto method_for = [&](const Problem& a) {
      solver.refactor(Arrays<double>(a, {&context(), memories(context()).back()}));
      EXPECT_LE(error_of_solve(solver, a), promised_error<double>);
      return solver.method();
    };
    EXPECT_EQ(method_for(matrix(5, 1)), SparseMethod::cholesky);
    EXPECT_EQ(method_for(matrix(-3, 1)), SparseMethod::ldl);
    EXPECT_EQ(solver.inertia(), (Inertia{1, 1, 0}));
    EXPECT_EQ(method_for(matrix(-3, 2)), SparseMethod::lu);
    EXPECT_NEAR(solver.log_determinant().logarithm, std::log(14), 1e-15);
    EXPECT_EQ(solver.log_determinant().sign, -1);

    EXPECT_THROW(method_for(from_rows({{4, 0}, {1, 3}})), InputError);
    EXPECT_LE(error_of_solve(solver, matrix(-3, 2)), promised_error<double>) << "the factor stays";
    EXPECT_THROW(method_for(matrix(0.5, 2)), RankDeficientError);
    EXPECT_THAT([&] { error_of_solve(solver, matrix(0.5, 2)); },
                ThrowsMessage<InputError>(HasSubstr("no factor")));
    EXPECT_THAT([&] { method_for(matrix(NAN, 2)); },
                ThrowsMessage<InputError>(HasSubstr("row 1 and column 1")));
    EXPECT_EQ(method_for(matrix(1, 2)), SparseMethod::lu);
  }
}

TEST_P(Methods, SymmetryIsJudgedUpToRoundingOnTheDiagonalsScale) {
  for (const Memory memory : memories(context())) {
    const auto method_for = [&](double above) {
      const Problem a = from_rows({{4, 1, above}, {1, 4, 1}, {1e-20, 1, 4}});
      return factored(context(), a, {}, memory).method();
    };
    EXPECT_EQ(method_for(3e-16), SparseMethod::cholesky);
    EXPECT_EQ(method_for(0), SparseMethod::cholesky) << "the pattern is not symmetric";
    EXPECT_EQ(method_for(1e-13), SparseMethod::lu);
  }
}

/// The inverse of the n x n matrix with 1 on the diagonal and -1 above it has a last column of
/// powers of two, whose sum is 2^(n - 1).
TEST_P(Methods, TheConditionEstimateUsesTheAdjoint) {
  constexpr Index n = 20;
  Problem a{n, n};
  for (Index k = 0; k < n * n; ++k) {
    if (k % n <= k / n) a.entries.push_back({k % n, k / n, k % n == k / n ? 1 : -1});
  }
  EXPECT_NEAR(factored(context(), a).estimate_condition().unscaled, n * 0x1p19, 1e-3);
}

TEST_P(Methods, ManyRightHandSidesInAnyLayoutKeepANanToItsColumn) {
  const Problem a = whole("gallery:convection,grid=4");
  for (const Memory memory : memories(context())) {
    Dense with_nan = Dense::random(a.rows, 70);
    with_nan(3, 40) = NAN;
    SparseSolver<double> solver = factored(context(), a, {}, memory);
    Dense x = solution(solver, with_nan, Operator::plain, {&context(), memory}, Layout::row_major);
    EXPECT_TRUE(std::isnan(x(3, 40).real()));
    for (Index i = 0; i < a.rows; ++i) x(i, 40) = with_nan(i, 40) = 0;
    EXPECT_LE(row_backward_error(a, x, with_nan), promised_error<double>);
  }
}

TEST_P(Methods, BadInputIsNamed) {
  const auto expect_refused = [&](const Problem& a, const SparseSolverOptions& options,
                                  const char* cause) {
    EXPECT_THAT([&] { factored<Complex>(context(), a, options, memories(context()).back()); },
                ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  const Problem unsymmetric = from_rows({{1, 0, 0}, {0, 1, 2}, {0, 3, 1}});
  const Problem symmetric = from_rows({{{1, 1}, 2}, {2, 1}});
  expect_refused(rectangular(2, 3, false), {}, "must be square");
  expect_refused(unsymmetric, {.method = SparseMethod::ldl}, "row 1 (counted from 0) differs");
  expect_refused(symmetric, {.method = SparseMethod::cholesky}, "Hermitian");
  expect_refused(symmetric, {.storage = SparseStorage::lower}, "is not real");
  expect_refused(symmetric, {.method = SparseMethod::lu, .storage = SparseStorage::lower},
                 "whole matrix");
  expect_refused(from_rows({{1, 2}, {0, 1}}), {.storage = SparseStorage::lower},
                 "triangle that is ignored");
  expect_refused(from_rows({{1, INFINITY}, {2, 1}}), {}, "row 0 and column 1");

  SparseSolver<double> solver = factored(context(), from_rows({{0, 1e-300}, {1, 0}}));
  EXPECT_THAT([&] { solution(solver, Dense(3, 1)); },
              ThrowsMessage<InputError>(HasSubstr("3 rows")));
  Dense b(2, 1);
  b(0, 0) = 1e300;
  Block<double> block(b);
  EXPECT_THAT([&] { solver.solve(block.view()); },
              ThrowsMessage<NumericalError>(HasSubstr("overflows")));
  EXPECT_TRUE(block.read() == b);
}

TEST_P(Methods, AnEmptySystemHasADeterminantOfOne) {
  SparseSolver<double> solver = factored(context(), {}, {.method = SparseMethod::lu});
  EXPECT_EQ(solver.solve({nullptr, 0, 1}).refinements, 0);
  EXPECT_EQ(solver.log_determinant().logarithm, 0);
}

TEST_P(Methods, PublicMatricesAreSolvedOrNamedAsSingular) {
  const std::optional folder = public_data("general");
  if (!folder) GTEST_SKIP() << "YOKE_TEST_DATA is not set";
  constexpr Index unsymmetric = -1;
  const std::map<std::string, Index> negative_eigenvalues{
      {"bratu3d", 12167},       {"cvxqp3", 7500},         {"SiNa", 5},
      {"bloweya", 10002},       {"reorientation_1", 281}, {"cresc132_kkt", 2654},
      {"wang4", unsymmetric},   {"bayer03", unsymmetric}, {"dw4096", unsymmetric},
      {"nnc1374", unsymmetric}, {"rajat19", unsymmetric}, {"west1505", unsymmetric}};
  for (const auto& [name, negative] : negative_eigenvalues) {
    SCOPED_TRACE(name);
    const Problem a = whole(*folder / (name + ".mtx.gz"));
    SparseSolver<double> solver = factored(context(), a);
    EXPECT_LE(error_of_solve(solver, a), promised_error<double>);
    EXPECT_LE(error_of_solve(solver, a, Operator::transpose), promised_error<double>);
    EXPECT_EQ(solver.inertia().value_or(Inertia{.negative = unsymmetric}).negative, negative);
  }
  for (const std::string name : {"ncvxqp1", "stokes64", "mhd3200a", "fpga_dcop_01"}) {
    EXPECT_THAT([&] { factored(context(), whole(*folder / (name + ".mtx.gz"))); },
                ThrowsMessage<RankDeficientError>(HasSubstr("singular")))
        << name;
  }
  if (GetParam() == "simulated") return;  // which would take a minute
  for (const auto& [name, expected] :
       {std::pair("ncvxqp1", Inertia{7111, 4998, 2}), {"stokes64", {8448, 4096, 2}}}) {
    SCOPED_TRACE(name);
    const Problem a = whole(*folder / (name + std::string(".mtx.gz")));
    SparseSolver<double> solver = factored(context(), a, {.singular = true});
    EXPECT_EQ(solver.null_space().cols, 2);
    EXPECT_EQ(solver.inertia(), expected);
    expect_only_consistent_solves(solver, a);
  }
}

class PivotedSpilling : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(, PivotedSpilling, testing::Values("simulated", "cuda"),
                         [](const auto& instance) { return instance.param; });

TEST_P(PivotedSpilling, GivesTheAnswerOfAFactorThatFits) {
  for (const std::string model : {"stokes,grid=7", "helmholtz,grid=12", "convection,grid=12"}) {
    SCOPED_TRACE(model);
    const Problem a = whole("gallery:" + model);
    reset({});
    const double need = factored<Complex>(context(), a, in_natural_order).analysis().device_bytes;
    reset({.memory_limit = static_cast<std::size_t>(need / 2)});
    SparseSolver<Complex> solver = factored<Complex>(context(), a, in_natural_order);
    ASSERT_TRUE(solver.analysis().spills);
    for (const Operator op : {Operator::plain, Operator::adjoint}) {
      EXPECT_LE(error_of_solve(solver, a, op), promised_error<Complex>);
    }
    EXPECT_EQ(calls(context(), "pivot search", "cpu"), 0);
  }
}

}  // namespace
}  // namespace yoke::test

// Eigen's CholmodSupport, unmodified, as a client. Its dense Cholesky gives the answers.

#include <gtest/gtest.h>

#include <Eigen/Cholesky>
#include <Eigen/CholmodSupport>
#include <complex>
#include <random>

#include "support/devices.hpp"

#ifndef YOKE_CHOLMOD_H
#error "Eigen has found another cholmod.h"
#endif

namespace yoke::test {
namespace {

constexpr int n = 45;
constexpr double tolerance = 1e-12;

template <class Scalar>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// A tenth of its entries are not zero.
template <class Scalar>
Dense<Scalar> scattered(int rows, int cols) {
  std::mt19937 random(cols);
  Dense<Scalar> a = Dense<Scalar>::Random(rows, cols);
  for (int k = 0; k < rows * cols; ++k) a.data()[k] *= random() % 10 == 0 ? 1 : 0;
  return a;
}

/// Hermitian, with a dominant diagonal.
template <class Scalar>
Dense<Scalar> definite() {
  const Dense<Scalar> half = scattered<Scalar>(n, n);
  Dense<Scalar> a = half + half.adjoint();
  a.diagonal().setConstant(n);
  return a;
}

template <class Solver, class Scalar>
void expect_factor_of(const Dense<Scalar>& a, const Solver& solver) {
  using Sparse = Solver::MatrixType;
  ASSERT_EQ(solver.info(), Eigen::Success);
  const Eigen::LLT<Dense<Scalar>> reference(a);
  const Dense<Scalar> b = scattered<Scalar>(n, 37);
  const Dense<Scalar> expected = reference.solve(b);
  EXPECT_TRUE(Dense<Scalar>(solver.solve(b)).isApprox(expected, tolerance));
  const Sparse sparse_b = b.sparseView();
  EXPECT_TRUE(Dense<Scalar>(Sparse(solver.solve(sparse_b))).isApprox(expected, tolerance));
  const double log_determinant = 2 * reference.matrixLLT().diagonal().real().array().log().sum();
  EXPECT_NEAR(std::real(solver.logDeterminant()), log_determinant, tolerance * log_determinant);
}

/// The matrix is given whole, so the solver must ignore a triangle.
template <class Solver>
void exercise(int use_gpu, bool needs_definite) {
  using Scalar = Solver::Scalar;
  const Dense<Scalar> dense = definite<Scalar>();
  typename Solver::MatrixType a = dense.sparseView();
  Solver solver;
  solver.cholmod().useGPU = use_gpu;
  solver.cholmod().print = 1;
  expect_factor_of(dense, solver.compute(a));
  EXPECT_EQ(solver.cholmod().cholmod_gpu_potrf_calls > 0, use_gpu == 1);

  a.reserve(Eigen::VectorXi::Constant(n, 2));  // leaves gaps between the columns
  ASSERT_FALSE(a.isCompressed());
  solver.setShift(2.5).factorize(a);
  expect_factor_of(Dense<Scalar>(dense + 2.5 * Dense<Scalar>::Identity(n, n)), solver);

  solver.setShift(-2 * n).factorize(a);
  EXPECT_EQ(solver.info(), needs_definite ? Eigen::NumericalIssue : Eigen::Success);
}

template <class Scalar, class Int, int Triangle>
void exercise_all_classes(int use_gpu) {
  using Sparse = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, Int>;
  exercise<Eigen::CholmodSimplicialLLT<Sparse, Triangle>>(use_gpu, true);
  exercise<Eigen::CholmodSimplicialLDLT<Sparse, Triangle>>(use_gpu, false);
  exercise<Eigen::CholmodSupernodalLLT<Sparse, Triangle>>(use_gpu, true);
  exercise<Eigen::CholmodDecomposition<Sparse, Triangle>>(use_gpu, false);
}

class EigenClient : public testing::TestWithParam<int> {
  void SetUp() override {
    if (GetParam() == 1 && !why_no_gpu().empty()) GTEST_SKIP() << why_no_gpu();
  }
};
INSTANTIATE_TEST_SUITE_P(, EigenClient, testing::Values(0, 1),
                         [](const auto& instance) { return instance.param ? "cuda" : "cpu"; });

TEST_P(EigenClient, RealWith32BitIndices) {
  exercise_all_classes<double, int, Eigen::Lower>(GetParam());
}

TEST_P(EigenClient, RealWith64BitIndices) {
  exercise_all_classes<double, SuiteSparse_long, Eigen::Upper>(GetParam());
}

TEST_P(EigenClient, ComplexWith32BitIndices) {
  exercise_all_classes<std::complex<double>, int, Eigen::Upper>(GetParam());
}

TEST_P(EigenClient, ComplexWith64BitIndices) {
  exercise_all_classes<std::complex<double>, SuiteSparse_long, Eigen::Lower>(GetParam());
}

}  // namespace
}  // namespace yoke::test

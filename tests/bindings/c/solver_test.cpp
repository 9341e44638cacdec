#include <thread>

#include "bindings/c/fixture.hpp"

namespace yoke::test {
namespace {

using namespace std::complex_literals;
using testing::ElementsAre;
using testing::Pointwise;
using Rows = std::vector<std::vector<Complex>>;
using RealMatrix = Compressed<int, double>;

const std::vector<Complex> solution{1.0 + 2i, -3.0, 0.5i};
const Rows unsymmetric{{0, 2.0 + 1i, 1}, {4i, 5, 0}, {0, 3, 6.0 - 2i}};

std::vector<Complex> product(const Rows& a, int op) {
  std::vector<Complex> b(3);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const Complex entry = op == YOKE_OP_PLAIN ? a[i][j] : a[j][i];
      b[i] += (op == YOKE_OP_ADJOINT ? std::conj(entry) : entry) * solution[j];
    }
  }
  return b;
}

class CSolver : public CFixture {
 protected:
  void TearDown() override {
    yoke_solver_destroy(solver);
    CFixture::TearDown();
  }

  yoke_status factor(const yoke_sparse_matrix& a, const yoke_sparse_options& options = {}) {
    yoke_solver_destroy(solver);
    return yoke_factor_sparse(context, &a, &options, &solver);
  }

  void expect_solves_of(const Rows& a) {
    for (const int op : {YOKE_OP_PLAIN, YOKE_OP_TRANSPOSE, YOKE_OP_ADJOINT}) {
      std::vector<Complex> b = product(a, op);
      const yoke_dense_matrix view{3, 1, b.data(), 0, YOKE_COMPLEX_DOUBLE};
      yoke_accuracy accuracy{1, 1, 1};
      ASSERT_THAT(yoke_solve(solver, op, &view, &accuracy), succeeds());
      EXPECT_THAT(b, Pointwise(is_within(1e-13), solution)) << "operator " << op;
      EXPECT_LT(accuracy.row_backward_error, 1e-14);
    }
  }

  /// det = -(2 + i) 4i (6 - 2i) + 12i
  void expect_unsymmetric_factor() {
    expect_solves_of(unsymmetric);
    yoke_determinant found;
    ASSERT_THAT(yoke_get_determinant(solver, &found), succeeds());
    const Complex sign(found.sign[0], found.sign[1]);
    EXPECT_LT(std::abs(sign * std::exp(found.logarithm) - (8.0 - 44i)), 1e-12);
    int method = -1;
    ASSERT_THAT(yoke_get_method(solver, &method), succeeds());
    EXPECT_EQ(method, YOKE_METHOD_LU);
    yoke_inertia inertia;
    EXPECT_THAT(yoke_get_inertia(solver, &inertia), is_refused("no inertia"));
  }

  yoke_solver* solver = nullptr;
};

TEST_F(CSolver, SolvesEachSystemInEachSparseFormat) {
  for (const int layout : {YOKE_BY_COLUMNS, YOKE_BY_ROWS}) {
    for (const int base : {0, 1}) {
      const Compressed<std::int32_t, Complex> narrow(unsymmetric, YOKE_COMPLEX_DOUBLE, layout,
                                                     base);
      const Compressed<std::int64_t, Complex> wide(unsymmetric, YOKE_COMPLEX_DOUBLE, layout, base);
      for (const yoke_sparse_matrix& a : {narrow.matrix, wide.matrix}) {
        ASSERT_THAT(factor(a), succeeds());
        expect_unsymmetric_factor();
      }
    }
  }
}

TEST_F(CSolver, ATriangleIsTheMatrixsOwnInEitherLayout) {
  const Rows hermitian{{2, 1.0 + 1i, 0}, {1.0 - 1i, -3, 2i}, {0, -2i, 4}};
  const Rows lower{{2, 9, 9}, {1.0 - 1i, -3, 9}, {0, -2i, 4}};  // The nines are ignored.
  const Rows symmetric{{2, 1.0 - 1i, 0}, {1.0 - 1i, -3, -2i}, {0, -2i, 4}};
  for (const int layout : {YOKE_BY_COLUMNS, YOKE_BY_ROWS}) {
    const Compressed<int, Complex> a(lower, YOKE_COMPLEX_DOUBLE, layout, 1);
    ASSERT_THAT(factor(a.matrix, {.storage = YOKE_LOWER}), succeeds());
    expect_solves_of(hermitian);
    yoke_inertia inertia;
    ASSERT_THAT(yoke_get_inertia(solver, &inertia), succeeds());
    EXPECT_THAT((std::vector{inertia.positive, inertia.negative, inertia.zero}),
                ElementsAre(2, 1, 0));
    ASSERT_THAT(factor(a.matrix, {.storage = YOKE_LOWER, .complex_symmetric = 1}), succeeds());
    expect_solves_of(symmetric);
  }
}

TEST_F(CSolver, SolvesEachDenseSystemAndOutlivesItsContext) {
  std::vector<Complex> padded;
  for (const auto& row : unsymmetric) padded.insert(padded.end(), {row[0], row[1], row[2], NAN});
  yoke_dense_matrix a{3, 3, padded.data(), 4, YOKE_COMPLEX_DOUBLE, YOKE_BY_COLUMNS};
  yoke_dense_options options{9};
  EXPECT_THAT(yoke_factor_dense(context, &a, &options, &solver), is_refused("10 to 16 moduli"));
  options.emulation_moduli = 14;
  ASSERT_THAT(yoke_factor_dense(context, &a, &options, &solver), succeeds());
  yoke_context_destroy(std::exchange(context, nullptr));
  a.layout = YOKE_BY_ROWS;
  ASSERT_THAT(yoke_refactor_dense(solver, &a), succeeds());
  expect_unsymmetric_factor();
}

TEST_F(CSolver, LuInPlaceCountsItsPivotsFromTheBase) {
  for (const int base : {0, 1}) {
    std::vector<float> a{1, 4, 2, 2};
    std::vector<float> b{9, 6};
    std::vector<std::int64_t> pivots(2);
    const yoke_dense_matrix factors{2, 2, a.data(), 0, YOKE_FLOAT};
    const yoke_dense_matrix view{2, 1, b.data(), 0, YOKE_FLOAT};
    ASSERT_THAT(yoke_lu_factor(context, &factors, nullptr, pivots.data(), base), succeeds());
    EXPECT_THAT(pivots, ElementsAre(1 + base, 1 + base));
    ASSERT_THAT(yoke_lu_solve(context, &factors, pivots.data(), base, YOKE_OP_TRANSPOSE, &view),
                succeeds());
    EXPECT_THAT(b, ElementsAre(1, 2));
  }
}

TEST_F(CSolver, EachFailureHasItsCode) {
  const RealMatrix singular({{1, 2}, {2, 4}}, YOKE_DOUBLE, YOKE_BY_COLUMNS, 0);
  const RealMatrix indefinite({{1, 2}, {2, 1}}, YOKE_DOUBLE, YOKE_BY_COLUMNS, 0);
  EXPECT_THAT(factor(singular.matrix), fails_with(YOKE_ERROR_SINGULAR, "singular"));
  EXPECT_EQ(solver, nullptr);
  EXPECT_THAT(factor(indefinite.matrix, {.method = YOKE_METHOD_CHOLESKY}),
              fails_with(YOKE_ERROR_NOT_DEFINITE, "positive definite"));

  std::vector<double> b{1, 0};
  const yoke_dense_matrix view{2, 1, b.data()};
  ASSERT_THAT(factor(singular.matrix, {.singular = 1}), succeeds());
  EXPECT_THAT(yoke_solve(solver, YOKE_OP_PLAIN, &view, nullptr),
              fails_with(YOKE_ERROR_NUMERICAL, "range"));

  for (const auto& [options, status] :
       {std::pair(yoke_context_options{"cuda:99"}, YOKE_ERROR_UNAVAILABLE),
        std::pair(yoke_context_options{"cpu", 1, 8}, YOKE_ERROR_MEMORY)}) {
    yoke_context_destroy(context);
    ASSERT_THAT(yoke_context_create(&options, &context), succeeds());
    EXPECT_EQ(factor(indefinite.matrix), status);
  }
}

TEST_F(CSolver, NamesWhatIsWrongWithAMatrixInTheCallersTerms) {
  RealMatrix a({{1, 2}, {0, 3}}, YOKE_DOUBLE, YOKE_BY_ROWS, 1);
  const auto with = [&](auto field, auto value) {
    yoke_sparse_matrix changed = a.matrix;
    changed.*field = value;
    return factor(changed);
  };
  using Matrix = yoke_sparse_matrix;
  EXPECT_THAT(with(&Matrix::base, 0), is_refused("the first start is 1, but the base is 0"));
  EXPECT_THAT(with(&Matrix::scalar, 4), is_refused("the scalar is 4"));
  EXPECT_THAT(with(&Matrix::scalar, YOKE_COMPLEX_FLOAT), is_refused("no complex float"));
  EXPECT_THAT(with(&Matrix::rows, -1), is_refused("-1 x 2"));
  EXPECT_THAT(with(&Matrix::cols, 3), is_refused("square"));
  EXPECT_THAT(with(&Matrix::memory, YOKE_ON_GPU), is_refused("must count from 0"));
  EXPECT_THAT(with(&Matrix::starts, nullptr), is_refused("NULL"));
  EXPECT_THAT(with(&Matrix::indices, nullptr), is_refused("null"));
  EXPECT_THAT(with(&Matrix::values, nullptr), is_refused("null"));
  EXPECT_THAT(yoke_factor_sparse(nullptr, &a.matrix, nullptr, &solver), is_refused("context"));
  EXPECT_THAT(yoke_factor_sparse(context, nullptr, nullptr, &solver), is_refused("matrix"));
  EXPECT_THAT(yoke_factor_sparse(context, &a.matrix, nullptr, nullptr), is_refused("handle"));
  a.indices[1] = 3;
  EXPECT_THAT(factor(a.matrix), is_refused("entry 2 of the indices is 3"));
  a.indices[1] = 1;
  EXPECT_THAT(factor(a.matrix), is_refused("(counted from 0). The matrix is by rows"));
  a.starts[1] = 5;
  EXPECT_THAT(factor(a.matrix), is_refused("start 3 (counted from 1)"));
}

TEST_F(CSolver, ARefusedCallLeavesTheFactorsAndB) {
  const Compressed<int, Complex> a(unsymmetric, YOKE_COMPLEX_DOUBLE, YOKE_BY_ROWS, 1);
  ASSERT_THAT(factor(a.matrix), succeeds());
  yoke_sparse_matrix other = a.matrix;
  other.layout = YOKE_BY_COLUMNS;
  EXPECT_THAT(yoke_refactor_sparse(solver, &other), is_refused("layout"));
  other.scalar = YOKE_DOUBLE;
  EXPECT_THAT(yoke_refactor_sparse(solver, &other), is_refused("double"));

  std::vector<Complex> b = solution;
  yoke_dense_matrix view{2, 1, b.data(), 0, YOKE_COMPLEX_DOUBLE};
  EXPECT_THAT(yoke_refactor_dense(solver, &view), is_refused("sparse"));
  EXPECT_THAT(yoke_solve(solver, YOKE_OP_ADJOINT, &view, nullptr), is_refused("2 rows"));
  view.rows = 3;
  EXPECT_THAT(yoke_solve(solver, 3, &view, nullptr), is_refused("operator"));
  EXPECT_THAT(yoke_solve(nullptr, YOKE_OP_PLAIN, &view, nullptr), is_refused("solver"));
  EXPECT_EQ(b, solution);
  expect_solves_of(unsymmetric);
}

TEST_F(CSolver, TheContextSaysWhereTheWorkRan) {
  yoke_device device;
  ASSERT_THAT(yoke_last_device(context, &device), succeeds());
  EXPECT_STREQ(device.id, "");
  ASSERT_THAT(yoke_set_stream(context, nullptr), succeeds());
  ASSERT_THAT(
      factor(Compressed<int, Complex>(unsymmetric, YOKE_COMPLEX_DOUBLE, YOKE_BY_ROWS, 0).matrix),
      succeeds());
  ASSERT_THAT(yoke_release_memory(context), succeeds());
  expect_solves_of(unsymmetric);
  ASSERT_THAT(yoke_last_device(context, &device), succeeds());
  EXPECT_THAT(device.id, testing::MatchesRegex("cpu|cuda:[0-9]+"));
  EXPECT_STRNE(device.reason, "");
}

TEST(CErrors, EachThreadHasItsOwnMessage) {
  yoke_reject_input("mine");
  std::thread([] { EXPECT_THAT(yoke_release_memory(nullptr), is_refused("context")); }).join();
  EXPECT_STREQ(yoke_last_error(), "mine");
}

}  // namespace
}  // namespace yoke::test

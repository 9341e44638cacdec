// What the differential test cannot show: where yoke differs on purpose, or does more.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csetjmp>
#include <thread>
#include <utility>

#include "compat/fixture.hpp"

namespace yoke::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

using CholmodLayer = CholmodFixture;

TEST_F(CholmodLayer, AFailedFactorSolvesToNaNAndServesAgain) {
  c->supernodal = CHOLMOD_SUPERNODAL;
  cholmod_sparse* const a = second_difference(20);
  cholmod_factor* const l = keep(cholmod_analyze(a, c));
  double shift[2] = {-3, 0};
  EXPECT_TRUE(cholmod_factorize_p(a, shift, nullptr, 0, l, c));
  EXPECT_EQ(heard.at(0).function, "cholmod_factorize_p");
  expect_failure(CHOLMOD_NOT_POSDEF, "not positive definite");
  EXPECT_EQ(l->minor, 0);
  EXPECT_TRUE(std::isnan(residual(a, l)));
  EXPECT_EQ(c->status, CHOLMOD_OK);

  ASSERT_TRUE(cholmod_factorize(a, l, c));
  EXPECT_LT(residual(a, l), 1e-12);
}

TEST_F(CholmodLayer, ANaNOnTheDiagonalIsNotPositiveDefinite) {
  cholmod_sparse* const a = second_difference(5);
  static_cast<double*>(a->x)[0] = NAN;
  const cholmod_factor* const l = factored(a);
  expect_failure(CHOLMOD_NOT_POSDEF, "column 0");
  EXPECT_EQ(static_cast<int*>(l->Perm)[l->minor], 0);
}

TEST_F(CholmodLayer, AMalformedMatrixLeavesTheFactorAsItWas) {
  cholmod_sparse* const a = second_difference(9);
  cholmod_factor* const l = factored(a);
  cholmod_sparse* const broken = keep(cholmod_copy_sparse(a, c));
  static_cast<int*>(broken->i)[4] = 9;
  c->final_ll = 1;
  EXPECT_FALSE(cholmod_factorize(broken, l, c));
  expect_failure(CHOLMOD_INVALID, "has row 9");
  EXPECT_FALSE(cholmod_updown(1, broken, l, c));
  expect_failure(CHOLMOD_INVALID, "outside the 9 x 9 matrix");
  EXPECT_FALSE(l->is_ll);
  EXPECT_LT(residual(a, l), 1e-13);
}

// The pivots of the second difference are (k + 1) / k, in its natural order.
TEST_F(CholmodLayer, APivotBelowDboundIsRefusedRatherThanLeftAsItIs) {
  c->supernodal = CHOLMOD_SIMPLICIAL;
  c->nmethods = 1;
  c->method[0].ordering = CHOLMOD_NATURAL;
  cholmod_sparse* const a = second_difference(10);
  cholmod_factor* const l = keep(cholmod_analyze(a, c));
  c->dbound = 1.11;
  EXPECT_FALSE(cholmod_factorize(a, l, c));
  expect_failure(CHOLMOD_NOT_INSTALLED, "dbound");
  EXPECT_EQ(l->minor, 0);

  c->dbound = 1.09;
  ASSERT_TRUE(cholmod_factorize(a, l, c));
  EXPECT_LT(residual(a, l), 1e-13);
}

TEST_F(CholmodLayer, OnlyTheMethodThatWasUsedGetsTheFactorsSize) {
  c->nmethods = 1;
  c->method[0].ordering = CHOLMOD_AMD;
  c->method[1].ordering = CHOLMOD_METIS;
  keep(cholmod_analyze(second_difference(10), c));
  EXPECT_EQ(c->method[0].lnz, 19);
  EXPECT_EQ(c->method[1].lnz, -1);
}

TEST_F(CholmodLayer, RefusesWhatItCannotHold) {
  EXPECT_EQ(cholmod_zeros(1 << 30, 1 << 20, CHOLMOD_REAL, c), nullptr);
  expect_failure(CHOLMOD_OUT_OF_MEMORY, "needs 8.00 PiB");
  EXPECT_EQ(cholmod_spzeros(5, 5, size_t{1} << 31, CHOLMOD_REAL, c), nullptr);
  expect_failure(CHOLMOD_TOO_LARGE, "use cholmod_l_");
  constexpr int single_precision = 4;
  EXPECT_EQ(cholmod_ones(2, 2, CHOLMOD_REAL + single_precision, c), nullptr);
  expect_failure(CHOLMOD_INVALID, "CHOLMOD_DOUBLE");
  EXPECT_EQ(cholmod_l_ones(2, 2, CHOLMOD_REAL, c), nullptr);
  expect_failure(CHOLMOD_INVALID, "do not mix");
  EXPECT_EQ(cholmod_ones(2, 2, CHOLMOD_REAL, nullptr), nullptr);
}

TEST_F(CholmodLayer, TheHandlerMayLeaveByAJump) {
  static std::jmp_buf landing;
  // NOLINTBEGIN(modernize-avoid-setjmp-longjmp)
  c->error_handler = [](int, const char*, int, const char*) { std::longjmp(landing, 1); };
  if (setjmp(landing) == 0) {
    cholmod_analyze(nullptr, c);
    FAIL() << "the handler was not called";
  }
  // NOLINTEND(modernize-avoid-setjmp-longjmp)
  EXPECT_EQ(c->status, CHOLMOD_INVALID);
  EXPECT_EQ(std::current_exception(), nullptr);
}

TEST_F(CholmodLayer, UpdatesAComplexFactor) {
  c->nmethods = 1;
  c->method[0].ordering = CHOLMOD_NATURAL;
  c->postorder = 0;
  cholmod_factor* const l = factored(read("2 2 2\n1 1 1 0\n2 2 2 0\n"));
  ASSERT_TRUE(cholmod_updown(1, read("2 1 2\n1 1 1 0\n2 1 0 1\n"), l, c));
  EXPECT_LT(residual(read("2 2 3\n1 1 2 0\n2 1 0 1\n2 2 3 0\n"), l), 1e-15);
}

TEST_F(CholmodLayer, ADowndateToASingularMatrixIsNotPositiveDefinite) {
  cholmod_factor* const l = factored(read("1 1 1\n1 1 4\n"));
  EXPECT_TRUE(cholmod_updown(0, read("1 1 1 0\n1 1 2\n"), l, c));
  expect_failure(CHOLMOD_NOT_POSDEF, "zero");
  EXPECT_EQ(l->minor, 0);
}

TEST_F(CholmodLayer, Solve2ReadsOnlyTheRowsOfItsSet) {
  cholmod_factor* const l = factored(second_difference(3));
  cholmod_dense* x = nullptr;
  cholmod_sparse* rows = nullptr;
  ASSERT_TRUE(cholmod_solve2(CHOLMOD_A, l, keep(cholmod_ones(3, 1, CHOLMOD_REAL, c)),
                             read("3 1 1\n2 1\n"), &x, &rows, nullptr, nullptr, c));
  EXPECT_THAT(values_of(keep(cholmod_dense_to_sparse(keep(x), 1, c))),
              Pointwise(DoubleNear(1e-15), {0.5, 1.0, 0.5}));
  EXPECT_EQ(cholmod_nnz(keep(rows), c), 3);
}

/// Unknown 0 is coupled to all others, so there is no fill only if it is one of the last two.
TEST_F(CholmodLayer, EveryOrderingKeepsAnArrowSparse) {
  constexpr int n = 30;
  std::string text = "30 30 59\n1 1 40\n";
  for (int k = 2; k <= n; ++k) {
    text += std::to_string(k) + " 1 1\n" + std::to_string(k) + ' ' + std::to_string(k) + " 2\n";
  }
  cholmod_sparse* const a = read(text);
  std::vector<int> order(n);
  if (!cholmod_amd(a, nullptr, 0, order.data(), c) && c->status == CHOLMOD_NOT_INSTALLED) {
    GTEST_SKIP() << heard.at(0).message;
  }
  EXPECT_EQ(keep(cholmod_analyze_p(a, order.data(), nullptr, 0, c))->ordering, CHOLMOD_GIVEN);
  EXPECT_EQ(c->lnz, 2 * n - 1);

  // The same graph as that of A A', with a column of A for each edge.
  cholmod_triplet* const edges =
      keep(cholmod_allocate_triplet(n, n - 1, size_t{2} * n, 0, CHOLMOD_PATTERN, c));
  for (int k = 0; k < 2 * (n - 1); ++k, ++edges->nnz) {
    static_cast<int*>(edges->i)[k] = k % 2 == 0 ? 0 : k / 2 + 1;
    static_cast<int*>(edges->j)[k] = k / 2;
  }
  std::ranges::fill(order, 0);
  ASSERT_TRUE(
      cholmod_amd(keep(cholmod_triplet_to_sparse(edges, 0, c)), nullptr, 0, order.data(), c));
  EXPECT_EQ(std::ranges::count(order, 0), 1);
  EXPECT_TRUE(order[n - 1] == 0 || order[n - 2] == 0);

  for (const int ordering : {CHOLMOD_AMD, CHOLMOD_NESDIS, CHOLMOD_COLAMD}) {
    c->nmethods = 1;
    c->method[0].ordering = ordering;
    cholmod_factor* const l = factored(a);
    EXPECT_EQ(l->ordering, ordering == CHOLMOD_COLAMD ? CHOLMOD_AMD : ordering);
    EXPECT_EQ(c->lnz, 2 * n - 1);
    EXPECT_LT(residual(a, l), n * 1e-15);  // the dense row sums n terms
  }
}

TEST_F(CholmodLayer, GrowingTripletsKeepsThoseNotYetCounted) {
  cholmod_triplet* const t = keep(cholmod_allocate_triplet(6, 1, 2, 0, CHOLMOD_REAL, c));
  for (int k = 0; k < 6; ++k) {
    ASSERT_TRUE(std::cmp_less(k, t->nzmax) || cholmod_reallocate_triplet(2 * t->nzmax, t, c));
    static_cast<int*>(t->i)[k] = k;
    static_cast<int*>(t->j)[k] = 0;
    static_cast<double*>(t->x)[k] = k + 1;
  }
  t->nnz = 6;
  EXPECT_THAT(values_of(keep(cholmod_triplet_to_sparse(t, 0, c))), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(CholmodLayer, TripletsOfASymmetricFileAreItsLowerTriangle) {
  std::string text = "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 5\n";
  FILE* const stream = fmemopen(text.data(), text.size(), "r");
  const cholmod_triplet* const t = keep(cholmod_read_triplet(stream, c));
  fclose(stream);
  EXPECT_EQ(t->stype, -1);
  EXPECT_EQ(*static_cast<int*>(t->i), 1);
}

TEST_F(CholmodLayer, AGivenOrderingMustBeGiven) {
  c->nmethods = 1;
  c->method[0].ordering = CHOLMOD_GIVEN;
  EXPECT_EQ(cholmod_analyze(second_difference(3), c), nullptr);
  expect_failure(CHOLMOD_INVALID, "no permutation");
}

TEST_F(CholmodLayer, AForkedChildCanSolveAndFactor) {
  c->useGPU = 0;
  cholmod_sparse* const a = second_difference(100'000);
  cholmod_factor* const l = factored(a);
  const auto is_solved = [&] { return residual(a, l) < 1e-4; };  // x reaches n^2 / 8
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(is_solved() && cholmod_factorize(a, l, c) && is_solved() && factored(a) != nullptr ? 0
                                                                                             : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(cholmod_factorize(a, l, c) && is_solved());
}

TEST_F(CholmodLayer, AnEmptyMatrixHasAFactor) {
  cholmod_sparse* const a = keep(cholmod_allocate_sparse(0, 0, 0, 1, 1, 1, CHOLMOD_REAL, c));
  cholmod_factor* const l = factored(a);
  EXPECT_EQ(residual(a, l), 0);
  EXPECT_EQ(cholmod_rcond(l, c), 1);
  EXPECT_TRUE(cholmod_change_factor(CHOLMOD_REAL, 1, 0, 1, 1, l, c));
  EXPECT_TRUE(heard.empty());
}

TEST_F(CholmodLayer, ThreadsWithTheirOwnCommonsShareAFactorThatOutlivesItsOwn) {
  constexpr int n = 199;
  cholmod_factor* const l = factored(second_difference(n));
  cholmod_dense* const b = keep(cholmod_ones(n, 1, CHOLMOD_REAL, c));
  cholmod_finish(c);
  const auto solve_often = [&] {
    cholmod_common own;
    cholmod_start(&own);
    for (int round = 0; round < 200; ++round) {
      cholmod_dense* x = cholmod_solve(CHOLMOD_A, l, b, &own);
      EXPECT_NEAR(cholmod_norm_dense(x, 0, &own), (n + 1) * (n + 1) / 8.0, 1e-6);
      cholmod_free_dense(&x, &own);
    }
    cholmod_finish(&own);
  };
  const std::jthread first(solve_often);
  const std::jthread second(solve_often);
}

TEST_F(CholmodLayer, PrintsAsMuchAsItIsAskedTo) {
  cholmod_sparse* const a = second_difference(2);
  const auto printed = [&](int level) {
    c->print = level;
    testing::internal::CaptureStdout();
    cholmod_print_sparse(a, "A", c);
    cholmod_print_dense(keep(cholmod_ones(1, 1, CHOLMOD_COMPLEX, c)), "b", c);
    cholmod_print_triplet(keep(cholmod_allocate_triplet(2, 3, 1, 0, CHOLMOD_REAL, c)), nullptr, c);
    cholmod_print_factor(keep(cholmod_analyze(a, c)), "L", c);
    return testing::internal::GetCapturedStdout();
  };
  EXPECT_EQ(printed(2), "");
  EXPECT_EQ(printed(3),
            "CHOLMOD sparse:  A:  2-by-2, nz 3, upper.  OK\n"
            "CHOLMOD dense:   b:  1-by-1,   OK\n"
            "CHOLMOD triplet:  2-by-3, nz 0, up/lo.  OK\n"
            "CHOLMOD factor:  L:  2-by-2  simplicial, LDL'.  nz 3  OK\n");
  EXPECT_THAT(printed(4), testing::HasSubstr("OK\n  (0, 0) 2\n  (0, 1) -1\n  (1, 1) 2\n"));

  testing::internal::CaptureStdout();
  EXPECT_TRUE(cholmod_print_common("c", c));
  EXPECT_THAT(testing::internal::GetCapturedStdout(), testing::HasSubstr("status: OK"));
  c->print = 0;
  c->status = 7;
  EXPECT_FALSE(cholmod_check_common(c));
}

}  // namespace
}  // namespace yoke::test

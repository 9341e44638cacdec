// PARDISO's calls as Ipopt makes them. tests/packaging/clients_test.sh runs Ipopt itself.

#include <gmock/gmock.h>

#include <array>
#include <cstdlib>
#include <vector>

extern "C" {
void pardisoinit(void** pt, const int* mtype, const int* solver, int* iparm, double* dparm,
                 int* error);
void pardiso(void** pt, const int* maxfct, const int* mnum, const int* mtype, const int* phase,
             const int* n, const double* a, const int* ia, const int* ja, const int* perm,
             const int* nrhs, int* iparm, const int* msglvl, double* b, double* x, int* error,
             double* dparm);
}

namespace {

using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;
using testing::Pointwise;
using Numbers = std::vector<double>;

/// The matrix is [2 0 1; 0 3 1; 1 1 0].
class Pardiso : public testing::Test {
 protected:
  void SetUp() override {
    pt.fill(this);  // Ipopt clears only the first 64 bytes.
    const int solver = 0;
    int error = 1;
    pardisoinit(pt.data(), &mtype, &solver, iparm.data(), dparm.data(), &error);
    ASSERT_EQ(error, 0);
    ASSERT_THAT(pt, Each(nullptr));
    iparm[5] = 1;
  }

  void TearDown() override {
    EXPECT_EQ(run(-1), 0);
    EXPECT_EQ(pt[0], nullptr);
  }

  int run(int phase) {
    const int one = 1;
    const int nrhs = static_cast<int>(b.size()) / 3;
    int error = 1;
    testing::internal::CaptureStderr();
    pardiso(pt.data(), &one, &one, &mtype, &phase, &n, a.data(), ia.data(), ja.data(), nullptr,
            &nrhs, iparm.data(), &msglvl, b.data(), x.data(), &error, dparm.data());
    complaint = testing::internal::GetCapturedStderr();
    return error;
  }

  void expect_refusal(int phase, const char* cause) {
    EXPECT_EQ(run(phase), -1);
    EXPECT_THAT(complaint, HasSubstr(cause));
  }

  std::array<void*, 64> pt{};
  std::array<int, 64> iparm{};
  std::array<double, 64> dparm{};
  int mtype = -2;
  int msglvl = 0;
  int n = 3;
  std::vector<int> ia{1, 3, 5, 6};
  std::vector<int> ja{1, 3, 2, 3, 3};
  Numbers a{2, 1, 3, 1, 0};
  Numbers b{5, 9, 3, 2, 0, 1};
  Numbers x = Numbers(6);
  const Numbers solution{1, 2, 3, 1, 0, 0};
  std::string complaint;
};

TEST_F(Pardiso, CountsEigenvaluesAndSolvesInPlace) {
  ASSERT_EQ(run(11), 0);
  ASSERT_EQ(run(22), 0);
  EXPECT_EQ(std::pair(iparm[21], iparm[22]), std::pair(2, 1));
  ASSERT_EQ(run(33), 0);
  EXPECT_THAT(b, Pointwise(DoubleNear(1e-14), solution));

  a = {-2, 1, -3, 1, 0};
  ASSERT_EQ(run(22), 0);
  EXPECT_EQ(std::pair(iparm[21], iparm[22]), std::pair(1, 2));
}

TEST_F(Pardiso, DoesAllPhasesAtOnceAndCanLeaveB) {
  const Numbers given = b;
  iparm[5] = 0;
  ASSERT_EQ(run(13), 0);
  EXPECT_THAT(x, Pointwise(DoubleNear(1e-14), solution));
  EXPECT_EQ(b, given);
}

// Each has too few negative eigenvalues for its constraint, which Ipopt would not notice.
TEST_F(Pardiso, SignalsASingularMatrixQuietlyAndGoesOn) {
  const Numbers regular = a;
  ASSERT_EQ(run(11), 0);
  for (const Numbers& singular : {Numbers{2, 0, 3, 0, 0}, Numbers{3, 1, 7, 1, 1.0 / 3 + 1.0 / 7}}) {
    a = singular;
    EXPECT_EQ(run(22), -4);
    EXPECT_EQ(complaint, "");
    expect_refusal(33, "no factor");
    a = regular;
    ASSERT_EQ(run(22), 0);
  }
  ASSERT_EQ(run(33), 0);
  EXPECT_THAT(b, Pointwise(DoubleNear(1e-14), solution));
}

TEST_F(Pardiso, SolvesWithTheBarrierTermsOfALastIteration) {
  a = {1e20, 1, 1e-20, 1, 0};
  b = {3, 2, 1};  // x = (1e-20, 1, 2), to within rounding
  ASSERT_EQ(run(13), 0);
  EXPECT_EQ(iparm[22], 1);
  EXPECT_THAT((Numbers{b[0] * 1e20, b[1], b[2]}), Pointwise(DoubleNear(1e-14), Numbers{1, 1, 2}));
}

TEST_F(Pardiso, SaysWhereItRanIfAsked) {
  msglvl = 1;
  testing::internal::CaptureStdout();
  EXPECT_EQ(run(12), 0);
  EXPECT_EQ(run(-1), 0);
  EXPECT_THAT(testing::internal::GetCapturedStdout(), HasSubstr("yoke: factored 3 rows on "));
}

TEST_F(Pardiso, FailsIfTheNamedDeviceIsAbsent) {
  setenv("YOKE_DEVICE", "cuda:99", 1);
  EXPECT_EQ(run(12), -5);
  unsetenv("YOKE_DEVICE");
  EXPECT_THAT(complaint, testing::ContainsRegex("cuda|CUDA"));
}

TEST_F(Pardiso, NamesWhatItCannotDo) {
  expect_refusal(22, "phase 11 must come first");
  expect_refusal(331, "phase 331");
  ja[2] = 1;
  expect_refusal(11, "row 2 has an entry outside the upper triangle");
  ia = {0, 2, 4, 5};
  expect_refusal(11, "count from 1");
  iparm[28] = 1;
  expect_refusal(11, "double precision");
  mtype = 11;
  expect_refusal(11, "mtype is 11");
  mtype = -2;
}

}  // namespace

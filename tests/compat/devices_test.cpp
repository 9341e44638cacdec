// Where the work runs, and what the client is told of that.

#include <fmt/format.h>

#include "compat/fixture.hpp"
#include "support/devices.hpp"
#include "support/program.hpp"

namespace yoke::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::MatchesRegex;

/// The typical program of bench/cholmod_client, in the spelling that the parameter names.
class PlainClient : public testing::TestWithParam<const char*> {
 protected:
  /// All rows of this matrix add up to 0.01, so each of the 14^3 unknowns is 100.
  Finished run(std::string_view settings) {
    const Finished finished =
        Program(fmt::format("yoke gallery cube,grid=14,r2=3 -o a.mtx >/dev/null 2>&1 && "
                            "{} test-cholmod-client-{} a.mtx",
                            settings, GetParam()),
                folder_.path())
            .wait();
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_THAT(finished.out,
                HasSubstr("CHOLMOD sparse:  A:  2744-by-2744, nz 33372, upper.  OK\n"));
    EXPECT_THAT(finished.out, HasSubstr("norm of x: 5.2383203"));
    return finished;
  }

  static std::string table(std::string_view cpu_calls, std::string_view gpu_calls) {
    std::string pattern;
    for (const char* routine : {"SYRK ", "GEMM ", "POTRF", "TRSM "}) {
      pattern += fmt::format("{} CPU calls +{} time [^\n]+\n +GPU calls +{} time [^\n]+\n", routine,
                             cpu_calls, gpu_calls);
    }
    return pattern;
  }

 private:
  ScratchFolder folder_;
};
INSTANTIATE_TEST_SUITE_P(, PlainClient, testing::Values("int", "long"),
                         [](const auto& instance) { return instance.param; });

TEST_P(PlainClient, WithoutAGpuWarnsOnceAndRunsOnTheCpu) {
  const Finished finished = run("CUDA_VISIBLE_DEVICES=");
  EXPECT_THAT(finished.err,
              MatchesRegex("CHOLMOD warning: [^\n]+ runs on the CPU: cannot use CUDA: [^\n]+\n"));
  EXPECT_THAT(finished.out, ContainsRegex(table("[1-9][0-9]*", "0")));
  EXPECT_THAT(finished.out, ContainsRegex(" on cpu [^\n]+: cannot use CUDA"));
}

TEST_P(PlainClient, UsesTheGpuWithinItsMemoryLimits) {
  if (!why_no_gpu().empty()) GTEST_SKIP() << why_no_gpu();
  for (const char* settings : {"", "CHOLMOD_GPU_MEM_BYTES=1G", "CHOLMOD_GPU_MEM_FRACTION=0.5"}) {
    const Finished finished = run(settings);
    EXPECT_EQ(finished.err, "");
    EXPECT_THAT(finished.out, ContainsRegex(table("0", "[1-9][0-9]*")));
    EXPECT_THAT(finished.out, HasSubstr(" on cuda:"));
  }
  for (const char* settings : {"CHOLMOD_GPU_MEM_BYTES=1000", "CHOLMOD_GPU_MEM_FRACTION=1e-8"}) {
    const Finished finished = run(settings);
    EXPECT_THAT(finished.err, MatchesRegex("CHOLMOD warning: [^\n]+ runs on the CPU: [^\n]+\n"));
    EXPECT_THAT(finished.out, HasSubstr(" on cpu "));
  }
}

class CholmodDevices : public CholmodFixture {
 public:
  CholmodDevices() { clear_variables(); }
  ~CholmodDevices() override { clear_variables(); }

 private:
  static void clear_variables() {
    for (const char* name :
         {"CHOLMOD_USE_GPU", "CHOLMOD_GPU_MEM_BYTES", "CHOLMOD_GPU_MEM_FRACTION", "YOKE_DEVICE"}) {
      unsetenv(name);
    }
  }
};

TEST_F(CholmodDevices, TheFieldDecidesAndThenTheVariable) {
  struct Case {
    int field;
    const char* variable;
    bool asks_for_gpu;
  };
  cholmod_sparse* const a = second_difference(50);
  const bool has_gpu = why_no_gpu().empty();
  c->print = 2;
  for (const auto [field, variable, asks_for_gpu] : {Case{-1, "", false},
                                                     {-1, "0", false},
                                                     {-1, "true", false},
                                                     {-1, "1", true},
                                                     {0, "1", false},
                                                     {1, "0", true}}) {
    SCOPED_TRACE(fmt::format("useGPU = {}, CHOLMOD_USE_GPU={}", field, variable));
    setenv("CHOLMOD_USE_GPU", variable, 1);
    c->useGPU = field;
    testing::internal::CaptureStderr();
    cholmod_factor* const l = factored(a);
    const std::string printed = testing::internal::GetCapturedStderr();
    EXPECT_EQ(testing::Value(printed, HasSubstr("CHOLMOD warning")), asks_for_gpu && !has_gpu);
    EXPECT_EQ(l->useGPU, asks_for_gpu && has_gpu);
    EXPECT_EQ(c->useGPU, asks_for_gpu && !has_gpu ? 0 : field);
    EXPECT_EQ(c->cholmod_gpu_potrf_calls > 0, asks_for_gpu && has_gpu);
    EXPECT_LT(residual(a, l), 1e-12);
  }
  EXPECT_TRUE(heard.empty());
}

TEST_F(CholmodDevices, TheGpusMemoryLimitDoesNotBindTheCpu) {
  cholmod_sparse* const a = second_difference(500);
  c->maxGpuMemBytes = 64;
  EXPECT_LT(residual(a, factored(a)), 1e-10);
}

TEST_F(CholmodDevices, AMalformedVariableIsNamed) {
  cholmod_sparse* const a = second_difference(5);
  setenv("CHOLMOD_GPU_MEM_FRACTION", "50%", 1);
  EXPECT_EQ(cholmod_analyze(a, c), nullptr);
  expect_failure(CHOLMOD_INVALID, "CHOLMOD_GPU_MEM_FRACTION is '50%'");
  setenv("CHOLMOD_GPU_MEM_BYTES", "lots", 1);
  EXPECT_EQ(cholmod_analyze(a, c), nullptr);
  expect_failure(CHOLMOD_INVALID, "CHOLMOD_GPU_MEM_BYTES: 'lots'");
}

TEST_F(CholmodDevices, ADeviceThatYokeDeviceNamesIsUsedOrTheCallFails) {
  cholmod_sparse* const a = second_difference(5);
  setenv("YOKE_DEVICE", "cuda:99", 1);
  EXPECT_EQ(cholmod_analyze(a, c), nullptr);
  EXPECT_EQ(c->status, CHOLMOD_GPU_PROBLEM);
}

}  // namespace
}  // namespace yoke::test

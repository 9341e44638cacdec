#include <csignal>

#include "fixture.hpp"
#include "hpl/dat.hpp"

namespace yoke::test {
namespace {

using HplCommand = Shell;

TEST_F(HplCommand, ReportsTheKnownAnswer) {
  const Json runs = run_json("yoke hpl --n 1000 --nb 96", 0)["result"]["runs"];
  ASSERT_EQ(runs.size(), 1U);
  const Json& first = runs[0];
  EXPECT_EQ((Json{first["n"], first["nb"], first["p"], first["q"]}), (Json{1000, 96, 1, 1}));
  EXPECT_EQ(first["passed"], true);
  EXPECT_LT(first["residual"], 0.05);
  EXPECT_NEAR(first["x_norm"], 11.351297361023, 1e-8);
  EXPECT_NEAR(first["gflops"].get<double>() * first["seconds"].get<double>(), 0.668166667, 1e-8);
}

TEST_F(HplCommand, MxpReportsItsKnownAnswerAndCountsTheRefinementInItsRate) {
  const Json result = run_json("yoke hpl --mxp --n 1000 --nb 96 --device cpu", 0)["result"];
  EXPECT_EQ(result["benchmark"], "HPL-MxP");
  const Json& first = result["runs"][0];
  EXPECT_EQ(first["precision"], "FP32");
  EXPECT_NEAR(first["x_norm"], 0.0227971878811379, 1e-12);
  EXPECT_NEAR(first["gflops"].get<double>() * first["seconds"].get<double>(), 0.668166667, 1e-8);
  EXPECT_GT(first["lu_gflops"], first["gflops"]);
  EXPECT_THAT(run("yoke hpl --mxp --n 100").out,
              testing::AllOf(HasSubstr("HPL MxP Result"), HasSubstr("...... PASSED\n"),
                             HasSubstr("   GFLOPS = "), Not(HasSubstr("Linpack"))));
}

TEST_F(HplCommand, MxpGivesAWrongAnswerNoRateAndAllowsNoLooserThreshold) {
  const Finished finished = run("yoke hpl --mxp --n 300 --inject-fault");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, testing::AllOf(HasSubstr("FAILED"), Not(HasSubstr("GFLOPS"))));
  folder.write("a.dat", format_dat(hpl::Dat{.sizes = {10}, .threshold = 1e9}));
  EXPECT_THAT(run_json("yoke hpl --mxp a.dat", 0)["warnings"].dump(), HasSubstr("lowered to 16"));
}

TEST_F(HplCommand, AnEmulatedRunSaysSoEverywhere) {
  const Json native = run_json("yoke hpl --n 200 --device cpu", 0)["result"]["runs"][0];
  const Json result = run_json("yoke hpl --emulate --n 200 --device cpu", 0)["result"];
  EXPECT_EQ(result["benchmark"], "Emulated HPL");
  EXPECT_EQ(result["runs"][0]["moduli"], 14);
  EXPECT_GT(result["runs"][0]["emulated_share"], 0.5);
  EXPECT_LT(result["runs"][0]["residual"], 5 * native["residual"].get<double>());
  EXPECT_FALSE(native.contains("moduli"));

  const Finished coarse = run("yoke hpl --emulate 10 --n 200 --device cpu");
  EXPECT_EQ(coarse.status, 1);
  EXPECT_THAT(coarse.out, testing::AllOf(HasSubstr("Emulated HPL on"), HasSubstr("no TOP500"),
                                         HasSubstr("with 10 moduli"), HasSubstr("FAILED")));
  folder.write("a.dat", format_dat(hpl::Dat{.sizes = {30}}));
  EXPECT_EQ(run_json("yoke hpl --emulate a.dat", 0)["result"]["runs"][0]["n"], 30);
  EXPECT_THAT(error_of("yoke hpl --emulate 17", 2), HasSubstr("from 10 to 16"));
  EXPECT_THAT(error_of("yoke hpl --emulate --mxp", 2), HasSubstr("not both"));
}

TEST_F(HplCommand, WithNoArgumentsFillsMemoryAndSavesItsChoice) {
  const Json chosen =
      run_json("yoke hpl --device cpu --memory-limit 20M --write-dat HPL.dat", 0)["result"]["runs"];
  EXPECT_GT(chosen[0]["n"], 1000);
  const Json listed = run_json("yoke hpl HPL.dat --device cpu --dry-run", 0)["result"]["runs"];
  EXPECT_EQ(listed[0]["n"], chosen[0]["n"]);
  EXPECT_EQ(listed[0]["nb"], chosen[0]["nb"]);
  EXPECT_LE(listed[0]["memory_bytes"], 20 << 20);
}

TEST_F(HplCommand, SkipsWhatDoesNotFitRunsTheRestAndExitsWith3) {
  folder.write("a.dat", format_dat(hpl::Dat{.sizes = {10, 2'000'000'000, 20}}));
  const Json json = run_json("yoke hpl a.dat", 3);
  EXPECT_THAT(json["error"]["message"], HasSubstr("the largest N that fits is "));
  EXPECT_EQ(json["result"]["skipped"][0]["n"], 2'000'000'000);
  ASSERT_EQ(json["result"]["runs"].size(), 2U);
  EXPECT_EQ(json["result"]["runs"][1]["passed"], true);
}

TEST_F(HplCommand, AWrongAnswerExitsWith1AndGetsNoRate) {
  const Json json = run_json("yoke hpl --n 300 --inject-fault", 1);
  EXPECT_EQ(json["status"], "fail");
  EXPECT_EQ(json["result"]["runs"][0]["passed"], false);
  EXPECT_TRUE(json["result"]["runs"][0]["gflops"].is_null());
}

TEST_F(HplCommand, WithCheckingOffItSaysSo) {
  folder.write("a.dat", format_dat(hpl::Dat{.sizes = {10}, .threshold = -1}));
  const Json json = run_json("yoke hpl a.dat", 0);
  EXPECT_EQ(json["status"], "unchecked");
  EXPECT_THAT(json["warnings"].dump(), HasSubstr("not checked"));
}

TEST_F(HplCommand, ListsButDoesNotRunLargerGrids) {
  folder.write("a.dat", format_dat(hpl::Dat{.grids = {{1, 1}, {2, 3}}}));
  EXPECT_THAT(error_of("yoke hpl a.dat", 2), HasSubstr("a.dat, line 11: Need at least 6"));
  const Json runs = run_json("yoke hpl a.dat --dry-run", 0)["result"]["runs"];
  EXPECT_EQ(runs[1]["q"], 3);
  EXPECT_EQ(runs[1]["runnable"], false);
}

TEST_F(HplCommand, NamesABadSplitOrTransport) {
  EXPECT_THAT(error_of("CUDA_DGEMM_SPLIT=80 yoke hpl --n 9", 2), HasSubstr("SPLIT is '80'"));
  EXPECT_THAT(error_of("CUDA_DGEMM_SPLIT=0,7 yoke hpl --n 9", 2), HasSubstr("from 0 to 1"));
  EXPECT_THAT(error_of("yoke hpl --n 9 --transport ib", 2), HasSubstr("auto, nccl or host"));
  EXPECT_THAT(error_of("YOKE_TRANSPORT=ib yoke hpl --n 9", 2), HasSubstr("YOKE_TRANSPORT is"));
}

TEST_F(HplCommand, WideNumbersStayApartInTheTable) {
  EXPECT_THAT(run("yoke hpl --n 7 --nb 2000000000 --dry-run").out, HasSubstr(" 7 2000000000 "));
}

TEST_F(HplCommand, ADryRunListsTheStockFile) {
  const auto stock = public_data("hpl-dat/01-netlib-default.dat");
  if (!stock) GTEST_SKIP() << "YOKE_TEST_DATA is not set";
  const Json runs = run_json("yoke hpl --dry-run '" + stock->string() + "'", 0)["result"]["runs"];
  ASSERT_EQ(runs.size(), 864U);
  EXPECT_EQ(runs[1]["code"], "WR00L2L4");
}

TEST_F(HplCommand, ASignalStopsItAndKeepsTheFinishedRuns) {
  folder.write("a.dat", format_dat(hpl::Dat{.sizes = {50, 12'000}}));
  for (const int signal : {SIGINT, SIGTERM}) {
    Program program("exec yoke hpl a.dat --device cpu --threads 1 --json -o out.json",
                    folder.path());
    ASSERT_TRUE(program.prints("N = 12000: "));  // a plain line of progress
    EXPECT_EQ(Json::parse(file("out.json"))["result"]["runs"].size(), 1U);
    program.signal(signal);
    const Finished finished = program.wait();
    EXPECT_EQ(finished.status, 128 + signal);
    EXPECT_EQ(Json::parse(finished.out)["result"]["runs"].size(), 1U);
    EXPECT_EQ(file("out.json").find("had not finished"), std::string::npos);
  }
}

}  // namespace
}  // namespace yoke::test

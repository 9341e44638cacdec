// `yoke bench` and `shocdriver` under a real mpirun.

#include <filesystem>

#include "apps/under_mpirun.hpp"
#include "fixture.hpp"

namespace yoke::test {
namespace {

using testing::ContainsRegex;

using BenchUnderMpirun = UnderMpirun;

TEST_F(BenchUnderMpirun, ReportsEachRankAndStatisticsAcrossThem) {
  const Json result = run_json(
      mpirun(3) + "yoke bench Reduction ParallelStencil2D --smoke --device cpu", 0)["result"];
  ASSERT_EQ(result["devices"].size(), 3);
  std::vector<double> values;
  for (const Json& each : result["benchmarks"]) {
    if (each["metric"] != "Reduction") continue;
    EXPECT_EQ(each["rank"], values.size());
    EXPECT_EQ(each["host"], result["devices"][0]["host"]);
    values.push_back(each["value"]);
  }
  ASSERT_EQ(values.size(), 3);
  std::ranges::sort(values);
  const Json& across = result["across_ranks"];
  EXPECT_EQ((std::vector<double>{across[0]["min"], across[0]["median"], across[0]["max"]}), values);
  EXPECT_EQ(across.back()["attribute"], "4:111x37");
  EXPECT_EQ(across.back()["verified"], true);
}

TEST_F(BenchUnderMpirun, AWrongAnswerOnOneRankIsNamedAndStopsNothing) {
  const std::string bench = "yoke bench Scan Sort --smoke --device cpu ";
  const Finished finished = run(mpirun(2) + bench + ": -np 1 " + bench + "--inject-fault");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err,
              ContainsRegex("error:.* Scan gave a wrong answer on rank 2 \\(cpu of "));
  EXPECT_THAT(finished.out, ContainsRegex("Sort-Rate .* WRONG on rank 2\n"));
  EXPECT_EQ(finished.out.find("Verdict"), finished.out.rfind("Verdict"));
}

TEST_F(BenchUnderMpirun, ExplainsBadInputOnce) {
  EXPECT_THAT(error_from(mpirun(2) + "yoke bench --device all", 2), HasSubstr("one device"));
  EXPECT_THAT(error_from(mpirun(1) + "yoke bench Scan : -np 1 yoke bench Sort", 2),
              HasSubstr("the same benchmarks"));
}

class ShocDriverOnRanks : public UnderMpirun {
 protected:
  void SetUp() override {
    if (!why_absent("opencl").empty()) GTEST_SKIP() << why_absent("opencl");
    UnderMpirun::SetUp();
  }

  /// The start of a command on whose PATH `mpirun` notes its arguments and then runs `script`.
  std::string with_own_mpirun(const std::string& script) {
    folder.write("mpirun", "#!/bin/sh\necho \"$@\" >arguments\nPATH=${PATH#*:}\n" + script + '\n');
    std::filesystem::permissions(folder.path() / "mpirun", std::filesystem::perms::owner_all);
    return "PATH=$PWD:$PATH ";
  }
};

TEST_F(ShocDriverOnRanks, StartsItselfUnderMpirunAndReadsItsLogsAgain) {
  folder.write("hosts", "localhost slots=2\n");
  const std::string command = "shocdriver -opencl -d 0,0 -hostfile hosts -benchmark Reduction";
  const Finished finished = run(with_own_mpirun("shift 2\nexec " + mpirun(2) + "\"$@\"") + command);
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(file("arguments"), testing::StartsWith("-np 2 -hostfile hosts /"));
  EXPECT_THAT(finished.out, ContainsRegex("\n +1 +[^ ]+ +opencl:0 "));
  EXPECT_EQ(file("Logs/shoc0,0.log"), finished.out);

  const std::string mean_of_bests =
      run("awk '$1 == \"Reduction(max)\" {printf $5}' Logs/dev0,0_Reduction.log").out;
  EXPECT_GT(std::stod(mean_of_bests), 0);
  const std::string csv = file("results.csv");
  EXPECT_THAT(csv, HasSubstr(',' + mean_of_bests + ','));
  EXPECT_EQ(run("rm results.csv && " + command + " -read-only").status, 0);
  EXPECT_EQ(file("results.csv"), csv);
}

TEST_F(ShocDriverOnRanks, UnderALauncherAWrongAnswerOnOneRankIsNoResult) {
  const std::string driver = "shocdriver -opencl -n 2 -benchmark Reduction ";
  const Finished finished = run(mpirun(1) + driver + ": -np 1 env YOKE_INJECT_FAULT=1 " + driver);
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, ContainsRegex("result for reduction: +NoResult"));
  EXPECT_THAT(file("Logs/dev0_Reduction.err"), HasSubstr("on rank 1 (opencl:0 of "));
}

TEST_F(ShocDriverOnRanks, ExplainsALaunchThatCannotServe) {
  EXPECT_THAT(error_from(mpirun(2) + "shocdriver -opencl -n 3", 2), HasSubstr("ask for 3 ranks"));
  EXPECT_THAT(error_from("driver=$(command -v shocdriver); PATH=. $driver -opencl -n 2", 3),
              HasSubstr("need mpirun"));
  EXPECT_THAT(error_from(with_own_mpirun("shift 2\nexec \"$@\"") + "shocdriver -opencl -n 2", 3),
              HasSubstr("has not told"));
}

}  // namespace
}  // namespace yoke::test

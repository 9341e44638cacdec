// `yoke hpl` and `xhpl` under a real mpirun.

#include "hpl/dat.hpp"
#include "under_mpirun.hpp"

namespace yoke::test {
namespace {

using testing::ContainsRegex;

class Ranks : public UnderMpirun {
 protected:
  void write(const hpl::Dat& dat) { folder.write("HPL.dat", format_dat(dat)); }
};

TEST_F(Ranks, EveryGridAndMappingGivesThePublishedAnswerWhileSpareRanksSitOut) {
  for (const auto mapping : {hpl::ProcessMapping::row_major, hpl::ProcessMapping::column_major}) {
    write({.sizes = {0, 4, 100},
           .block_sizes = {1, 48},
           .mapping = mapping,
           .grids = {{1, 1}, {1, 3}, {3, 2}, {2, 2}, {5, 1}}});
    const Json runs = run_json(mpirun(6) + "yoke hpl HPL.dat --device cpu", 0)["result"]["runs"];
    ASSERT_EQ(runs.size(), 30);
    const std::map<int, double> x_norms{{0, 0}, {4, 0.701294897442995}, {100, 2.77542059166671}};
    for (const Json& run : runs) {
      EXPECT_EQ(run["passed"], true) << run;
      EXPECT_NEAR(run["x_norm"], x_norms.at(run["n"]), 1e-9) << run;
    }
  }
}

TEST_F(Ranks, WithoutAFileTheGridIsChosenAndEachRankHasItsLedger) {
  const Json result =
      run_json(mpirun(4) + "yoke hpl --n 1000 --device cpu -o saved.json", 0)["result"];
  EXPECT_EQ(result["runs"][0]["p"], 2);
  EXPECT_NEAR(result["runs"][0]["x_norm"], 11.351297361023, 1e-8);
  ASSERT_EQ(result["ranks"].size(), 4);
  EXPECT_THAT(result["ranks"][3]["steps"].dump(), HasSubstr("row exchange"));
  EXPECT_EQ(Json::parse(file("saved.json"))["result"], result);
}

TEST_F(Ranks, MxpGivesItsKnownAnswer) {
  const Json json = run_json(mpirun(4) + "yoke hpl --mxp --n 1000", 0);
  EXPECT_EQ(json["result"]["runs"][0]["p"], 2);
  EXPECT_NEAR(json["result"]["runs"][0]["x_norm"], 0.0227971878811379, 1e-12);
}

TEST_F(Ranks, AnEmulatedRunGivesTheKnownAnswerAndCountsAllRanksFlops) {
  const Json first = run_json(mpirun(4) + "yoke hpl --emulate --n 100 --nb 8 --device cpu",
                              0)["result"]["runs"][0];
  EXPECT_NEAR(first["x_norm"], 2.77542059166671, 1e-9);
  EXPECT_GT(first["emulated_share"], 0.7);
}

TEST_F(Ranks, XhplReportsOnceAndShowsWhereTheRanksAre) {
  write({.sizes = {300}, .block_sizes = {32}, .grids = {{2, 1}}});
  EXPECT_EQ(run("YOKE_DEVICE=cpu " + mpirun(3) + "xhpl >log").status, 0);
  EXPECT_EQ(run("grep WR log | awk '{print $2, $4, $5}'; grep -c PASSED log").out, "300 2 1\n1\n");
  EXPECT_THAT(file("log"), ContainsRegex("\n- +2 +[^ ]+ +cpu "));
}

TEST_F(Ranks, TheLaunchersPseudoTerminalBringsNoColourCodesIntoAFile) {
  for (const int ranks : {1, 2}) {
    const Finished finished =
        run("TERM=xterm NO_COLOR= " + mpirun(ranks) + "yoke hpl --n 9 --device cpu 2>&1");
    EXPECT_THAT(finished.out, testing::AllOf(HasSubstr("  PASSED\n"), Not(HasSubstr("\x1b"))));
  }
}

TEST_F(Ranks, NcclIsRefusedOnCpus) {
  EXPECT_THAT(error_from(mpirun(2) + "yoke hpl --n 9 --device cpu --transport nccl", 3),
              HasSubstr("rank 0 runs on the CPU"));
}

TEST_F(Ranks, RanksDivideTheMemoryThatTheyShare) {
  const std::string command = "yoke hpl --dry-run --memory-limit 400M --nb 32 --device cpu";
  const double alone = run_json(command, 0)["result"]["runs"][0]["n"];
  const double together = run_json(mpirun(4) + command, 0)["result"]["runs"][0]["n"];
  EXPECT_NEAR(together / alone, 0.97, 0.03);
}

TEST_F(Ranks, ACorruptedEntryOnAnotherRankFailsTheRun) {
  const Json json = run_json(mpirun(2) + "yoke hpl --n 200 --nb 50 --inject-fault --device cpu", 1);
  EXPECT_EQ(json["result"]["runs"][0]["passed"], false);
}

TEST_F(Ranks, ARunThatOneRankHasNoRoomForIsSkippedByAll) {
  write({.sizes = {2000, 50}, .block_sizes = {16}, .grids = {{1, 2}}});
  const std::string program = "yoke hpl HPL.dat --device cpu --json";
  const Finished finished = run(mpirun(1) + program + " : -np 1 " + program + " --memory-limit 1M");
  EXPECT_EQ(finished.status, 3);
  const Json result = Json::parse(finished.out)["result"];
  EXPECT_THAT(result["skipped"][0]["reason"].get<std::string>(), HasSubstr("rank 1: N = 2000"));
  EXPECT_EQ(result["runs"][0]["passed"], true);
}

TEST_F(Ranks, BadInputOnOneRankOrAllGivesOneMessage) {
  EXPECT_THAT(error_from(mpirun(3) + "yoke hpl absent.dat", 2), HasSubstr("absent.dat"));
  EXPECT_THAT(error_from(mpirun(3) + "yoke hpl --n ten", 2), HasSubstr("'ten'"));
  EXPECT_THAT(error_from(mpirun(3) + "yoke hpl --n 9 --grid 2x2", 2), HasSubstr("needs 4 ranks"));
  EXPECT_THAT(error_from(mpirun(2) + "yoke hpl --n 9 : -np 1 yoke hpl --n 9 --device cuda:99", 3),
              HasSubstr("error: rank 2"));
}

TEST_F(Ranks, ARankThatStopsAnsweringIsNamed) {
  // The third rank is frozen once the first has printed its table.
  folder.write("freeze",
               "(until grep -q CPUs out; do sleep 0.1; done; kill -STOP $$) >/dev/null 2>&1 &\n"
               "exec \"$@\"\n");
  const std::string program = "yoke hpl --n 9000 --device cpu";
  EXPECT_THAT(error_from("YOKE_RANK_TIMEOUT=4 " + mpirun(2) + program + " : -np 1 sh freeze " +
                             program + " >out",
                         3),
              ContainsRegex("rank 2 \\(cpu of .*\\) has not answered"));
}

TEST_F(Ranks, ALauncherFromAnotherMpiIsExplained) {
  EXPECT_THAT(error_of("OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_btl=self OMPI_MCA_pml=ob1 "
                       "PMI_RANK=0 PMI_SIZE=4 yoke hpl --n 9",
                       3),
              ContainsRegex("4 processes were started by a PMI launcher.*built with Open MPI"));
}

using OneRank = Shell;

TEST_F(OneRank, UnderSrunNeedsNoMpiAndIsWarnedOfThreadsOnOneCore) {
  if (run("test $(nproc) -ge 2").status != 0) GTEST_SKIP() << "there is only one core";
  const Json json = run_json(
      "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') "
      "yoke hpl --n 50 --threads 2 --device cpu",
      0);
  EXPECT_THAT(json["warnings"].dump(), HasSubstr("bound rank 0 to one of its node's"));
}

TEST_F(OneRank, KeepsItsCoresUnderOpenMpsBinding) {
  const auto json_with = [&](const std::string& variables) {
    return run_json(
        variables + " SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 yoke bench Triad --smoke --device cpu",
        0);
  };
  EXPECT_EQ(json_with("OMP_PROC_BIND=close OMP_PLACES=threads")["warnings"],
            json_with("")["warnings"]);
}

TEST_F(OneRank, ExplainsABadGrid) {
  for (const char* const grid : {"2", "2x", "0x1", "1x1x1", "x"}) {
    EXPECT_THAT(error_of(std::string("yoke hpl --n 9 --grid ") + grid, 2), HasSubstr("like 2x4"));
  }
}

}  // namespace
}  // namespace yoke::test

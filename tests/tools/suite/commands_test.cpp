// `yoke bench` and `shocdriver`, as a user runs them.

#include <sstream>

#include "apps/fixture.hpp"
#include "fixture.hpp"

namespace yoke::test {
namespace {

using testing::ContainsRegex;

using Bench = Shell;

class WithOpencl : public Shell {
 protected:
  void SetUp() override {
    if (!why_absent("opencl").empty()) GTEST_SKIP() << why_absent("opencl");
  }
};

using BenchWithOpencl = WithOpencl;
using ShocDriver = WithOpencl;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

TEST_F(Bench, ListsEveryProgramOfShoc) {
  const std::string listed = run("yoke bench --list").out;
  for (const std::string& name :
       split("BusSpeedDownload BusSpeedReadback DeviceMemory MaxFlops KernelCompile QueueDelay BFS "
             "FFT GEMM MD MD5Hash NeuralNet Reduction Scan Sort Spmv Stencil2D Triad S3D QTC",
             ' ')) {
    EXPECT_THAT(listed, ContainsRegex("(^|\n)" + name + " +level [012] "));
  }
}

TEST_F(Bench, GivesEachResultWithItsSpreadAndShare) {
  const Json json = run_json("yoke bench reduction Scan scan -s 1 --device cpu", 0);
  const Json& results = json["result"]["benchmarks"];
  ASSERT_EQ(results.size(), 4);
  EXPECT_EQ(results[0]["name"], "Reduction");
  EXPECT_EQ(results[0]["attribute"], "262144_items");
  EXPECT_EQ(results[3]["metric"], "Scan-DP");
  for (const Json& result : results) {
    EXPECT_EQ(result["unit"], "GB/s");
    EXPECT_EQ(result["verified"], true);
    EXPECT_LE(result["min"], result["value"]);
    EXPECT_LE(result["value"], result["max"]);
    EXPECT_GE(result["spread"], 0);
    EXPECT_GT(result["share"], 0);
  }
}

TEST_F(Bench, AWrongAnswerHasNoFigureAndDoesNotStopTheRest) {
  const Json json = run_json("yoke bench Reduction Sort --smoke --inject-fault --device cpu", 1);
  const Json& results = json["result"]["benchmarks"];
  EXPECT_EQ(results.back()["name"], "Sort");
  for (const Json& result : results) {
    EXPECT_EQ(result["verified"], false);
    EXPECT_EQ(result["value"], nullptr);
  }
}

TEST_F(Bench, OneThatIsOutOfMemoryDoesNotStopTheRest) {
  const Json json = run_json("yoke bench Reduction Spmv -s 1 --memory-limit 900K --device cpu", 3);
  EXPECT_THAT(json["error"]["message"].get<std::string>(), HasSubstr("Reduction"));
  EXPECT_EQ(json["result"]["benchmarks"].at(0)["name"], "Spmv");
  EXPECT_THAT(run("yoke bench Scan -s 1 --memory-limit 900K --device cpu").out,
              HasSubstr("Verdict: incomplete"));
}

TEST_F(Bench, TakesTheUsersMatrix) {
  const Json json = run_json(
      "yoke bench Spmv BFS --matrix gallery:plane,grid=5,r2=1,dof=1 --smoke --device cpu", 0);
  EXPECT_EQ(json["result"]["benchmarks"][0]["attribute"], "105_elements_25_rows");
  EXPECT_EQ(json["result"]["benchmarks"].back()["value"], 25);
}

TEST_F(Bench, ExplainsBadInput) {
  EXPECT_THAT(error_of("yoke bench Reduktion", 2), HasSubstr("Reduction"));
  EXPECT_THAT(error_of("yoke bench -s 5", 2), HasSubstr("4"));
  EXPECT_THAT(error_of("yoke bench --cache tepid", 2), HasSubstr("cold or warm"));
  EXPECT_THAT(error_of("yoke bench Spmv --matrix absent.mtx", 2), HasSubstr("absent.mtx"));
  EXPECT_THAT(error_of("yoke bench MPILatency", 2), HasSubstr("mpirun -np 2"));
  EXPECT_THAT(error_of("yoke bench QueueDelay --device cpu", 3), HasSubstr("this device"));
}

TEST_F(Bench, SaysSoWhereThereIsNoOpenclDevice) {
  unsetenv("OCL_ICD_FILENAMES");  // which names platforms too
  EXPECT_THAT(error_of("OCL_ICD_VENDORS=. yoke bench Scan --device opencl", 3),
              HasSubstr("cannot use OpenCL"));
}

TEST_F(BenchWithOpencl, PutsTheDevicesSideBySide) {
  EXPECT_THAT(run("yoke bench Reduction --smoke --device all").out,
              ContainsRegex("\nReduction .*(cpu.*opencl:0|opencl:0.*cpu)"));
}

TEST_F(BenchWithOpencl, RunsFromPrecompiledBinaries) {
  const std::string command = " yoke bench Reduction --smoke --device opencl";
  EXPECT_THAT(error_of("YOKE_OPENCL_LOAD=kernels" + command, 3), HasSubstr("kernels/reduction-"));
  run_json("YOKE_OPENCL_SAVE=kernels" + command, 0);
  run_json("rm kernels/*.cl && YOKE_OPENCL_LOAD=kernels" + command, 0);
  ASSERT_EQ(run("for file in kernels/*.bin; do echo rubbish >$file; done").status, 0);
  EXPECT_THAT(error_of("YOKE_OPENCL_LOAD=kernels" + command, 3), HasSubstr("reduction"));
}

TEST_F(BenchWithOpencl, OtherWorkSaysThatItHasNoKernels) {
  EXPECT_THAT(error_of("yoke solve gallery:plane,grid=5 --device opencl", 3),
              HasSubstr("no OpenCL kernels"));
}

TEST_F(ShocDriver, WritesShocsLinesTablesAndCsv) {
  const Finished finished = run("shocdriver -s 1 -d 0 -p 0 -opencl -benchmark Reduction");
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out,
              ContainsRegex("Running benchmark Reduction\n"
                            "    result for reduction: {20}[ 0-9]{5}\\.[0-9]{4} GB/s"));
  EXPECT_EQ(file("Logs/shoc0.log"), finished.out);

  const std::vector<std::string> table = split(file("Logs/dev0_Reduction.log"), '\n');
  EXPECT_THAT(table[0],
              testing::StartsWith("test\tatts\tunits\tmedian\tmean\tstddev\tmin\tmax\ttrial0\t"));
  const std::vector<std::string> row = split(table[1], '\t');
  EXPECT_THAT(std::span(row).first(3), testing::ElementsAre("Reduction", "262144_items", "GB/s"));

  const std::vector<std::string> csv = split(file("results.csv"), '\n');
  const std::vector<std::string> names = split(csv[0], ',');
  const std::vector<std::string> values = split(csv[1], ',');
  ASSERT_EQ(names.size(), 68);
  ASSERT_EQ(values.size(), 68);
  EXPECT_EQ(names[35], "reduction");
  EXPECT_EQ(values[35], row[7]);  // the best trial
  EXPECT_EQ(values[0], "");
}

TEST_F(ShocDriver, AWrongAnswerIsNoResult) {
  const Finished finished = run("YOKE_INJECT_FAULT=1 shocdriver -opencl -benchmark Sort");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, ContainsRegex("result for sort: +NoResult"));
}

TEST_F(Bench, ShocDriverReadsLogsThatAreThere) {
  const Finished finished =
      run("mkdir Logs && printf 'Running\\nTriadBdwth\\tBlock:1\\tGB/s\\t2\\t2\\t0\\t1\\t3\\t\\n"
          "TriadBdwth\\tBlock:2\\tGB/s\\t4\\t4\\t0\\t1\\t4.5e+01\\t\\n' >Logs/dev0_Triad.log && "
          "shocdriver -cuda -read-only -benchmark Triad");
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, ContainsRegex("result for triad_bw: +45.0000 GB/s"));
}

TEST_F(Bench, ShocDriverRefusesBadFlagsAndKeepsEarlierResults) {
  ASSERT_EQ(run("echo kept >results.csv").status, 0);
  for (const char* const flags :
       {"", "-cuda -opencl", "-cuda -s 5", "-cuda -s", "-cuda -x", "-cuda -benchmark STREAM",
        "-cuda -n 0", "-cuda -d 0,", "-cuda -n 2 -benchmark BFS", "-cuda -n 2 -hostfile absent"}) {
    EXPECT_EQ(run(std::string("shocdriver ") + flags).status, 2) << flags;
  }
  EXPECT_EQ(run("shocdriver -cuda -d 999").status, 3);
  EXPECT_EQ(file("results.csv"), "kept\n");
}

}  // namespace
}  // namespace yoke::test

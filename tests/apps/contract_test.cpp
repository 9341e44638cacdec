// The command-line contract, and the commands `devices` and `check`.

#include <csignal>
#include <thread>
#include <tuple>

#include "cli/signals.hpp"
#include "fixture.hpp"
#include "support/devices.hpp"

namespace yoke::test {
namespace {

using Contract = Shell;

TEST_F(Contract, TheJsonEnvelopeSaysWhereEachStepRan) {
  const Json json = run_json("yoke hpl --n 100 --device cpu", 0);
  EXPECT_EQ(json["schema"], 1);
  EXPECT_EQ(json["command"], "hpl");
  EXPECT_EQ(json["status"], "pass");
  EXPECT_EQ(json["device"]["backend"], "cpu");
  EXPECT_EQ(json["device"]["reason"], "asked for by name");
  EXPECT_GT(json["seconds"]["total"], 0);
  EXPECT_TRUE(json["warnings"].is_array());
  EXPECT_FALSE(json.contains("error"));
  ASSERT_FALSE(json["steps"].empty());
  for (const Json& step : json["steps"]) EXPECT_EQ(step["device"], "cpu");
}

TEST_F(Contract, BadUsageExitsWith2AndNamesTheCause) {
  EXPECT_THAT(error_of("yoke", 2), HasSubstr("a command is needed"));
  EXPECT_THAT(error_of("yoke frobnicate", 2), HasSubstr("'frobnicate' is not a command"));
  EXPECT_THAT(error_of("yoke --frobnicate", 2), HasSubstr("--frobnicate"));
  EXPECT_THAT(error_of("yoke hpl --n 1e3", 2), HasSubstr("--n is '1e3'"));
  EXPECT_THAT(error_of("yoke hpl --n 9 --nb 0", 2), HasSubstr("--nb"));
  EXPECT_THAT(error_of("yoke hpl --n 9 --threads 0", 2), HasSubstr("--threads"));
  EXPECT_THAT(error_of("yoke hpl --n 9 --memory-limit lots", 2), HasSubstr("not a size"));
  EXPECT_THAT(error_of("yoke hpl --n 9 --device all", 2), HasSubstr("not a device"));
  EXPECT_THAT(error_of("YOKE_DEVICE=gpu yoke hpl --n 9", 2), HasSubstr("YOKE_DEVICE"));
  EXPECT_THAT(error_of("yoke hpl \"$(printf 'caf\\351.dat')\"", 2), HasSubstr("caf"));
}

TEST_F(Contract, ANamedGpuThatIsNotThereExitsWith3) {
  EXPECT_THAT(error_of("CUDA_VISIBLE_DEVICES= yoke hpl --n 9 --device cuda", 3),
              HasSubstr("cannot use CUDA: "));
  EXPECT_EQ(run("CUDA_VISIBLE_DEVICES= YOKE_DEVICE=cuda yoke check").status, 3);
}

TEST_F(Contract, EveryHelpEndsWithAnExample) {
  for (const char* command :
       {"yoke", "yoke check", "yoke devices", "yoke hpl", "yoke solve", "yoke transpose",
        "yoke price", "yoke bsde", "yoke burn", "yoke report", "yoke compare", "xhpl"}) {
    const Finished help = run(std::string(command) + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, testing::ContainsRegex("Example:\n *yoke [^\n]+\n*$")) << command;
  }
}

TEST_F(Contract, TheOutputFileIsCheckedFirstAndNeverLost) {
  EXPECT_TRUE(run_json("yoke hpl --n 9 -o missing/out.json", 2)["steps"].empty());
  EXPECT_EQ(run("yoke hpl --n 9 -o out.json").status, 0);
  const std::string saved = file("out.json");
  EXPECT_EQ(Json::parse(saved)["status"], "pass");
  EXPECT_EQ(run("yoke hpl absent.dat -o out.json").status, 2);
  EXPECT_EQ(file("out.json"), saved);
}

TEST_F(Contract, NoOutputReplacesAnInput) {
  folder.write("mine", "a week's work");
  ASSERT_EQ(run("ln -s mine link").status, 0);
  for (const std::string arguments :
       {"hpl mine -o", "hpl mine --write-dat", "solve mine -o", "solve mine --spy",
        "solve gallery:shell --rhs mine -o", "fft mine --plot", "bsde mine -o", "bsde mine --plot",
        "bench Spmv --matrix mine -o", "bench S3D --mechanism mine -o", "report other mine -o",
        "compare other mine -o", "compare mine other --csv"}) {
    for (const char* const output : {" ./mine", " link"}) {
      EXPECT_THAT(error_of("yoke " + arguments + output, 2), HasSubstr("both read and written"))
          << arguments;
    }
  }
  EXPECT_EQ(file("mine"), "a week's work");
}

TEST_F(Contract, NoOutputReplacesAnother) {
  for (const std::string arguments : {"hpl --n 9 --write-dat", "solve a.mtx --spy",
                                      "fft x.csv --plot", "check --report", "compare a --csv"}) {
    EXPECT_THAT(error_of("yoke " + arguments + " new -o ./new", 2), HasSubstr("two outputs"))
        << arguments;
  }
  EXPECT_EQ(run("yoke hpl --n 9 --write-dat /dev/null -o /dev/null").status, 0);
}

TEST_F(Contract, AForgottenNameDoesNotCostTheFirstSavedResult) {
  ASSERT_EQ(run("yoke hpl --n 9 -o 1.json && cp 1.json 2.json && cp 1.json 3.json").status, 0);
  for (const std::string arguments :
       {"compare --csv *.json", "report -o *.json", "check --report 1.json"}) {
    EXPECT_THAT(error_of("yoke " + arguments, 2), HasSubstr("would not be a .json file"))
        << arguments;
  }
  EXPECT_EQ(file("1.json"), file("2.json"));
}

TEST_F(Contract, ATransformMayReplaceItsInput) {
  folder.write("a.tns", "1 2 5\n");
  ASSERT_EQ(run("yoke transpose a.tns -o a.tns").status, 0);
  EXPECT_THAT(file("a.tns"), HasSubstr("2 1 5\n"));
}

TEST_F(Contract, AFullDiskIsAnError) {
  EXPECT_THAT(error_of("yoke hpl --n 9 -o /dev/full", 3), HasSubstr("No space"));
  EXPECT_EQ(run("yoke hpl --n 9 >/dev/full").status, 3);
  EXPECT_EQ(run("yoke --help >/dev/full").status, 3);
}

TEST(StopSignals, ARepeatedOneKillsAProgramThatIsStuck) {
  const auto ignore_two = [] {
    cli::catch_stop_signals();
    std::ignore = std::raise(SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(1100));
    std::ignore = std::raise(SIGTERM);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(ignore_two(), testing::KilledBySignal(SIGTERM), "");
}

TEST_F(Contract, ABuildStillRunsAfterItIsMoved) {
  const Finished moved =
      run("from=$(dirname \"$(command -v yoke)\"); mkdir bin; cp \"$from/yoke\" bin\n"
          "cp -r \"$from/../lib\" lib; ldd bin/yoke | grep yoke-core; bin/yoke hpl --n 9");
  EXPECT_EQ(moved.status, 0) << moved.err;
  EXPECT_THAT(moved.out, HasSubstr(folder.path().filename().string() + "/bin/../lib"));
}

using Devices = Shell;

TEST_F(Devices, NamesTheBlasAndExplainsAnUnusableBackEnd) {
  const Json result = run_json("CUDA_VISIBLE_DEVICES= yoke devices --threads 5", 0)["result"];
  EXPECT_EQ(result["devices"][0]["threads"], 5);
  EXPECT_EQ(result["blas"]["name"], "built in");
  EXPECT_NE(result["blas"]["kernel_set"], "");
  EXPECT_EQ(result["blas"]["outdated"], false);
  EXPECT_EQ(result["backends"][1]["usable"], false);
  EXPECT_NE(result["backends"][1]["reason"], "");
}

TEST_F(Contract, NoControlCodeOfAnArgumentIsPrinted) {
  const std::string name = "a\x1b[2J\xc2\x9b";
  const std::string yoke = "set -f; N='" + name + "'; yoke ";
  folder.write(name + ".csv", "1\n2\n");
  for (const std::string arguments :
       {"fft $N.csv -o $N.txt", "fft $N.csv -o $N.txt --json", "solve $N", "transpose $N -o x.mtx",
        "price $N", "bsde $N", "compare $N", "hpl --$N", "devices --memory-limit $N",
        "devices -o $N/x"}) {
    const Finished finished = run(yoke + arguments);
    EXPECT_THAT(finished.out + finished.err,
                testing::AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b")), Not(HasSubstr("\x9b"))))
        << arguments;
  }
}

}  // namespace
}  // namespace yoke::test

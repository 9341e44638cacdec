#include <csignal>
#include <fstream>
#include <thread>

#include "apps/fixture.hpp"
#include "core/stopwatch.hpp"

namespace yoke::test {
namespace {

constexpr const char* burn_command = "yoke burn --device cpu --threads 2 --memory-limit 16M ";

class BurnCommand : public Shell {
 protected:
  /// A long burn, once it has saved some rates.
  std::unique_ptr<Program> under_way(const std::string& options = "") {
    auto program = std::make_unique<Program>(
        std::string("echo $$ >pid; exec ") + burn_command + "--minutes 1 -o burn.json " + options,
        folder.path());
    for (const Stopwatch clock; clock.seconds() < 50 && !has_saved_rates();) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return program;
  }

  Json saved() { return Json::parse(file("burn.json")); }

  /// The process that drives the device.
  void signal_child(int number) {
    const std::string parent = std::to_string(std::stoi(file("pid")));
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
      std::ifstream stat(process.path() / "stat");
      pid_t id = 0;
      std::string name;
      std::string state;
      std::string its_parent;
      if (!(stat >> id >> name >> state >> its_parent) || its_parent != parent) continue;
      ASSERT_EQ(kill(id, number), 0);
      return;
    }
    FAIL() << "the burn has no child";
  }

 private:
  bool has_saved_rates() {
    return std::filesystem::exists(folder.path() / "burn.json") &&
           !saved()["result"]["devices"][0]["timeline"]["rates"].empty();
  }
};

TEST_F(BurnCommand, RunsEveryLoadWithinTheMemoryLimit) {
  const Json result =
      run_json(std::string(burn_command) + "--minutes 0.01 --report b.html", 0)["result"];
  EXPECT_EQ(result["verdict"], "pass");
  EXPECT_EQ(result["cut_short"], false);
  const Json& cpu = result["devices"].at(0);
  EXPECT_GE(cpu["seconds"], 0.6);
  EXPECT_LE(cpu["filled_bytes"], 16 << 20);
  EXPECT_GT(cpu["filled_bytes"], 15 << 20);
  ASSERT_EQ(cpu["phases"].size(), 4);
  for (const Json& phase : cpu["phases"]) EXPECT_GT(phase["value"], 0) << phase;
  EXPECT_THAT(file("b.html"), HasSubstr("Timelines"));
}

TEST_F(BurnCommand, AnInjectedFaultFails) {
  const Json json = run_json(std::string(burn_command) + "--minutes 0.002 --inject-fault", 1);
  EXPECT_THAT(json["error"]["message"], HasSubstr("row 85, column 85 of product 0"));
  const Json& cpu = json["result"]["devices"].at(0);
  EXPECT_EQ(cpu["faults"].size(), 4);
  for (const Json& phase : cpu["phases"]) EXPECT_EQ(phase["value"], nullptr);
  EXPECT_EQ(cpu["timeline"]["rates"], Json::array());
}

TEST_F(BurnCommand, AStoppedOrKilledRunLeavesWhatItMeasured) {
  for (const auto& [number, status] : {std::pair(SIGTERM, 128 + SIGTERM), {SIGKILL, -SIGKILL}}) {
    const std::unique_ptr<Program> program = under_way();
    program->signal(number);
    EXPECT_EQ(program->wait().status, status);
    Json json = saved();
    EXPECT_EQ(json["status"], "error");
    EXPECT_EQ(json["result"]["cut_short"], true);
    EXPECT_EQ(json["result"]["verdict"], "not tested");
    EXPECT_GT(json["result"]["devices"][0]["phases"][0]["value"], 0);
    EXPECT_EQ(json["result"]["devices"][0]["phases"][3]["verdict"], "not tested");
    std::filesystem::remove(folder.path() / "burn.json");
  }
}

TEST_F(BurnCommand, AHangIsNamedWithItsPhase) {
  const std::unique_ptr<Program> program = under_way("--timeout 4");
  signal_child(SIGSTOP);
  const Finished finished = program->wait();
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, testing::ContainsRegex("cpu: in [a-z]+ after .* hung"));
}

TEST_F(BurnCommand, AProcessThatIsKilledIsNoFaultOfTheDevice) {
  const std::unique_ptr<Program> program = under_way();
  signal_child(SIGKILL);
  EXPECT_EQ(program->wait().status, 3);
  EXPECT_EQ(saved()["result"]["verdict"], "not tested");
}

TEST_F(BurnCommand, RefusesWhatItCannotDo) {
  EXPECT_THAT(error_of("yoke burn --minutes 0", 2), HasSubstr("positive"));
  EXPECT_THAT(error_of("yoke burn --minutes 1e9", 2), HasSubstr("a week"));
  EXPECT_THAT(error_of("yoke burn --report absent/b.html", 2), HasSubstr("absent"));
  EXPECT_THAT(error_of("yoke burn -o b.html --report b.html", 2), HasSubstr("two outputs"));
  EXPECT_THAT(error_of("yoke burn --device cpu --memory-limit 1M", 3), HasSubstr("the limit is"));
  EXPECT_THAT(error_of("yoke burn --device cuda:99", 3), testing::ContainsRegex("CUDA|cuda:99"));
}

}  // namespace
}  // namespace yoke::test

#include "check/node/node.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "check/node/roster.hpp"
#include "check/node/summary.hpp"
#include "cli/noisy_figures.hpp"
#include "yoke/error.hpp"

namespace yoke::node_check {
namespace {

using cli::ChildPlan;
using cli::Ending;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

ChildPlan shell(const std::string& script) {
  return {.arguments = {"-c", script}, .orders = "some orders", .program = "/bin/sh"};
}

struct Heard {
  explicit Heard(const std::vector<ChildPlan>& plans)
      : lines(plans.size()),
        endings(supervise(
            plans, {[&](int child, const std::string& line) { lines[child].push_back(line); }})) {}

  std::vector<std::vector<std::string>> lines;
  std::vector<Ending> endings;
};

TEST(Supervisor, PassesWholeLinesAndTellsHowEachChildEnded) {
  const Heard heard({shell(R"(printf 'a\n\nb' >&3; printf '%0200000d\nunfinished' 0 >&3)"),
                     shell("echo noise; echo the reason >&2; exit 3"), shell("kill -KILL $$")});
  EXPECT_THAT(heard.lines[0], ElementsAre("a", 'b' + std::string(200'000, '0')));
  EXPECT_TRUE(heard.endings[0].is_clean());
  EXPECT_EQ(heard.endings[1].text(), "ended with status 3: the reason");
  EXPECT_EQ(heard.endings[2].kind, Ending::Kind::crashed);
  EXPECT_EQ(heard.endings[2].code, SIGKILL);
}

TEST(Supervisor, SeesAFailureEvenIfItsOwnParentIgnoredChildren) {
  ASSERT_NE(std::signal(SIGCHLD, SIG_IGN), SIG_ERR);
  EXPECT_EQ(Heard({shell("exit 3")}).endings[0].code, 3);
}

TEST(Supervisor, HearsAChildEvenIfItsOwnStandardStreamsAreClosed) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto listen = [] {
    close(STDIN_FILENO);
    close(STDERR_FILENO);
    const Heard heard({shell("echo said >&3; echo noise")});
    std::_Exit(heard.lines[0] == std::vector<std::string>{"said"} ? 0 : 1);
  };
  EXPECT_EXIT(listen(), testing::ExitedWithCode(0), "");
}

TEST(Supervisor, KillsASilentChildAndOneThatNeverEndsWhileAnotherFinishes) {
  std::vector plans{shell("exec sleep 1000"), shell("while :; do echo >&3; done"),
                    shell("sleep 0.5; echo done >&3")};
  plans[0].silence_seconds = 0.1;
  plans[1].deadline_seconds = 0.1;
  const Heard heard(plans);
  EXPECT_EQ(heard.endings[0].kind, Ending::Kind::hung);
  EXPECT_EQ(heard.endings[1].kind, Ending::Kind::overdue);
  EXPECT_THAT(heard.lines[2], ElementsAre("done"));
}

TEST(Supervisor, AChildGetsItsOrdersAndIsNoRank) {
  setenv("PMI_RANK", "1", 1);
  const Heard heard({shell(R"(echo "${YOKE_PARENT#* }, rank '$PMI_RANK'" >&3)")});
  unsetenv("PMI_RANK");
  EXPECT_THAT(heard.lines[0], ElementsAre("some orders, rank ''"));
  EXPECT_THROW(Heard({{.program = "/no/such/program"}}), ResourceError);
}

TEST(Supervisor, LeavesNoChildIfTheListenerThrows) {
  const std::vector plans{shell("echo $$ >&3; exec sleep 1000")};
  pid_t child = 0;
  const auto stop = [&](int, const std::string& line) {
    child = std::stoi(line);
    throw Cancelled();
  };
  EXPECT_THROW(supervise(plans, {stop}), Cancelled);
  EXPECT_EQ(kill(child, 0), -1);
}

Json card(int index, const std::string& uuid = "") {
  return device_entry({{.backend = "cuda", .index = index, .uuid = uuid}}, "");
}

/// The check of a node whose cards behave so.
struct Checked {
  explicit Checked(const std::vector<std::string>& cards, double silence_seconds = 120,
                   bool is_quick = true) {
    Json devices = Json::array();
    for (int k = 0; k < std::ssize(cards); ++k) devices.push_back(card(k));
    const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    Node node("here", devices,
              {.orders = {.threads = 1, .settings = {.is_quick = is_quick, .scale = 1e-5}},
               .child = {.arguments = cards,
                         .silence_seconds = silence_seconds,
                         .program = programs / "test-simulated-node"}});
    node.run();
    result = {{"nodes", {node_entry()}}, {"devices", node.devices()}, {"checks", node.tests()}};
    outcome = conclude(result);
    summary = format_summary(result);
  }

  [[nodiscard]] std::vector<std::string> verdicts() const {
    std::vector<std::string> all;
    for (const Json& device : result["devices"]) all.push_back(device["verdict"]);
    return all;
  }

  [[nodiscard]] std::vector<std::string> tests_of(const std::string& device) const {
    std::vector<std::string> all;
    for (const Json& line : result["checks"]) {
      if (line["device"] != device) continue;
      all.push_back(line["name"].get<std::string>() + ' ' + line["verdict"].get<std::string>());
    }
    return all;
  }

  Json result;
  cli::Outcome outcome;
  std::string summary;
};

TEST(Nodes, EightHealthyCardsPassWithEveryLinkOnOneScreen) {
  const Checked node(std::vector<std::string>(8, "healthy"));
  EXPECT_EQ(node.outcome.status(), "pass") << node.summary;
  EXPECT_EQ(node.result["checks"].size(), 8U * (2 + 2 + 7 + 1));
  EXPECT_THAT(node.result["headline"].get<std::string>(), HasSubstr("on 8 devices"));
  EXPECT_EQ(std::ranges::count(node.summary, '\n'), 9);
}

TEST(Nodes, ACardAtAThirdOfItsSpeedIsSlow) {
  const Checked node({"healthy", "slow"});
  EXPECT_THAT(node.verdicts(), ElementsAre("pass", "slow"));
  EXPECT_EQ(node.outcome.exit_status, 4);
  EXPECT_THAT(node.outcome.message, HasSubstr("dgemm on cuda:1: 36% of the"));
}

TEST(Nodes, AWrongAnswerOutranksSlownessAndGetsNoRate) {
  const Checked node({"slow", "wrong"});
  EXPECT_EQ(node.outcome.exit_status, 1);
  EXPECT_EQ(node.result["verdict"], "wrong");
  for (const Json& line : node.result["checks"]) {
    if (line["kind"] == "health") continue;
    EXPECT_EQ(line["value"].is_null(), line["device"] == "cuda:1" && line["name"] == "dgemm");
  }
}

TEST(Nodes, AHungCardAndACrashedOneAreNamedWhileTheOthersFinish) {
  const Checked node({"healthy", "hung", "crashing", "healthy"}, 8);
  EXPECT_THAT(node.verdicts(), ElementsAre("pass", "wrong", "wrong", "pass"));
  EXPECT_EQ(node.outcome.exit_status, 1);
  EXPECT_THAT(node.summary, AllOf(HasSubstr("dgemm on cuda:1: its process hung"),
                                  HasSubstr("dgemm on cuda:2: its process crashed")));
  EXPECT_THAT(node.tests_of("cuda:1"), ElementsAre("dgemm wrong", "copy not tested", "xid pass"));
  EXPECT_THAT(node.tests_of("cuda:3"),
              ElementsAre("dgemm pass", "copy pass", "download pass", "readback pass",
                          "peer cuda:0 pass", "xid pass"));
}

TEST(Nodes, ErrorsUnderLoadReachTheSummaryOfACardThatPasses) {
  const Checked node({"healthy", "correcting"});
  EXPECT_EQ(node.outcome.status(), "pass");
  EXPECT_THAT(node.summary,
              testing::ContainsRegex("warning: cuda:1: [0-9]+ new corrected ECC errors"));
}

TEST(Nodes, ACardThatCannotStartIsNotTestedAndNoPass) {
  const Checked node({"healthy", "unusable"});
  EXPECT_THAT(node.verdicts(), ElementsAre("pass", "not tested"));
  EXPECT_EQ(node.outcome.exit_status, 3);
  EXPECT_THAT(node.outcome.message, HasSubstr("it is switched off"));
}

TEST(Nodes, OpenClStandsBesideACardThatItListsAndIsANoteForAnother) {
  unsetenv("OCL_ICD_FILENAMES");  // With it, a child may list other platforms than its parent.
  const device::Inventory opencl = device::opencl_backend().inventory();
  if (opencl.devices.empty()) GTEST_SKIP() << opencl.problem;
  const Checked node({"healthy", opencl.devices[0].name}, 120, /*is_quick=*/false);
  const Json& devices = node.result["devices"];
  ASSERT_EQ(devices.size(), 3U);
  EXPECT_EQ(devices[0]["verdict"], "pass");
  EXPECT_THAT(devices[0]["notes"].dump(), HasSubstr("OpenCL was not tested"));
  EXPECT_EQ(devices[2]["same_as"], "cuda:1");
  const Json& download = node.result["checks"].end()[-3];  // before each card's health
  EXPECT_EQ(download["device"], "opencl:0");
  EXPECT_EQ(download["verified"], true) << download;
  EXPECT_EQ(download["sweep"].size(), 3U);
}

Json result_of(int cards, const std::function<check::Verdict(int)>& verdict_of) {
  Json result = {{"nodes", {node_entry()}}, {"devices", Json::array()}, {"checks", Json::array()}};
  for (int k = 0; k < cards; ++k) {
    result["devices"].push_back(card(k));
    const check::TestResult line{.measured = {{.verified = true}},
                                 .judgement = {verdict_of(k), "why"}};
    result["checks"].push_back(test_entry(fmt::format("cuda:{}", k), {"dgemm"}, line));
  }
  return result;
}

TEST(Summary, OfAFleetFitsOneScreenWithTheGravestFirst) {
  Json result =
      result_of(500, [](int k) { return k == 400 ? check::Verdict::wrong : check::Verdict::slow; });
  result["devices"][7]["notes"] = {"a note"};
  const std::string summary = format_summary(result);
  EXPECT_EQ(std::ranges::count(summary, '\n'), 22);
  EXPECT_THAT(summary, AllOf(HasSubstr("wrong: dgemm on cuda:400"), HasSubstr("cuda:7: a note"),
                             HasSubstr("and 490 more")));
  EXPECT_LT(summary.find("cuda:400"), summary.find("cuda:0"));
}

TEST(Summary, ARateThatWasNotJudgedIsNoPassUnlessItIsOpenCls) {
  Json result =
      result_of(2, [](int k) { return k == 0 ? check::Verdict::pass : check::Verdict::unchecked; });
  EXPECT_EQ(conclude(result).status(), "unchecked");
  EXPECT_EQ(result["verdict"], "unchecked");
  result["devices"][1]["same_as"] = "cuda:0";
  EXPECT_EQ(conclude(result).status(), "pass");
  result["checks"][1]["verdict"] = "wrong";
  EXPECT_EQ(conclude(result).status(), "fail");
}

Survey rank_on(const std::string& host, const std::vector<std::string>& uuids) {
  Survey survey{.gpus = uuids};
  survey.node["host"] = host;
  for (int k = 0; k < std::ssize(uuids); ++k) survey.devices.push_back(card(k, uuids[k]));
  return Survey::parse(survey.text());
}

TEST(Roster, ChecksEachCardOnceAndFailsANodeThatLacksOne) {
  const std::vector ranks{rank_on("a", {"1", "2"}), rank_on("a", {"1", "2"}), rank_on("b", {"3"}),
                          rank_on("b", {"4"}), rank_on("c", {"5"})};
  std::vector<std::size_t> counts(ranks.size());
  for (int rank = 0; rank < std::ssize(ranks); ++rank)
    counts[rank] = devices_of(rank, ranks).size();
  EXPECT_THAT(counts, ElementsAre(2, 0, 1, 1, 1));

  Json result = {
      {"nodes", nodes_of(ranks, 2)}, {"devices", Json::array()}, {"checks", Json::array()}};
  EXPECT_EQ(result["nodes"].size(), 3U);
  EXPECT_EQ(conclude(result).exit_status, 1);
  EXPECT_EQ(format_summary(result), "wrong: c: it has 1 of the 2 GPUs that were expected\n");
}

TEST(Roster, SevenGpusOfEightGetAWarning) {
  const auto warnings = [](int on_bus, const std::vector<std::string>& uuids) {
    Survey survey = rank_on("a", uuids);
    survey.node["gpus_on_bus"] = on_bus;
    return format_summary({{"nodes", nodes_of({&survey, 1}, std::nullopt)},
                           {"devices", Json::array()},
                           {"checks", Json::array()}});
  };
  const std::vector<std::string> seven{"1", "2", "3", "4", "5", "6", "7"};
  EXPECT_THAT(warnings(8, seven), HasSubstr("warning: a: only 7 of the 8 GPUs"));
  EXPECT_THAT(warnings(7, seven), HasSubstr("it has 7 GPUs"));
  EXPECT_EQ(warnings(1, seven), "") << "the slices of one card";
}

TEST(Roster, KeepsApartCardsThatTheirRanksGaveOneName) {
  const Json own = result_of(1, [](int) { return check::Verdict::pass; });
  const std::vector parts(2, one_line(Json::array({own["devices"], own["checks"]})));
  Json result;
  join(parts, result);
  EXPECT_EQ(result["checks"][0]["device"], "cuda:0");
  EXPECT_EQ(result["checks"][1]["device"], "cuda:0 of rank 1");
  EXPECT_EQ(result["devices"][1]["id"], "cuda:0 of rank 1");
}

TEST(NoisyFigures, AreCountedAndTheWorstOfEachBenchmarkIsNamed) {
  const auto figure = [](const char* name, const char* metric, const Json& spread) {
    return Json{{"name", name}, {"metric", metric}, {"device", "cpu"}, {"spread", spread}};
  };
  Json results = Json::array({figure("Sort", "calm", 0.09), figure("Sort", "wrong", nullptr)});
  EXPECT_FALSE(cli::noisy_figures_warning(results));
  results.push_back(figure("Scan", "single", 0.2));
  results.push_back(figure("Scan", "double", 0.4));
  EXPECT_THAT(
      cli::noisy_figures_warning(results).value(),
      AllOf(HasSubstr("2 of 4"), HasSubstr("double on cpu by 40%"), Not(HasSubstr("single"))));
}

}  // namespace
}  // namespace yoke::node_check

#include <fmt/format.h>

#include "apps/fixture.hpp"
#include "support/own_files.hpp"

namespace yoke::test {
namespace {

class BsdeCommand : public Shell {
 protected:
  /// A problem in Brownian motion, with these further members.
  void write(const std::string& members) {
    folder.write("p.json", R"({"horizon": 1, "forward": {"model": "brownian"}, )" + members + '}');
  }
};

TEST_F(BsdeCommand, SolvesAndPlots) {
  write(R"-("terminal": "x^2 + x", "driver": "-0.1*y")-");
  const Json json = run_json("yoke bsde p.json --plot p.svg", 0);
  const Json& result = json["result"];
  EXPECT_EQ(json["status"], "pass");
  EXPECT_LT(result["z0_error"][0], 1e-4);
  EXPECT_NEAR(result["y0"], std::exp(-0.1), 1e-5);
  EXPECT_NEAR(result["z0"][0], std::exp(-0.1), 1e-5);
  EXPECT_LT(result["error"], 1e-5);
  EXPECT_THAT(file("p.svg"), testing::AllOf(HasSubstr("<polyline"), Not(HasSubstr("nan"))));
}

TEST_F(BsdeCommand, GivenStepsHaveAnErrorAndMayMissTheTolerance) {
  write(R"-("terminal": "0", "driver": "1000*(abs(t - 0.3) < 0.0005)")-");
  const Json json = run_json("yoke bsde p.json --steps 8", 0);
  EXPECT_EQ(json["status"], "unchecked");
  EXPECT_EQ(json["result"]["y0"], 0);
  EXPECT_NEAR(json["result"]["error"], 1, 1e-6);
  EXPECT_THAT(error_of("yoke bsde p.json --steps 8 --tolerance 0.1", 1), HasSubstr("was missed"));
}

TEST_F(BsdeCommand, WhatIsOnlySampledIsUnchecked) {
  write(R"-("dimension": 2, "terminal": "sum(x)")-");
  EXPECT_EQ(run_json("yoke bsde p.json --tolerance 0.1", 0)["status"], "unchecked");
}

TEST_F(BsdeCommand, TakesAmericanInAnyLetterCase) {
  write(R"("terminal": "0", "exercise": {"dates": "American", "obstacle": "1 - t"})");
  EXPECT_NEAR(run_json("yoke bsde p.json", 0)["result"]["y0"], 1, 1e-5);
}

TEST_F(BsdeCommand, ExercisePassesOnlyWithAConvexOrConcaveDriver) {
  const std::string call =
      R"-("dimension": 2, "terminal": "max(max(x), 0)", "exercise": {"dates": [0.5, 1]})-";
  write(call + R"-(, "driver": "-0.1*max(y - 1, 0)")-");
  const Json json = run_json("yoke bsde p.json --tolerance 0.05", 0);
  EXPECT_EQ(json["status"], "pass");
  EXPECT_EQ(json["result"]["lower_bound"], false);
  EXPECT_LT(json["result"]["confidence_interval"][0], json["result"]["y0"]);
  write(call + R"-(, "driver": "0.1*sin(3*y)")-");
  EXPECT_EQ(run_json("yoke bsde p.json --tolerance 0.05", 0)["status"], "unchecked");
  EXPECT_THAT(error_of("yoke bsde p.json --plot p.svg", 2), HasSubstr("one dimension"));
}

TEST_F(BsdeCommand, ADivergentSolutionIsNoNumber) {
  write(R"("terminal": "2", "driver": "y^2")");
  const Json json = run_json("yoke bsde p.json", 1);
  EXPECT_THAT(json["error"]["message"], HasSubstr("diverges"));
  EXPECT_FALSE(json["result"].contains("y0"));
}

TEST_F(BsdeCommand, NamesWhatIsWrongWithAProblem) {
  const std::pair<const char*, const char*> cases[] = {
      {R"("terminal": "x +* 2")", "p.json: terminal, character 4"},
      {R"("terminal": "x", "drivr": "y")", "has no 'drivr'"},
      {R"("terminal": "x", "horizon": 2)", "given twice"},
      {R"("terminal": "x", "dimension": 2.5)", "whole number"},
      {R"("terminal": "x", "exercise": {"dates": [0.1, 1]})", "evenly spaced"},
      {R"("driver": "y")", "needs \"terminal\""},
      {R"("terminal" "x")", "line 1, column"}};
  for (const auto& [members, cause] : cases) {
    write(members);
    EXPECT_THAT(error_of("yoke bsde p.json", 2), HasSubstr(cause));
  }
}

TEST_F(BsdeCommand, TakesFormulasAmongTheForwardNumbers) {
  const auto with_drift = [&](const std::string& drift) {
    folder.write(
        "p.json",
        R"-({"dimension": 2, "horizon": 1, "terminal": "sum(x)", "forward": {"model": "brownian", "drift": )-" +
            drift + "}}");
  };
  with_drift(R"([0.5, "4*t"])");
  EXPECT_NEAR(run_json("yoke bsde p.json --tolerance 0.01", 0)["result"]["y0"], 2.5, 0.01);
  with_drift(R"([0.5, "4*s"])");
  EXPECT_THAT(error_of("yoke bsde p.json", 2), HasSubstr("drift[1], character 3"));
  with_drift(R"(["t", null])");
  EXPECT_THAT(error_of("yoke bsde p.json", 2), HasSubstr("drift must be"));
}

TEST_F(BsdeCommand, ReadsYaml) {
#ifndef YOKE_HAS_YAML
  GTEST_SKIP() << "built without yaml-cpp";
#endif
  folder.write("p",
               "---\n# E[(1 + 2 W)^2] = 5\nhorizon: &one 1\nforward:\n  model: brownian\n"
               "  x0: [*one]\n  volatility: 2e0\nterminal: |\n  pow(x, 2)\n");
  EXPECT_NEAR(run_json("yoke bsde p", 0)["result"]["y0"], 5, 1e-4);
  folder.write("p.yaml", "{horizon: 1, forward: {model: brownian}, terminal: 1.5-100}");
  EXPECT_NEAR(run_json("yoke bsde p.yaml", 0)["result"]["y0"], -98.5, 1e-4);

  std::string doubling = "a0: &a0 [1, 1]\n";
  for (int k = 1; k < 40; ++k) doubling += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", k, k - 1);
  const std::pair<std::string, const char*> cases[] = {
      {"horizon: 1\nhorizon: 2", "given twice"},
      {"horizon: 1\n---\nhorizon: 2", "line 2, as YAML: a second document"},
      {"horizon: 1\n x: [", "line 2, as YAML"},
      {"a: &a [*a]", "inside its own anchor"},
      {doubling, "aliases"},
      {"a: " + std::string(900, '[') + std::string(900, ']'), "nested"},
      {"a: " + std::string(2 << 20, 'a'), "1 MiB"},
      {"some words", "neither"}};
  for (const auto& [text, cause] : cases) {
    folder.write("p.yaml", text);
    EXPECT_THAT(error_of("yoke bsde p.yaml", 2), HasSubstr(cause));
  }
}

TEST_F(BsdeCommand, TakesAProblemUpToItsLimits) {
  const auto with_objects = [&](int count) {
    std::string list = "[";
    for (int k = 0; k < count; ++k) list += "{},";
    write(R"("terminal": "1", "description": )" + list + "{}]");
  };
  with_objects(200'000);
  EXPECT_NEAR(run_json("yoke bsde p.json", 0)["result"]["y0"], 1, 1e-5);
  with_objects(1 << 21);
  EXPECT_THAT(error_of("yoke bsde p.json", 2), HasSubstr("limit of 2097152 values"));
  write(R"("description": )" + std::string(1000, '['));
  EXPECT_THAT(error_of("yoke bsde p.json", 2), HasSubstr("nested deeper"));
}

TEST_F(BsdeCommand, TheExamplesHaveTheValuesThatTheyState) {
  const std::filesystem::path examples = test::own_file("bsde");
  if (!std::filesystem::exists(examples)) GTEST_SKIP() << "the sources are not here";
  for (const auto& entry : std::filesystem::directory_iterator(examples)) {
    const std::string path = " '" + entry.path().string() + "'";
    if (entry.path().extension() == ".csv") {
      EXPECT_EQ(run("yoke price" + path).status, 0);
      continue;
    }
    const Json problem = Json::parse(read_bytes(entry.path()));
    const std::string description = problem["description"];
    const double stated = std::stod(description.substr(description.find("y0 = ") + 5));
    const double tolerance = problem["dimension"] == 1 ? 1e-4 : 0.06 * stated;
    const Json json = run_json("yoke bsde --tolerance " + std::to_string(tolerance) + path, 0);
    const Json& result = json["result"];
    // The stated value is rounded.
    EXPECT_NEAR(result["y0"], stated, result["error"].get<double>() + 3e-6 * stated + 1e-6) << path;
  }
}

}  // namespace
}  // namespace yoke::test

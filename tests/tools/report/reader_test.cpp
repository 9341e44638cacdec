#include <gmock/gmock.h>

#include "report/run.hpp"
#include "samples.hpp"
#include "yoke/error.hpp"

namespace yoke::report {
namespace {

using nlohmann::json;
using test::sample;
using testing::HasSubstr;

std::string refusal_of(const std::string& text) {
  try {
    parse_run(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "it was read";
}

TEST(SavedJson, WhatIsNotYokesIsRefusedWithTheCause) {
  const std::string whole = sample("hpl").dump(2);
  EXPECT_THAT(refusal_of(" \r\n"), HasSubstr("empty"));
  EXPECT_THAT(refusal_of(whole.substr(0, whole.size() / 2)), HasSubstr("at line"));
  EXPECT_THAT(refusal_of(whole + whole), HasSubstr("not one JSON object"));
  EXPECT_THAT(refusal_of(std::string("{\0}\0", 4)), HasSubstr("not one JSON object"));
  EXPECT_THAT(refusal_of(R"({"name": "left-pad"})"), HasSubstr("not yoke's"));
  EXPECT_THAT(refusal_of(std::string(100'000, '[')), HasSubstr("it is a list"));
  EXPECT_THAT(refusal_of("{\"a\":" + std::string(100'000, '[')), HasSubstr("limit of 32"));
}

TEST(SavedJson, WhatAChartCannotShowIsRefusedAndLongTextsAreCut) {
  json check = sample("check");
  check["result"]["mode"] = std::string(1999, 'a') + "\u00e9 and more";
  EXPECT_EQ(parse_run(check.dump()).devices.at(0).figures.at(0).variant,
            std::string(1999, 'a') + "...");
  check["result"]["checks"] = std::vector<json>(257, check["result"]["checks"][0]);
  EXPECT_THAT(refusal_of(check.dump()), HasSubstr("limit of 256 checks"));
}

TEST(SavedJson, ABadMemberIsNamed) {
  const auto with = [](const char* pointer, const json& value) {
    json check = sample("check");
    check[json::json_pointer(pointer)] = value;
    return refusal_of(check.dump());
  };
  EXPECT_THAT(with("/schema", 2), HasSubstr("later release"));
  EXPECT_EQ(with("/result/checks/2/value", "3000"), "result.checks[2].value must be a number");
  EXPECT_EQ(with("/result/checks/2/value", -1), "result.checks[2].value must be from 0 to 1e30");
  EXPECT_EQ(with("/result/devices", 1), "result.devices must be a list");
  EXPECT_THAT(with("/result/checks/0/device", "cuda:9"), HasSubstr("not in result.devices"));
  EXPECT_EQ(with("/result/checks/0/of_a_later_release", {1, 2}), "it was read");
}

TEST(SavedJson, ControlCharactersNeverReachATerminal) {
  json hpl = sample("hpl");
  hpl["device"]["name"] = "a\x1b[2J\nb";
  EXPECT_EQ(parse_run(hpl.dump()).devices.at(0).name, "a [2J b");
}

TEST(SavedJson, LinpackRunsOfOneShapeAreTrials) {
  json hpl = sample("hpl");
  json& runs = hpl["result"]["runs"];
  runs = {runs[0], runs[0], runs[0]};
  runs[0]["gflops"] = 110;
  runs[1]["gflops"] = 100;
  runs[2]["gflops"] = 90;
  const std::vector<Figure> figures = parse_run(hpl.dump()).devices.at(0).figures;
  ASSERT_EQ(figures.size(), 1);
  EXPECT_EQ(figures[0].value, 100);
  EXPECT_NEAR(figures[0].spread.value_or(0), 0.0816, 1e-4);
  runs[1]["passed"] = false;
  EXPECT_FALSE(parse_run(hpl.dump()).devices.at(0).figures.at(0).value);
}

TEST(SavedJson, EachRankOfABenchKeepsItsOwnFigures) {
  json bench = sample("bench");
  json& result = bench["result"];
  const json device = result["devices"][0];
  const json line = result["benchmarks"][0];
  result["devices"] = {device, device};
  result["benchmarks"] = {line, line};
  for (const int rank : {0, 1}) {
    result["devices"][rank]["rank"] = result["benchmarks"][rank]["rank"] = rank;
    result["benchmarks"][rank]["value"] = 10 + rank;
  }
  const std::vector<Device> devices = parse_run(bench.dump()).devices;
  ASSERT_EQ(devices.size(), 2);
  EXPECT_EQ(devices[1].figures.at(0).value, 11);
}

}  // namespace
}  // namespace yoke::report

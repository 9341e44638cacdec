#include <fmt/format.h>

#include "apps/fixture.hpp"
#include "samples.hpp"

namespace yoke::test {
namespace {

class SavedResults : public Shell {
 protected:
  SavedResults() {
    for (const std::string command : sampled_commands) {
      folder.write(command + ".json", read_bytes(sample_file(command)));
    }
  }

  /// The sample check, with its first line at `factor` times its rate and without noise.
  void write_check(const std::string& name, double factor) {
    Json check = sample("check");
    Json& line = check["result"]["checks"][0];
    line["value"] = factor * line["value"].get<double>();
    line["spread"] = nullptr;
    folder.write(name, check.dump());
  }
};

TEST_F(SavedResults, EachSampleEqualsItself) {
  for (const std::string command : sampled_commands) {
    const Json rows =
        run_json(fmt::format("yoke compare {0}.json {0}.json", command), 0)["result"]["rows"];
    EXPECT_FALSE(rows.empty());
    for (const Json& row : rows) EXPECT_EQ(row["change"], 0) << row;
  }
}

TEST_F(SavedResults, HplMxpComparesWithItselfAndNeverWithLinpack) {
  const std::string hpl = "yoke hpl --n 200 --nb 50 --device cpu ";
  ASSERT_EQ(run(hpl + "-o native.json && " + hpl + "--mxp -o mxp.json").status, 0);
  EXPECT_THAT(error_of("yoke compare native.json mxp.json", 2), HasSubstr("nothing to compare"));
  ASSERT_EQ(run(hpl + "--emulate -o emulated.json").status, 0);
  EXPECT_THAT(error_of("yoke compare native.json emulated.json", 2),
              HasSubstr("nothing to compare"));
  const Json rows =
      run_json("yoke compare native.json mxp.json mxp.json native.json", 0)["result"]["rows"];
  ASSERT_EQ(rows.size(), 4U);
  for (const Json& row : rows) EXPECT_EQ(row["change"], 0) << row;

  Json half = Json::parse(file("mxp.json"));
  half["result"]["runs"][0]["precision"] = "FP16";
  folder.write("half.json", half.dump());
  EXPECT_THAT(error_of("yoke compare mxp.json half.json", 2), HasSubstr("nothing to compare"));
}

TEST_F(SavedResults, ASlowerRunExitsFourAndAFasterOneZero) {
  write_check("a.json", 1);
  write_check("b.json", 0.9);
  EXPECT_EQ(run_json("yoke compare a.json b.json", 4)["status"], "slow");
  EXPECT_THAT(run("yoke compare a.json b.json").out, testing::ContainsRegex("-10.0% +slower"));
  EXPECT_EQ(run("yoke compare b.json a.json").status, 0);
  EXPECT_EQ(run("yoke compare b.json a.json --fleet").status, 4);
  EXPECT_EQ(run("yoke compare a.json b.json --tolerance 11%").status, 0);
}

TEST_F(SavedResults, ASlowRateIsShownWithASmallerPrefix) {
  Json check = sample("check");
  check["result"]["checks"][0].update({{"unit", "Goption/s"}, {"value", 2.69e-5}});
  folder.write("a.json", check.dump());
  EXPECT_THAT(run("yoke compare a.json a.json --every-row").out,
              testing::ContainsRegex("26.9 +26.9 koption/s"));
}

TEST_F(SavedResults, AFleetsCsvNamesTheSlowNode) {
  write_check("n1.json", 1);
  write_check("n2.json", 0.5);
  write_check("n3.json", 1.01);
  EXPECT_EQ(run("yoke compare n?.json --csv fleet.csv").status, 4);
  EXPECT_EQ(run("grep -v ',same$' fleet.csv | cut -d, -f1").out, "file\nn2.json\n");
}

TEST_F(SavedResults, AFailedRunExitsOne) {
  ASSERT_EQ(run("yoke hpl --n 200 --device cpu -o good.json").status, 0);
  ASSERT_EQ(run("yoke hpl --n 200 --device cpu -o bad.json --inject-fault").status, 1);
  EXPECT_THAT(error_of("yoke compare good.json bad.json", 1), HasSubstr("1 wrong"));
  ASSERT_EQ(run("yoke report bad.json -o page.html").status, 0);
  EXPECT_THAT(file("page.html"), HasSubstr("<strong>wrong</strong>"));
}

TEST_F(SavedResults, AnyCommandsResultMakesAPage) {
  ASSERT_EQ(
      run("yoke devices -o devices.json && yoke compare hpl.json hpl.json -o compare.json").status,
      0);
  ASSERT_EQ(run("yoke solve absent.mtx --json >error.json").status, 2);
  ASSERT_EQ(run("yoke report devices.json compare.json error.json hpl.json -o page.html").status,
            0);
  for (const char* const text : {"yoke devices", "1 same", "absent.mtx", "Linpack, N = "}) {
    EXPECT_THAT(file("page.html"), HasSubstr(text));
  }
}

TEST_F(SavedResults, FilesAsPeopleSaveThemGiveTheSamePage) {
  ASSERT_EQ(run("cp check.json x && yoke report x -o clean.html").status, 0);
  for (const std::string filter : {"gzip", R"((printf '\357\273\277'; sed 's/$/\r/'))",
                                   R"(sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16)"}) {
    EXPECT_EQ(run("cat check.json | " + filter + " >x && yoke report x -o other.html").status, 0);
    EXPECT_EQ(file("other.html"), file("clean.html")) << filter;
  }
}

TEST_F(SavedResults, BadUsageIsExplainedAndChangesNothing) {
  folder.write("text.txt", "Verdict: pass\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"report check.json", "with -o"},
      {"report -o page.html", "name the results"},
      {"report absent.json -o page.html", "absent.json"},
      {"report check.json text.txt -o page.html", "text.txt: it is not one JSON object"},
      {"report check.json -o ./check.json", "both read and written"},
      {"compare check.json check.json --csv check.json", "both read and written"},
      {"compare check.json burn.json", "nothing to compare"},
      {"compare check.json check.json --tolerance 0.05", "0.05% or 5%"},
      {"compare check.json check.json --tolerance much", "percentage"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_THAT(error_of("yoke " + arguments, 2), HasSubstr(cause));
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "page.html"));
  EXPECT_EQ(Json::parse(file("check.json")), sample("check"));
}

TEST_F(SavedResults, TheSchemaHoldsForTheSamplesAndForTodaysResults) {
  if (run("jsonschema --version").status != 0) GTEST_SKIP() << "jsonschema is not installed";
  const std::string validate = "jsonschema '" + own_file("results.schema.json").string() + "' ";
  run("export YOKE_DEVICE=cpu; yoke hpl --n 200 -o 1.json; yoke bench Triad --smoke -o 2.json;"
      "yoke burn --minutes 0.002 --memory-limit 16M --inject-fault -o 3.json;"
      "yoke compare check.json check.json -o 4.json; yoke hpl --n x --json >5.json;"
      "yoke hpl --mxp --n 200 -o 8.json; yoke hpl --mxp --n 200 --inject-fault -o 9.json;"
      "yoke check --quick --memory-limit 64M -o 6.json; YOKE_DEVICE=auto yoke check --passive -o "
      "7.json");
  const Finished valid =
      run(validate + "$(printf -- '-i %s.json ' check burn bench hpl 1 2 3 4 5 6 7 8 9)");
  EXPECT_EQ(valid.status, 0) << valid.err;

  Json burn = sample("burn");
  burn["result"]["devices"][0]["phases"][0]["verified"] = false;
  folder.write("wrong.json", burn.dump());
  EXPECT_THAT(run(validate + "-i wrong.json").err, HasSubstr("is not of type 'null'"));
}

}  // namespace
}  // namespace yoke::test

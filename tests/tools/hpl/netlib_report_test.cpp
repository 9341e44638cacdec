#include "hpl/netlib_report.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <ctime>
#include <iterator>
#include <limits>

#include "core/version.hpp"
#include "tools/hpl/dat_text.hpp"

namespace yoke::hpl {
namespace {

using test::Text;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

const Run sample_run = {.n = 1000, .nb = 64, .p = 1, .q = 1, .code = "WR11C2R4"};

RunResult sample_result(bool passed = true) {
  std::tm local = {.tm_sec = 56,
                   .tm_min = 31,
                   .tm_hour = 11,
                   .tm_mday = 5,
                   .tm_mon = 11,
                   .tm_year = 126,
                   .tm_isdst = -1};
  const auto started = std::chrono::system_clock::from_time_t(std::mktime(&local));
  return {.seconds = 0.0885,
          .gflops = 7.55031,
          .x_norm = 11.351297361023,
          .started = started,
          .ended = started + std::chrono::seconds(1),
          .verification = Verification{.residual_norm = 1e-12,
                                       .a_norm = 262.773467636737,
                                       .a_one_norm = 263.865286697602,
                                       .x_one_norm = 2619.6252509498,
                                       .b_norm = 0.499775719007508,
                                       .scaled_residual = 3.75957045e-03,
                                       .passed = passed}};
}

/// The lines of `text` that contain `phrase`.
std::vector<std::string> grep(const std::string& text, std::string_view phrase) {
  std::vector<std::string> lines = Text(text).lines();
  std::erase_if(lines,
                [&](const std::string& line) { return line.find(phrase) == std::string::npos; });
  return lines;
}

/// A word counted from 1, as awk does.
std::string word(const std::string& line, int number) {
  std::istringstream stream(line);
  return std::vector<std::string>(std::istream_iterator<std::string>(stream), {}).at(number - 1);
}

/// Columns counted from 1, both ends included.
std::string columns(const std::string& line, int first, int last) {
  return line.substr(first - 1, last - first + 1);
}

TEST(NetlibReport, LaysOutARunAndTheSummary) {
  NetlibReport report({});
  const std::string block = report.add_run(sample_run, sample_result());
  EXPECT_EQ(block + report.summary(),
            R"(================================================================================
T/V                N    NB     P     Q               Time                 Gflops
--------------------------------------------------------------------------------
WR11C2R4        1000    64     1     1               0.09             7.5503e+00
HPL_pdgesv() start time Sat Dec  5 11:31:56 2026

HPL_pdgesv() end time   Sat Dec  5 11:31:57 2026

--------------------------------------------------------------------------------
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   3.75957045e-03 ...... PASSED
================================================================================

Finished      1 tests with the following results:
              1 tests completed and passed residual checks,
              0 tests completed and failed residual checks,
              0 tests skipped because of illegal input values.
--------------------------------------------------------------------------------

End of Tests.
================================================================================
)");
}

TEST(NetlibReport, KeepsWideValuesInTheirColumns) {
  const Text block(NetlibReport({}).add_run({2147483647, 12345, 23456, 34567, "WC11C2R4"},
                                            {.seconds = 98765.432, .gflops = 1.2345e9}));
  const std::string& line = block.line(4);
  EXPECT_EQ(columns(line, 9, 20), "  2147483647");
  EXPECT_EQ(columns(line, 22, 38), "12345 23456 34567");
  EXPECT_EQ(columns(line, 40, 57), "          98765.43");
  EXPECT_EQ(columns(line, 62, 80), "         1.2345e+09");
}

TEST(NetlibReport, ALongCodePushesTheLineRightAndAZeroTimeIsPrinted) {
  EXPECT_EQ(Text(NetlibReport({}).add_run({0, 1, 1, 1, "WR11C10R32"}, {})).line(4),
            "WR11C10R32           0     1     1     1               0.00             0.0000e+00");
}

TEST(NetlibReport, FollowsAFailureWithTheNorms) {
  NetlibReport report({});
  const Text block(report.add_run(sample_run, sample_result(false)));
  ASSERT_THAT(block.lines(), SizeIs(16));
  EXPECT_EQ(columns(block.line(10), 68, 80), "...... FAILED");
  int number = 11;
  for (const auto& [label, value] : {std::pair{"||Ax-b||_oo", "0.000000"},
                                     {"||A||_oo", "262.773468"},
                                     {"||A||_1", "263.865287"},
                                     {"||x||_oo", "11.351297"},
                                     {"||x||_1", "2619.625251"},
                                     {"||b||_oo", "0.499776"}}) {
    const std::string& line = block.line(number++);
    EXPECT_EQ(word(line, 1), label);
    EXPECT_EQ(columns(line, 44, 49), ". . = ");
    EXPECT_THAT(line, testing::AllOf(SizeIs(67), EndsWith(value)));
  }
  EXPECT_THAT(report.summary(), HasSubstr(" 0 tests completed and passed"));
  EXPECT_THAT(report.summary(), HasSubstr(" 1 tests completed and failed"));
}

TEST(NetlibReport, PrintsAResidualThatIsNotANumber) {
  RunResult result = sample_result(false);
  result.verification->scaled_residual = std::numeric_limits<double>::quiet_NaN();
  const Text block(NetlibReport({}).add_run(sample_run, result));
  EXPECT_EQ(columns(block.line(10), 51, 80), "             nan ...... FAILED");
}

TEST(NetlibReport, PrintsOneTableWhenCheckingIsOff) {
  const Dat dat = {.threshold = 0};
  NetlibReport report(dat);
  std::string text = format_preamble(dat, {});
  for (int i = 0; i < 2; ++i) text += report.add_run(sample_run, {});
  text += report.summary();
  EXPECT_THAT(grep(text, "T/V      "), SizeIs(1));
  EXPECT_THAT(grep(text, "WR"), SizeIs(2));
  EXPECT_THAT(grep(text, "residual"), SizeIs(0));
  EXPECT_THAT(grep(text, "completed"),
              ElementsAre("              2 tests completed without checking,"));
}

TEST(NetlibReport, ExplainsAndCountsASkippedRun) {
  NetlibReport report({});
  EXPECT_THAT(Text(report.add_skipped_for_memory("N = 9000 would fit")).lines(),
              ElementsAre(testing::MatchesRegex(
                              "HPL ERROR from process # 0, on line [0-9]+ of function .+:"),
                          ">>> [0,0] Memory allocation failed for A, x and b. Skip. <<<", "",
                          "- N = 9000 would fit"));
  EXPECT_THAT(report.summary(), HasSubstr("Finished      1 tests"));
  EXPECT_THAT(report.summary(), HasSubstr(" 1 tests skipped"));
}

TEST(NetlibReport, DoesNotMarkAnInterruptedSeriesAsComplete) {
  const std::string text = NetlibReport({}).interrupted_summary("SIGTERM before End of Tests");
  EXPECT_THAT(text, HasSubstr("Finished      0 tests"));
  EXPECT_THAT(text, HasSubstr("SIGTERM"));
  EXPECT_THAT(text, Not(HasSubstr("End of Tests")));
}

TEST(NetlibPreamble, NamesTheProgramAndWhereItRuns) {
  const std::string text = format_preamble({}, {"Device: a GPU"});
  const Text lines(text);
  EXPECT_THAT(lines.line(2), StartsWith("HPLinpack 2.3"));
  EXPECT_THAT(lines.line(2), EndsWith("yoke " + std::string(version())));
  EXPECT_EQ(lines.line(6), std::string(80, '='));
  EXPECT_THAT(lines.lines(), testing::Each(SizeIs(testing::Le(80U))));
  EXPECT_THAT(grep(text, "T/V"), ElementsAre(StartsWith("T/V    :")));
  EXPECT_THAT(grep(text, "Gflops"), ElementsAre(StartsWith("Gflops :")));
  EXPECT_THAT(grep(text, "do not affect"), SizeIs(1));
  EXPECT_THAT(text, HasSubstr("\n- Device: a GPU\n"));
  EXPECT_THAT(text, HasSubstr(" 1.110223e-16\n"));
  EXPECT_THAT(text, HasSubstr(" 16.0\n"));
}

TEST(NetlibPreamble, EchoesEveryField) {
  Dat dat = parse_dat(test::sample_dat().str(), "HPL.dat");
  dat.sizes = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  EXPECT_THAT(
      format_preamble(dat, {}),
      HasSubstr("The following parameter values will be used:\n\n"
                "N      :       1        2        3        4        5        6        7        8 \n"
                "               9 \n"
                "NB     :      32       64 \n"
                "PMAP   : Column-major process mapping\n"
                "P      :       1        2 \n"
                "Q      :       4        3 \n"
                "PFACT  :    Left    Crout \n"
                "NBMIN  :       8       32 \n"
                "NDIV   :       3       10 \n"
                "RFACT  :   Right     Left \n"
                "BCAST  :   Blong   BlongM \n"
                "DEPTH  :       0        2 \n"
                "SWAP   : Binary-exchange\n"
                "L1     : no-transposed form\n"
                "U      : no-transposed form\n"
                "EQUIL  : no\n"
                "ALIGN  : 16 double precision words\n"));
  EXPECT_THAT(format_preamble({}, {}), HasSubstr("SWAP   : Mix (threshold = 64)\n"));
}

/// The output of one run and one skipped, with notes that imitate the report's own lines.
std::string output_with_misleading_notes() {
  NetlibReport imitated({});
  std::string note = "WC\rWWRR \x1b[31m End of Tests completed\n";
  note += imitated.add_run(sample_run, sample_result(true));
  note += imitated.add_run(sample_run, sample_result(false));
  note += imitated.summary();

  NetlibReport report({});
  std::string text = format_preamble({}, {note}) + format_error(note);
  text += report.add_skipped_for_memory(note);
  text += report.add_run(sample_run, sample_result());
  return text + report.summary();
}

TEST(NetlibParsers, SuperBenchFindsTheResultTwoLinesBelowTheHeader) {
  const std::string text = output_with_misleading_notes();
  const std::vector<std::string> lines = Text(text).lines();
  const auto header = std::ranges::find_if(lines, [](const std::string& line) {
    return line.find("T/V") != std::string::npos && line.find("Gflops") != std::string::npos;
  });
  ASSERT_GT(lines.end() - header, 2);
  EXPECT_EQ(word(header[2], 6), "0.09");
  EXPECT_EQ(word(header[2], 7), "7.5503e+00");
  EXPECT_THAT(grep(text, "1 tests completed and passed residual checks"), SizeIs(1));
}

TEST(NetlibParsers, HplxFindsTheHeaderWithItsSpacing) {
  const std::string header =
      "T/V                N    NB     P     Q               Time                 Gflops";
  EXPECT_THAT(grep(output_with_misleading_notes(), header), ElementsAre(header));
}

TEST(NetlibParsers, DeepOpsFindsOneResultOneVerdictAndTheEnd) {
  const std::string text = output_with_misleading_notes();
  EXPECT_THAT(grep(text, "WR"), ElementsAre(StartsWith("WR11C2R4")));
  ASSERT_THAT(grep(text, "PASSED"), SizeIs(1));
  EXPECT_EQ(word(grep(text, "PASSED").front(), 4), "PASSED");
  EXPECT_THAT(grep(text, "FAILED"), SizeIs(0));
  EXPECT_THAT(grep(text, "End of Tests"), SizeIs(1));
}

TEST(NetlibParsers, ShellScriptsFindTheRateInWordSeven) {
  const std::string text = output_with_misleading_notes();
  EXPECT_THAT(grep(text, "WC"), SizeIs(0));
  EXPECT_EQ(word(grep(text, "WR").at(0), 7), "7.5503e+00");
  EXPECT_EQ(text.find_first_of("\r\x1b"), std::string::npos);
}

}  // namespace
}  // namespace yoke::hpl

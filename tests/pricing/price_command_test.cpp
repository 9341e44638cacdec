#include "apps/fixture.hpp"

namespace yoke::test {
namespace {

using PriceCommand = Shell;

constexpr std::string_view sample_csv =
    "id,payoff,exercise,spot,strike,maturity,Vol,rate,desk\n"
    "first,put,american,36,40,1,0.2,0.06,a\n"
    "second,put,american,36,40,1,20,0.06,b\n"
    "third,C,european,100,100,0.1,25%,0.1,c\n";

TEST_F(PriceCommand, PricesTheGoodRowsAndMarksTheBad) {
  folder.write("book.csv", sample_csv);
  const Json json = run_json("yoke price --map Vol=volatility book.csv -o out.csv", 2);
  const Json& rows = json["result"]["contracts"];
  EXPECT_NEAR(rows[0]["price"], 4.4866744, 1e-4);
  EXPECT_TRUE(rows[1]["price"].is_null());
  EXPECT_NEAR(rows[2]["price"], 3.6599684533, 1e-9);
  EXPECT_THAT(json["error"]["message"], HasSubstr("book.csv: line 3 (id 'second')"));
  EXPECT_THAT(json["warnings"].dump(), HasSubstr("ignored columns: 'desk'"));
  EXPECT_THAT(file("out.csv"), HasSubstr("0.06,b,,,,,\"error: volatility '20' is ambiguous"));
}

TEST_F(PriceCommand, ReadsUtf16AndWritesToStdout) {
  std::string wide = "\xff\xfe";
  for (const char c : sample_csv.substr(0, sample_csv.find("second"))) wide += {c, '\0'};
  folder.write("book.csv", wide);
  const Finished finished = run("yoke price book.csv --map vol=volatility --method binomial");
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, HasSubstr("0.06,a,4.486"));
}

TEST_F(PriceCommand, TakesOneContractFromFlags) {
  const std::string straddle =
      "yoke price --payoff straddle --spot 100 --strike 100 --expiry 2027-01-01 --valuation-date "
      "2026-01-01 --volatility 30 --rate 3 --borrow-rate 5 --percent";
  EXPECT_THAT(run(straddle).out, HasSubstr("price  24.070"));
  EXPECT_THAT(run(straddle + " --quantity -1 --greeks").out,
              testing::AllOf(HasSubstr("price  23.109"), HasSubstr("vega")));
  EXPECT_THAT(error_of(straddle + " --dividend '$2'", 2), HasSubstr("amount of money"));
}

const std::string header = "payoff,exercise,spot,strike,maturity,volatility,rate,dividend";

TEST_F(PriceCommand, APriceAboveTheToleranceFailsItsRowAlone) {
  folder.write("book.csv", header +
                               "\nswap,european,36,40,1,0.2,0.06,0"
                               "\nput,european,1e12,1e12,1,0.2,0.06,0"
                               "\nput,european,36,40,1,0.2,0.06,0\n");
  const Json json = run_json("yoke price book.csv --tolerance 1e-9 -o out.csv", 1);
  EXPECT_EQ(json["status"], "fail");
  EXPECT_THAT(json["error"]["message"], HasSubstr("line 3: the price's error"));
  EXPECT_THAT(json["warnings"].dump(), HasSubstr("line 2: payoff 'swap'"));
  EXPECT_TRUE(json["result"]["contracts"][1]["price"].is_null());
  EXPECT_THAT(file("out.csv"), testing::AllOf(HasSubstr("0.06,0,,,,,\"error: the price's error"),
                                              HasSubstr("0.06,0,3.844307")));
  EXPECT_THAT(error_of("yoke price --payoff put --spot 1e12 --strike 1e12 --maturity 1 "
                       "--volatility 0.2 --rate 0 --tolerance 1e-9",
                       1),
              HasSubstr("above the tolerance"));
}

TEST_F(PriceCommand, PassesOnlyWhatASecondMethodConfirms) {
  folder.write("book.csv", header +
                               ",borrow_rate\ndigital_put,european,50,100,10,0.005,0,-0.05,0.3"
                               "\nput,european,36,40,1,0.2,0.06,0,\n");
  const Json confirmed = run_json("yoke price book.csv", 0);
  EXPECT_EQ(confirmed["status"], "pass");
  EXPECT_EQ(confirmed["result"]["confirmed"], 2);
  EXPECT_NEAR(confirmed["result"]["contracts"][0]["price"], 1, 1e-12);

  folder.write("book.csv", header + "\nput,american,100,100,30,0.01,0.4,0\nput,e,36,40,1,0.2,0,0");
  const Json unconfirmed = run_json("yoke price book.csv", 0);
  EXPECT_EQ(unconfirmed["status"], "unchecked");
  EXPECT_THAT(unconfirmed["warnings"].dump(), HasSubstr("line 2: no second method"));
}

TEST_F(PriceCommand, LeavesAGreekEmptyThatDoesNotExist) {
  folder.write("book.csv", header + "\ncall,european,100,100,0,0.2,0.06,0\n");
  const Json json = run_json("yoke price book.csv -o out.csv", 0);
  EXPECT_TRUE(json["result"]["contracts"][0]["gamma"].is_null());
  EXPECT_THAT(file("out.csv"), HasSubstr("0.06,0,0,,,"));
}

TEST_F(PriceCommand, StopsAtAnUnusedTermAndCanPriceItsOwnOutput) {
  folder.write("book.csv",
               "payoff,exercise,spot,strike,maturity,volatility,rate,dividend_yield,cap,desk\n"
               "call,european,100,100,1,25%,5%,2%,90,a\n");
  EXPECT_THAT(error_of("yoke price book.csv -o out.csv", 2), HasSubstr("'dividend_yield', 'cap';"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "out.csv"));
  const std::string settled = " --map dividend_yield=dividend --ignore Cap --greeks -o out.csv";
  for (const char* input : {"book.csv", "out.csv", "out.csv"}) {
    const Json result = run_json("yoke price " + (input + settled), 0)["result"];
    EXPECT_NEAR(result["contracts"][0]["price"], 11.123762, 1e-6);
  }
}

TEST_F(PriceCommand, TakesExpiriesAsTheyAreExported) {
  folder.write("book.csv",
               "payoff,exercise,spot,strike,expiry,volatility,rate\n"
               "put,european,20,20,2027-06-18 16:00:00,0.3,0.04\n"
               "put,european,20,20,2027-06-18T20:00:00Z,0.3,0.04\n"
               "put,european,20,20,46556,0.3,0.04\n"
               "put,european,20,20,6/18/2027,0.3,0.04\n"
               "put,european,20,20,2/5/2027,0.3,0.04\n"
               "Total,,100,100,,,\n");
  const Json result = run_json("yoke price book.csv --valuation-date 2027-01-04", 0)["result"];
  ASSERT_EQ(result["rows"], 5);
  // By Black and Scholes, for 165 days and for 32.
  for (int k = 0; k < 4; ++k) EXPECT_NEAR(result["contracts"][k]["price"], 1.4194292, 1e-7);
  EXPECT_NEAR(result["contracts"][4]["price"], 0.6728154, 1e-7);
}

TEST_F(PriceCommand, NamesStayTextInASpreadsheetAndOnATerminal) {
  std::string text = "id," + header;
  for (const std::string id : {"-E2", "+E2+E3", "a\x1b[31mred", "caf\xe9"}) {
    text += '\n' + id + ",put,european,36,40,1,0.2,0.06,0";
  }
  folder.write("book.csv", text);
  EXPECT_THAT(error_of("yoke price book.csv", 2), HasSubstr("--encoding"));
  EXPECT_EQ(run("yoke price book.csv --encoding windows-1252 | cut -d, -f1").out,
            "id\n'-E2\n'+E2+E3\na\\u001b[31mred\ncaf\u00e9\n");
}

TEST_F(PriceCommand, RefusesAFlagThatWouldChangeNothing) {
  const std::string put =
      "yoke price --payoff put --spot 36 --strike 40 --maturity 1 --volatility 0.2 --rate 0.06 ";
  EXPECT_THAT(error_of(put + "--dates-per-year 50", 2), HasSubstr("--exercise bermudan"));
  EXPECT_THAT(error_of(put + "--strike2 50", 2), HasSubstr("call_spread"));
  EXPECT_THAT(error_of(put + "--expiry 2027-01-01", 2), HasSubstr("either --maturity"));
}

TEST_F(PriceCommand, RefusesABookThatTheMemoryCannotHold) {
  if (run("ulimit -v 4000000; yoke --help").status != 0) GTEST_SKIP() << "sanitizers need more";
  std::string text(sample_csv);
  for (int row = 0; row < 10'000'000; ++row) text += "a\n";
  folder.write("book.csv", text);
  EXPECT_THAT(
      error_of("ulimit -v 4000000; yoke price book.csv --map Vol=volatility --threads 1", 3),
      HasSubstr("the book"));
}

TEST_F(PriceCommand, RefusesWhatItCannotUse) {
  folder.write("book.csv", sample_csv);
  EXPECT_THAT(error_of("yoke price", 2), HasSubstr("either a book"));
  EXPECT_THAT(error_of("yoke price book.csv -o out.csv", 2), HasSubstr("--map Yours=volatility"));
  EXPECT_THAT(error_of("yoke price book.csv --tolerance 0", 2), HasSubstr("positive"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "out.csv"));
}

}  // namespace
}  // namespace yoke::test

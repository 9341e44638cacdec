#include "apps/fixture.hpp"

namespace yoke::test {
namespace {

class DeskCommand : public Shell {
 protected:
  DeskCommand() {
    folder.write("market.json", R"({"rates": 0.05, "underlyings": {
        "ABC": {"spot": 100, "dividends": {"0.25": 2, "0.75": 2}, "volatility": {"1": 0.3}},
        "XYZ": {"spot": 50, "volatility": 0.2}}})");
  }

  void write_book(const std::string& more_columns, const std::string& rows) {
    folder.write("book.csv",
                 "underlying,payoff,exercise,strike,maturity," + more_columns + '\n' + rows);
  }

  static constexpr const char* price = "yoke price book.csv --market market.json ";
};

TEST_F(DeskCommand, AddsUpPositionsAndShocksThem) {
  // The pair in XYZ is a forward on 200 shares.
  write_book("quantity,multiplier",
             "ABC,call,american,100,1,2,100\nXYZ,call,european,50,1,20,10\n"
             "abc,put,american,100,1,-1,100\nXYZ,put,european,50,1,-2,100\n");
  const std::string files = "-o out.csv --totals totals.csv --ladder ladder.csv --plot ladder.svg";
  const Json json =
      run_json(price + files + " --spot-shocks=-10%,0,0.2 --volatility-shocks 0,5%", 0);
  EXPECT_EQ(json["status"], "pass");
  const Json& result = json["result"];
  EXPECT_NEAR(result["contracts"][2]["position_value"], -1153.01, 0.02);
  ASSERT_EQ(result["totals"].size(), 2);
  EXPECT_NEAR(result["totals"][0]["value"], 2 * 1223.58 - 1153.01, 0.05);
  EXPECT_NEAR(result["totals"][1]["value"], 200 * 50 * (1 - std::exp(-0.05)), 1e-9);
  EXPECT_NEAR(result["totals"][1]["delta"], 200, 1e-9);
  const Json& ladder = result["ladder"];
  ASSERT_EQ(ladder.size(), 12);
  for (int k = 6; k < 12; ++k)
    EXPECT_NEAR(ladder[k]["profit"], 1e4 * ladder[k]["spot_shock"].get<double>(), 1e-8);
  EXPECT_THAT(file("totals.csv"),
              HasSubstr("underlying,positions,value,delta,gamma,error\nABC,2,1294.1"));
  EXPECT_THAT(file("ladder.csv"), HasSubstr("\nXYZ,0.2,0.05,2487.7"));
  EXPECT_THAT(file("ladder.svg"), testing::AllOf(HasSubstr("XYZ: profit"), HasSubstr("vol +5%")));

  folder.write("market.json",
               R"({"rates": 0.05, "underlyings": {"XYZ": {"spot": 1, "volatility": 0.2},
      "ABC": {"spot": 120, "dividends": {"0.25": 2, "0.75": 2}, "volatility": 0.35}}})");
  EXPECT_NEAR(run_json(price, 0)["result"]["totals"][0]["value"], ladder[5]["value"], 0.05);
}

TEST_F(DeskCommand, NoShockUndoesATouchedBarrier) {
  folder.write("book.csv",
               "underlying,payoff,exercise,spot,strike,maturity,volatility,rate,barrier,barrier_"
               "type,rebate\n"
               "A,call,e,100,100,1,0.2,0.05,105,down-and-out,0\n"
               "B,call,e,100,100,1,0.2,0.05,100,up-and-out,2\n"
               "C,call,e,100,100,1,0.2,0.05,105,down-and-in,2\n"
               "D,call,e,100,100,1,0.2,0.05,95,up-and-in,0\n"
               "E,call,e,100,100,1,0.2,0.05,95,down-and-out,2\n");
  const Json ladder =
      run_json("yoke price book.csv --ladder l.csv --spot-shocks=-10%,10% --volatility-shocks 0",
               0)["result"]["ladder"];
  // Black and Scholes at spots of 90 and 110.
  constexpr std::array values{0.0, 0.0, 2.0, 2.0, 5.091222, 17.662954, 5.091222, 17.662954, 2.0};
  ASSERT_EQ(ladder.size(), 10);
  for (std::size_t k = 0; k < values.size(); ++k)
    EXPECT_NEAR(ladder[k]["value"], values[k], 1e-6) << k;
}

TEST_F(DeskCommand, ShocksAnInvertedCurveToItsFloor) {
  const auto write_market = [&](int spot, double near, double far) {
    folder.write("market.json",
                 R"({"rates": 0.05, "underlyings": {"A": {"dividends": {"0.5": 3}, "spot": )" +
                     Json(spot).dump() + R"(, "volatility": {"0.25": )" + Json(near).dump() +
                     R"(, "1": )" + Json(far).dump() + "}}}}");
  };
  write_book("quantity,barrier,barrier_type",
             "A,call,e,100,1,1,90,down-and-out\nA,put,a,100,1,1,,\n");
  write_market(100, 0.4, 0.22);
  const Json ladder = run_json(price + std::string("--ladder ladder.csv"), 0)["result"]["ladder"];
  ASSERT_EQ(ladder.size(), 21);
  // At +10% and -5%, the far volatility v has v^2 = 0.35^2 0.25 + (v / 5)^2 0.75.
  write_market(110, 0.35, 0.175 / std::sqrt(0.97));
  EXPECT_NEAR(ladder[5]["value"], run_json(price, 0)["result"]["totals"][0]["value"], 4e-4);
}

TEST_F(DeskCommand, ATotalThatLacksARowIsEmpty) {
  write_book("quantity",
             "ABC,call,european,100,1,1\nABC,swap,european,100,1,1\nXYZ,put,e,50,1,3\n");
  const Json result = run_json(price + std::string("--ladder ladder.csv"), 2)["result"];
  EXPECT_TRUE(result["totals"][0]["value"].is_null());
  EXPECT_TRUE(result["ladder"][0]["value"].is_null());
  EXPECT_FALSE(result["totals"][1]["value"].is_null());
}

TEST_F(DeskCommand, NoTotalIgnoresAColumnOfSigns) {
  write_book("quantity,Side", "XYZ,put,european,50,1,3,sell\n");
  EXPECT_FALSE(run_json(price, 0)["result"].contains("totals"));
  EXPECT_THAT(error_of(price + std::string("--totals totals.csv"), 2), HasSubstr("'Side'"));
}

TEST_F(DeskCommand, ImpliesVolatilitiesAndFailsTheRowThatHasNone) {
  folder.write("book.csv",
               "payoff,exercise,spot,strike,maturity,rate,market_price\n"
               "put,american,36,40,1,0.06,4.4866744\nput,american,36,40,1,0.06,3.9\n");
  const Json json = run_json("yoke price book.csv -o out.csv", 1);
  const Json& rows = json["result"]["contracts"];
  EXPECT_NEAR(rows[0]["implied_volatility"], 0.2, 1e-5);
  EXPECT_NEAR(rows[0]["price"], 4.4866744, 1e-4);
  EXPECT_TRUE(rows[1]["price"].is_null());
  EXPECT_THAT(json["error"]["message"], HasSubstr("line 3: market_price 3.9 is below 4,"));
  EXPECT_NEAR(run_json("yoke price out.csv", 1)["result"]["contracts"][0]["implied_volatility"],
              0.2, 1e-5);
}

TEST_F(DeskCommand, NamesWhatTheMarketLacks) {
  write_book("desk", "ABD,call,european,100,1,a\n");
  EXPECT_THAT(error_of(price, 2), HasSubstr("line 2: underlying 'ABD' is not in the market"));
  folder.write("market.json", R"({"rates": {"1": 0.01, "2": null}})");
  EXPECT_THAT(error_of(price, 2), HasSubstr("market.json: rates at '2' has no value"));
}

}  // namespace
}  // namespace yoke::test

#include <gmock/gmock.h>

#include "books.hpp"

namespace yoke::pricing {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

BookOptions options_with(const std::string& market) {
  BookOptions options;
  add_market(options, market, false);
  return options;
}

const std::string abc =
    R"({"valuation_date": "2027-01-01", "Rates": {"2": "4%", "2028-01-01": 0.01},
  "underlyings": {"ABC": {"spot": 100, "volatility": 0.3,
                          "dividends": {"2026-12-01": 9, "2027-03-15": "$2", "0.75": 1}},
                  "Bare": {}}})";

TEST(MarketFile, GivesEachRowItsUnderlyingUnlessTheRowHasItsOwn) {
  const Book book = book_of(
      "underlying,payoff,exercise,strike,expiry,volatility,spot\n"
      "abc,put,a,100,2028-01-01\nABC,put,a,100,2028-01-01,0.2,90\nXYZ,put,a,100,2028-01-01\n"
      "Bare,put,a,100,2028-01-01,0.2\n,put,a,100,2028-01-01\nABC,put,a,100,2031-01-01\n",
      options_with(abc));
  EXPECT_EQ(book.contracts[0].spot, 100);
  const Market& market = *book.contracts[0].market;
  EXPECT_THAT(market.rates, ElementsAre(FieldsAre(1, 0.01), FieldsAre(2, 0.04)));
  EXPECT_THAT(market.dividends, ElementsAre(FieldsAre(0.2, 2), FieldsAre(0.75, 1)));
  EXPECT_THAT(market.volatilities, ElementsAre(FieldsAre(100, 0.3)));
  EXPECT_EQ(book.contracts[1].spot, 90);
  EXPECT_THAT(book.contracts[1].market->volatilities, testing::IsEmpty());
  EXPECT_THAT(book.faults,
              ElementsAre("", "", "underlying 'XYZ' is not in the market",
                          "spot is missing, and the market gives none for 'Bare'",
                          HasSubstr("underlying is missing"), HasSubstr("rates end at 2 years")));
}

TEST(MarketFile, AFaultIsNamed) {
  const auto of_abc = [](const std::string& members) {
    return R"({"underlyings": {"ABC": {)" + members + "}}}";
  };
  const std::pair<std::string, const char*> cases[] = {
      {R"({"rates": {"1": null}})", "rates at '1' has no value"},
      {R"({"rates": {}})", "rates has no value"},
      {R"({"rates": 5})", "ambiguous"},
      {R"({"rates": [0.01]})", "is a list"},
      {R"({"rates": {"1": 0.01, "1.0": 0.02}})", "two values at 1 years"},
      {R"({"rates": {"2028-01-01": 0.01}})", "'2028-01-01' needs --valuation-date"},
      {R"({"rates": {"soon": 0.01}})", "'soon' is not a date"},
      {R"({"rates": 0.05, "borrow_rates": 0.04})", "below the 0.05 for lending"},
      {of_abc(R"("volatility": {"30": 0.4, "90": 0.35, "365": 0.3})"), "'365' is over 100 years"},
      {of_abc(R"("dividends": {"90": 2, "270": 2})"), "keys are years or dates"},
      {of_abc(R"("dividends": {"-30": 2, "60": 2})"), "'60' is too late for a first key"},
      {R"({"rates": {"0": 0.01, "30": 0.01, "7": 0.01}})", "'7' is too late for a first key"},
      {R"({"rates": {"1": 0.01, "2028": 0.02}})", "keys are years or dates"},
      {R"({"curves": 1})", "the member 'curves'"},
      {R"({"underlyings": {"a": {}, "A": {}}})", "given twice"},
      {of_abc(R"("volatility": {"1": 0.4, "2": 0.2})"),
       "underlying 'ABC': volatilities has 0.4 at 1"},
      {of_abc(R"("spot": 10, "dividends": {"1": 25})"), "no less than the spot"},
      {of_abc(R"("dividends": {"1": "2%"})"), "an amount of money"},
      {of_abc(R"("dividends": 0.02)"), "`yield`"},
      {of_abc(R"("spot": -1)"), "must be positive"}};
  for (const auto& [market, message] : cases) {
    EXPECT_THAT(([&, &text = market] { options_with(text); }),
                testing::ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

TEST(MarketFile, ALonePillarIsFlatOnlyNearItsTime) {
  const auto fault_with = [](const std::string& curve, const std::string& maturity) {
    return book_of("payoff,exercise,spot,strike,volatility,maturity\ncall,e,1,1,0.2," + maturity,
                   options_with(R"({"valuation_date": "2027-01-01", "rates": )" + curve + '}'))
        .faults.at(0);
  };
  const std::tuple<const char*, const char*, bool> cases[] = {
      {R"({"2027-02-01": 0.05})", "1", true},
      {R"({"2027-02-01": 0.05})", "10", false},
      {R"({"1": 0.05})", "5", true},
      {R"({"1": 0.05})", "5.1", false},
      {R"({"0": 0.05})", "2", false},
      {"0.05", "100", true},
      {R"({"2037-01-01": 0.05})", "30", true},
      {R"({"50041": 0.05})", "30", true},
      {R"({"5": 0.05, "10": 0.05, "100": 0.05})", "30", true}};
  for (const auto& [curve, maturity, is_valid] : cases) {
    const std::string fault = fault_with(curve, maturity);
    EXPECT_EQ(fault.empty(), is_valid) << curve << ' ' << maturity << ' ' << fault;
    EXPECT_EQ(fault.ends_with("write a bare number"), !is_valid) << fault;
  }
}

TEST(BookRow, ABlankSizeIsNotGuessed) {
  const Book book = book_of(
      "underlying,payoff,exercise,strike,maturity,quantity,multiplier\n"
      "ABC,put,e,100,1,,100\nABC,put,e,100,1,-2,\nABC,put,e,100,1\nABC,put,e,100,1,-2,100\n",
      options_with(abc));
  EXPECT_THAT(book.faults, ElementsAre("quantity is missing", "multiplier is missing",
                                       "quantity is missing", ""));
  EXPECT_EQ(book.details[3].size, 200);
}

TEST(BookRow, ExerciseDatesInDaysGiveNoMaturity) {
  const Book book = book_of(
      "payoff,exercise,spot,strike,volatility,rate,exercise_dates,maturity\n"
      "put,b,1,1,0.2,0.05,30 60 90,\nput,b,1,1,0.2,0.05,8 9 10,10\n");
  EXPECT_THAT(book.faults, ElementsAre(HasSubstr("years or dates, not days"), ""));
}

TEST(BookRow, ExerciseDatesAreListedAsPeopleListThem) {
  for (const std::string dates :
       {"2027-03-15;2028-01-01", "2028-01-01 | 2026-06-01 | 2027-03-15", "0.2 1",
        "15.03.2027, 01.01.2028", "3/15/2027 1/1/2028", "March 15, 2027; 1"}) {
    const Book book =
        book_of("underlying,payoff,exercise,strike,exercise_dates\nABC,put,b,100,\"" + dates + '"',
                options_with(abc));
    EXPECT_EQ(book.faults.at(0), "") << dates;
    EXPECT_EQ(book.contracts[0].maturity, 1) << dates;
    EXPECT_THAT(book.contracts[0].exercise_dates, ElementsAre(0.2, 1)) << dates;
  }
}

TEST(BookRow, ABarrierNeedsItsTypeInAnySpelling) {
  std::string text = "underlying,payoff,exercise,strike,maturity,barrier,barrier_type\n";
  for (const std::string rest :
       {"90,Down-and-Out", "90,DownOut", "90,down & out", "90,DO", "90,", ",up-in", "90,double"})
    text += "ABC,call,e,100,1," + rest + '\n';
  const Book book = book_of(text, options_with(abc));
  EXPECT_THAT(book.faults, ElementsAre("", "", "", "", HasSubstr("needs a barrier_type"),
                                       "barrier is missing", HasSubstr("is not one of")));
  for (int k = 0; k < 4; ++k)
    EXPECT_EQ(book.contracts[k].barrier_type, Contract::BarrierType::down_and_out);
}

}  // namespace
}  // namespace yoke::pricing

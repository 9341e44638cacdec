#include <gmock/gmock.h>

#include <algorithm>

#include "books.hpp"
#include "yoke/error.hpp"

namespace yoke::pricing {
namespace {

using namespace std::chrono;  // NOLINT(google-build-using-namespace)
using testing::HasSubstr;

const std::string book_header = "id,payoff,exercise,spot,strike,maturity,volatility,rate\n";

auto refuses(const char* cause) {
  return testing::ThrowsMessage<InputError>(HasSubstr(cause));
}

TEST(Cells, DatesAreReadUnlessTheyAreAmbiguous) {
  for (const char* text :
       {"2027-03-31", "2027/3/31", "20270331", "31.03.2027", "31/3/2027", "3/31/2027",
        "31-Mar-2027", "March 31, 2027", "2027-03-31 00:00:00", "2027-03-31T20:00:00.000+02:00",
        "3/31/2027 4:00 PM", "31.03.2027, 16:00", "46477", "46477.667"}) {
    EXPECT_EQ(parse_date(text), sys_days(2027y / March / 31)) << text;
  }
  EXPECT_EQ(parse_date("2027-03-04"), sys_days(2027y / March / 4));
  EXPECT_EQ(parse_date("June 4 2027"), sys_days(2027y / June / 4));
  EXPECT_THAT([] { parse_date("03/04/2027"); }, refuses("ambiguous"));
  EXPECT_EQ(parse_date("03/04/2027", DateOrder::day_first), sys_days(2027y / April / 3));
  EXPECT_THAT([] { parse_date("2027-03-31 99:00"); }, refuses("not a date"));
  EXPECT_THAT([] { parse_date("31/03/27"); }, refuses("four digits"));
  EXPECT_THAT([] { parse_date("2027-02-30"); }, refuses("calendar"));
}

TEST(Book, IsReadAsASpreadsheetSavesIt) {
  BookOptions options{.valuation_date = 2026y / January / 1};
  add_renamings(options, "Vol=volatility,Cp Flag=payoff");
  const Book book = book_of(
      "Positions, Z\u00fcrich desk\r\n;;;\r\nVol;CP "
      "Flag;Exercise;Note;SPOT;Strike;Expiry;Rate;Quantity;ID\r\n"
      "20%;P;American;\"a;\r\nb\";1.234;99,5;01.01.2027;0,05;-2;caf\u00e9\r\n;;;;\r\n",
      options);
  ASSERT_EQ(book.rows(), 1);
  const Contract& contract = book.contracts[0];
  EXPECT_EQ(book.faults[0], "");
  EXPECT_EQ(book.id(0), "caf\u00e9");
  EXPECT_EQ(book.records[0].line(), 4);
  EXPECT_EQ(contract.payoff, Contract::Payoff::put);
  EXPECT_THAT((std::array{contract.spot, contract.strike, contract.maturity, contract.volatility}),
              testing::ElementsAre(1234, 99.5, 1, 0.2));
  EXPECT_TRUE(contract.is_short);
  EXPECT_THAT(book.ignored_columns, testing::ElementsAre("Note"));
}

TEST(Book, ADecimalMarkThatNoNumberShowsIsNotGuessed) {
  const auto book_with = [](char delimiter, const std::string& spot) {
    std::string text = book_header + "a,c,e,S,1,1,10%,5%";
    std::ranges::replace(text, ',', delimiter);
    return book_of(text.replace(text.find('S'), 1, spot));
  };
  for (const char delimiter : {';', '\t', '|'}) {
    EXPECT_THAT(book_with(delimiter, "1,085").faults.at(0), HasSubstr("ambiguous"));
  }
  EXPECT_EQ(book_with(',', "1.085").contracts.at(0).spot, 1.085);
  EXPECT_THAT(written(book_with(';', "1"), {1.5}), HasSubstr(";1,5;"));
}

TEST(Book, AValuationDateMakesTheExpiryCount) {
  const std::string both = "expiry," + book_header + "2027-01-01,a,c,e,1,1,2,0.2,0";
  EXPECT_EQ(book_of(both).contracts.at(0).maturity, 2);
  EXPECT_EQ(book_of(both, {.valuation_date = 2026y / January / 1}).contracts.at(0).maturity, 1);
}

/// The days to each of these expiries from the start of 2027, or -1 for a row with a fault.
std::vector<double> days_to(std::initializer_list<const char*> expiries, DateOrder order = {}) {
  std::string text = "payoff,exercise,spot,strike,volatility,rate,expiry";
  for (const std::string expiry : expiries) text += "\np,e,1,1,0.2,0," + expiry;
  const Book book = book_of(text, {.valuation_date = 2027y / January / 1, .date_order = order});
  std::vector<double> left(book.rows());
  for (Index k = 0; k < book.rows(); ++k) {
    left[k] = book.faults[k].empty() ? std::round(365 * book.contracts[k].maturity) : -1;
  }
  return left;
}

TEST(Book, OtherDatesSettleTheOrderOfDayAndMonth) {
  using testing::ElementsAre;
  EXPECT_THAT(days_to({"2/5/2027", "1/19/2027"}), ElementsAre(35, 18));
  EXPECT_THAT(days_to({"2/5/2027", "19/1/2027 16:00"}), ElementsAre(121, 18));
  EXPECT_THAT(days_to({"2.5.2027", "1.19.2027"}), ElementsAre(35, 18));
  EXPECT_THAT(days_to({"2/5/2027", "2027-01-19"}), ElementsAre(-1, 18));
  EXPECT_THAT(days_to({"2/5/2027", "1/19/2027", "19/1/2027"}), ElementsAre(-1, 18, 18));
  EXPECT_THAT(days_to({"2/5/2027", "1/19/2027"}, DateOrder::day_first), ElementsAre(121, -1));
}

TEST(Book, UnitsInTheHeaderOrUnderItCount) {
  const std::string row = "\na,put,e,36,40,73,20,0.5\n";
  for (const std::string& top :
       {book_header + ",,,USD,USD,days,%,[%]",
        std::string(
            "id,payoff,exercise,Spot ($),strike,Maturity (days),volatility [%],Rate (%)")}) {
    const Book book = book_of(top + row);
    for (const Book& read : {book, book_of(written(book))}) {
      ASSERT_EQ(read.rows(), 1);
      const Contract& contract = read.contracts[0];
      EXPECT_THAT((std::array{contract.maturity, contract.volatility, contract.rate}),
                  testing::ElementsAre(0.2, 0.2, 0.005));
    }
  }
  EXPECT_THAT([&] { book_of(book_header + ",,,,,weeks,," + row); }, refuses("unit 'weeks'"));
  for (const char* units : {",,,,% of spot,years", ",,,GBp,GBP"}) {
    EXPECT_THAT([&] { book_of((book_header + units).append(row)); }, refuses("one currency"))
        << units;
  }
}

TEST(Book, TotalsAndNotesAreNoRowsButContractsNamedSoAre) {
  const Book book = book_of(book_header +
                            "Total,p,e,1,1,1,0.2,0\n#2,p,e,1,1,1,0.2,0\n# checked\n"
                            "ABC Total,,,2,2\n,Grand total:,,2,2,,,\n");
  ASSERT_EQ(book.rows(), 2);
  EXPECT_EQ(book.id(0), "Total");
  EXPECT_EQ(book.id(1), "#2");
}

TEST(Book, BlanksMayPartItsCells) {
  EXPECT_THAT(written(book_of("# payoff exercise spot strike maturity volatility rate\n"
                              "put  e  36 40 1 0.2 0.06\n")),
              HasSubstr("\nput,e,36,40,1,0.2,0.06,,,,,ok\n"));
}

TEST(Book, ItsOutputIsNoWiderThanItsNamesAndValues) {
  std::string text = book_header.substr(0, book_header.size() - 1) + std::string(20'000, ',');
  for (int k = 0; k < 1000; ++k) text += "\nx";
  EXPECT_LT(written(book_of(text)).size(), 50'000U);
  text = book_header.substr(0, book_header.size() - 1);
  for (int k = 0; k < max_book_columns; ++k) text += ",a";
  EXPECT_THAT([&] { book_of(text); }, refuses("a book may have 1000"));
}

TEST(Book, ABadRowGetsItsOwnFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"a,call,e,100,100,1,20,0.05", "volatility '20' is ambiguous"},
      {"a,swap,e,100,100,1,0.2,0.05", "payoff 'swap' is not one of"},
      {"a,call,e,100,100,1,$0.2,0.05", "volatility '$0.2' is an amount of money"},
      {"a,call,e,100,100,1,0.2,0.05\u20ac", "is an amount of money"},
      {"a,call,e,$100,$100,$1,0.2,0.05", "maturity '$1' cannot be an amount of money"},
      {"a,call,e,-1,100,1,0.2,0.05", "spot is -1"},
      {"a,call,e,100,100,1,0,2,0,05", "10 cells"},
      {"a,call,e,100,100,1,0.2", "rate is missing"},
      {"a,call,b,100,100,1,0.2,0.05", "dates_per_year is missing"}};
  for (const auto& [row, fault] : cases) {
    EXPECT_THAT(book_of(book_header + row).faults.at(0), HasSubstr(fault));
  }
  EXPECT_EQ(book_of(book_header + "a,c,e,100,100,1,20,5", {.percent = true}).contracts[0].rate,
            0.05);
}

/// A book with further columns, the first of which has a value.
Book book_with_columns(const std::string& names, const BookOptions& options = {}) {
  return book_of(
      book_header.substr(0, book_header.size() - 1) + ',' + names + "\na,c,e,1,1,1,0.2,0,0.1",
      options);
}

TEST(Book, AColumnThatSuggestsATermMustBeReadOrIgnored) {
  for (const std::string name :
       {"dividend_yield", "Div", "DivYld(%)", "q", "Ex-Date", "barrier level", "KOLevel",
        "knock-in", "Rebate paid", "cap", "Repo", "borrow cost", "Strike 2", "Implied Vol",
        "averaging", "payout", "Qty,borrow_rate", "Buy/Sell,borrow_rate", "weight_2,strike2"}) {
    const std::string first = name.substr(0, name.find(','));
    EXPECT_THAT([&] { book_with_columns(name); }, refuses(("'" + first + "'").c_str())) << name;
    BookOptions options;
    add_ignored(options, first);
    EXPECT_EQ(book_with_columns(name, options).faults.at(0), "") << name;
  }
}

TEST(Book, OtherColumnsPassThrough) {
  for (const char* name :
       {"Ticker", "desk", "division", "Volume", "open_interest", "market_cap", "FX rate",
        "avg_price", "trade_date", "strategy", "Qty", "weight", "input_price", "note,barrier"}) {
    EXPECT_EQ(book_with_columns(name).faults.at(0), "") << name;
  }
}

TEST(Book, AnIgnoredColumnIsNotRead) {
  EXPECT_EQ(book_with_columns("dividend").contracts.at(0).dividend, 0.1);
  EXPECT_EQ(book_with_columns("dividend", {.ignored = {"dividend"}}).contracts.at(0).dividend, 0);
  EXPECT_THAT([] { book_with_columns("desk", {.ignored = {"barrier"}}); },
              refuses("--ignore names"));
  EXPECT_THAT([] { book_with_columns("q", {.renamed = {{"q", "dividend"}}, .ignored = {"q"}}); },
              refuses("both"));
}

TEST(Book, WhatIsNoBookIsRefusedWhole) {
  EXPECT_THAT([] { book_of(""); }, refuses("no line names the columns"));
  EXPECT_THAT([] { book_of("spot,strike\n"); }, refuses("no column gives the payoff"));
  EXPECT_THAT([] { book_of("Spot," + book_header); }, refuses("two columns"));
  EXPECT_THAT([] { book_of(book_header + "\"a,call"); }, refuses("line 2"));
  EXPECT_THAT([] { book_of(book_header + "\"a,c,e,1,1,1,0.2,0\n\"b,p,e,1,1,1,0.2,0"); },
              refuses("line 2: a quotation mark"));
  EXPECT_THAT([] { book_of(std::string("PK\3\4\0", 5)); }, refuses("not text"));
}

TEST(Book, TheOutputKeepsEveryCellAsText) {
  const Book book =
      book_of("Price," + book_header + "-2.5,=1+1,c,e,1,1,1,0.2,0\n-1+2,\"x\"\"y\",c");
  EXPECT_EQ(written(book, {1.5, 0.5, Quote::empty, 1.01e-3}),
            "input_Price,id,payoff,exercise,spot,strike,maturity,volatility,rate,price,delta,gamma,"
            "error,status\n"
            "-2.5,'=1+1,c,e,1,1,1,0.2,0,1.5,0.5,,0.0011,ok\n"
            "'-1+2,\"x\"\"y\",c,,,,,,,,,,,error: exercise is missing\n");
}

TEST(Book, TheOutputKeepsCellsBeyondTheHeader) {
  EXPECT_THAT(written(book_of(book_header + "a,c,e,1,1,1,0,2,0,05")),
              HasSubstr("a,c,e,1,1,1,0,\"2,0,05\",,,,,"));
}

}  // namespace
}  // namespace yoke::pricing

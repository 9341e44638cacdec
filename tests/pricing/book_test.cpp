#include "bsde/files/book.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "bsde/files/cells.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

using namespace std::chrono;  // NOLINT(google-build-using-namespace)
using testing::HasSubstr;

const std::string header = "id,payoff,exercise,spot,strike,maturity,volatility,rate\n";

auto refuses(const char* cause) {
  return testing::ThrowsMessage<InputError>(HasSubstr(cause));
}

TEST(Cells, NumbersAreReadAsPeopleWriteThem) {
  for (const char* text : {"1234.5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "$1,234.50",
                           "1234,5 \u20ac", "1.2345E+03", "+1234.5"}) {
    EXPECT_EQ(parse_amount(text, 0).value, 1234.5) << text;
  }
  for (const char* text : {"-3", "(3)", "\u22123", "-$3"})
    EXPECT_EQ(parse_amount(text, 0).value, -3);
  EXPECT_EQ(parse_amount("1,234", '.').value, 1234);
  EXPECT_EQ(parse_amount("1,234", ',').value, 1.234);
  EXPECT_EQ(parse_amount("1.234.567", 0).value, 1234567);
  EXPECT_THAT([] { parse_amount("1.234", 0); }, refuses("ambiguous"));
  for (const char* text :
       {"", "nan", "1e999", "--1", "1.2.3", "12,34.5", "1 2", "3d2", "1,234,5"}) {
    EXPECT_THAT([&] { parse_amount(text, '.'); }, refuses("not a number")) << text;
  }
}

TEST(Cells, DatesAreReadUnlessTheyAreAmbiguous) {
  for (const char* text : {"2027-03-31", "2027/3/31", "20270331", "31.03.2027", "31/3/2027",
                           "3/31/2027", "31-Mar-2027", "March 31, 2027", "2027-03-31 00:00:00"}) {
    EXPECT_EQ(parse_date(text), sys_days(2027y / March / 31)) << text;
  }
  EXPECT_EQ(parse_date("2027-03-04"), sys_days(2027y / March / 4));
  EXPECT_EQ(parse_date("June 4 2027"), sys_days(2027y / June / 4));
  EXPECT_THAT([] { parse_date("03/04/2027"); }, refuses("ambiguous"));
  EXPECT_THAT([] { parse_date("31/03/27"); }, refuses("four digits"));
  EXPECT_THAT([] { parse_date("2027-02-30"); }, refuses("calendar"));
}

TEST(Book, IsReadAsASpreadsheetSavesIt) {
  BookOptions options{.valuation_date = 2026y / January / 1};
  add_renamings(options, "Vol=volatility,Cp Flag=payoff");
  const Book book = parse_book(
      "Positions, Z\xfcrich desk\r\n;;;\r\nVol;CP "
      "Flag;Exercise;Note;SPOT;Strike;Expiry;Rate;Quantity;ID\r\n"
      "20%;P;American;\"a;\r\nb\";1.234;99,5;01.01.2027;0,05;-2;caf\xe9\r\n;;;;\r\n",
      options);
  ASSERT_EQ(book.rows.size(), 1U);
  const Contract& contract = book.rows[0].contract;
  EXPECT_EQ(book.rows[0].fault, "");
  EXPECT_EQ(book.rows[0].id, "caf\u00e9");
  EXPECT_EQ(book.rows[0].record.line, 4);
  EXPECT_EQ(contract.payoff, Contract::Payoff::put);
  EXPECT_THAT((std::array{contract.spot, contract.strike, contract.maturity, contract.volatility}),
              testing::ElementsAre(1234, 99.5, 1, 0.2));
  EXPECT_TRUE(contract.is_short);
  EXPECT_THAT(book.ignored_columns, testing::ElementsAre("Note"));
}

TEST(Book, ADecimalMarkThatNoNumberShowsIsNotGuessed) {
  const auto book_with = [](char delimiter, const std::string& spot) {
    std::string text = header + "a,c,e,S,1,1,10%,5%";
    std::ranges::replace(text, ',', delimiter);
    return parse_book(text.replace(text.find('S'), 1, spot), {});
  };
  for (const char delimiter : {';', '\t', '|'}) {
    EXPECT_THAT(book_with(delimiter, "1,085").rows.at(0).fault, HasSubstr("ambiguous"));
  }
  EXPECT_EQ(book_with(',', "1.085").rows.at(0).contract.spot, 1.085);
  EXPECT_THAT(priced_book(book_with(';', "1"), std::array{Quote{1.5}}, {}), HasSubstr(";1,5;"));
}

TEST(Book, AValuationDateMakesTheExpiryCount) {
  const std::string both = "expiry," + header + "2027-01-01,a,c,e,1,1,2,0.2,0";
  EXPECT_EQ(parse_book(both, {}).rows.at(0).contract.maturity, 2);
  EXPECT_EQ(parse_book(both, {.valuation_date = 2026y / January / 1}).rows.at(0).contract.maturity,
            1);
}

TEST(Book, WhatIsNotUtf8IsWindows1252) {
  EXPECT_EQ(as_utf8("\u00e9\u20ac\U0001f4c8"), "\u00e9\u20ac\U0001f4c8");
  EXPECT_EQ(as_utf8("\x80 \x96 \x9f \xa0\xff"), "\u20ac \u2013 \u0178 \u00a0\u00ff");
  EXPECT_EQ(as_utf8("caf\xe9"), "caf\u00e9");
  EXPECT_EQ(as_utf8("\xc4\xd6"), "\u00c4\u00d6");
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
    EXPECT_THAT(parse_book(header + row, {}).rows.at(0).fault, HasSubstr(fault));
  }
  EXPECT_EQ(parse_book(header + "a,c,e,100,100,1,20,5", {.percent = true}).rows[0].contract.rate,
            0.05);
}

/// A book with further columns, the first of which has a value.
Book book_with_columns(const std::string& names, const BookOptions& options = {}) {
  return parse_book(header.substr(0, header.size() - 1) + ',' + names + "\na,c,e,1,1,1,0.2,0,0.1",
                    options);
}

TEST(Book, AColumnThatSuggestsATermMustBeReadOrIgnored) {
  for (const std::string name :
       {"dividend_yield", "Div", "DivYld(%)", "q", "Ex-Date", "barrier", "KOLevel", "knock-in",
        "Rebate", "cap", "Repo", "borrow cost", "Strike 2", "Implied Vol", "averaging", "payout",
        "Qty,borrow_rate", "Buy/Sell,borrow_rate", "weight_2,strike2"}) {
    const std::string first = name.substr(0, name.find(','));
    EXPECT_THAT([&] { book_with_columns(name); }, refuses(("'" + first + "'").c_str())) << name;
    BookOptions options;
    add_ignored(options, first);
    EXPECT_EQ(book_with_columns(name, options).rows.at(0).fault, "") << name;
  }
}

TEST(Book, OtherColumnsPassThrough) {
  for (const char* name :
       {"Ticker", "desk", "division", "Volume", "open_interest", "market_cap", "FX rate",
        "avg_price", "trade_date", "strategy", "Qty", "weight", "input_price", "note,barrier"}) {
    EXPECT_EQ(book_with_columns(name).rows.at(0).fault, "") << name;
  }
}

TEST(Book, AnIgnoredColumnIsNotRead) {
  EXPECT_EQ(book_with_columns("dividend").rows.at(0).contract.dividend, 0.1);
  EXPECT_EQ(book_with_columns("dividend", {.ignored = {"dividend"}}).rows.at(0).contract.dividend,
            0);
  EXPECT_THAT([] { book_with_columns("desk", {.ignored = {"barrier"}}); },
              refuses("--ignore names"));
  EXPECT_THAT([] { book_with_columns("q", {.renamed = {{"q", "dividend"}}, .ignored = {"q"}}); },
              refuses("both"));
}

TEST(Book, WhatIsNoBookIsRefusedWhole) {
  EXPECT_THAT([] { parse_book("", {}); }, refuses("no line names the columns"));
  EXPECT_THAT([] { parse_book("spot,strike\n", {}); }, refuses("no column gives the payoff"));
  EXPECT_THAT([] { parse_book("Spot," + header, {}); }, refuses("two columns"));
  EXPECT_THAT([] { parse_book(header + "\"a,call", {}); }, refuses("line 2"));
  EXPECT_THAT([] { parse_book(header + "\"a,c,e,1,1,1,0.2,0\n\"b,p,e,1,1,1,0.2,0", {}); },
              refuses("line 2: a quotation mark"));
  EXPECT_THAT([] { parse_book(std::string_view("PK\3\4\0", 5), {}); }, refuses("save it as CSV"));
}

TEST(Book, TheOutputKeepsEveryCellAsText) {
  const Book book =
      parse_book("Price," + header + "-2.5,=1+1,c,e,1,1,1,0.2,0\n-1+2,\"x\"\"y\",c", {});
  EXPECT_EQ(priced_book(book, std::array{Quote{1.5, 0.5, Quote::empty, 1.01e-3}}, {}),
            "input_Price,id,payoff,exercise,spot,strike,maturity,volatility,rate,price,delta,gamma,"
            "error,status\n"
            "-2.5,'=1+1,c,e,1,1,1,0.2,0,1.5,0.5,,0.0011,ok\n"
            "'-1+2,\"x\"\"y\",c,,,,,,,,,,,error: exercise is missing\n");
}

TEST(Book, TheOutputKeepsCellsBeyondTheHeader) {
  EXPECT_THAT(priced_book(parse_book(header + "a,c,e,1,1,1,0,2,0,05", {}), {}, {}),
              HasSubstr("a,c,e,1,1,1,0,\"2,0,05\",,,,,"));
}

}  // namespace
}  // namespace yoke::bsde

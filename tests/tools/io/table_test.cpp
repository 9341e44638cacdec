#include <gmock/gmock.h>

#include "io/amount.hpp"
#include "io/control_codes.hpp"
#include "io/formats/number_table.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<double>;

DenseMatrix dense_table(std::string_view text, const ColumnOptions& columns = {}) {
  const ReadOptions reading;
  MemoryInput bytes(text);
  return read_dense_table(bytes, columns, Job("table", "read", reading));
}

/// By columns.
Numbers numbers_in(std::string_view text, const ColumnOptions& columns = {}) {
  return dense_table(text, columns).values;
}

std::string table_refusal(std::string_view text, const ColumnOptions& columns = {}) {
  try {
    return testing::PrintToString(numbers_in(text, columns));
  } catch (const InputError& error) {
    return error.what();
  }
}

const ColumnOptions second_column{.columns = {"1"}};

double amount_of(std::string_view cell, char mark) {
  return parse_amount(cell, mark).value_or(Amount{-999}).value;
}

TEST(Amounts, AreReadAsPeopleWriteThem) {
  for (const char* text : {"1234.5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "$1,234.50",
                           "1234,5 \u20ac", "1.2345E+03", "+1234.5", "1.2345D+03", "1,2345e3"}) {
    EXPECT_EQ(amount_of(text, 0), 1234.5) << text;
  }
  for (const char* text : {"-3", "(3)", "\u22123", "-$3", "$-3", "($3)"}) {
    EXPECT_EQ(amount_of(text, 0), -3) << text;
  }
  EXPECT_EQ(amount_of("0.3125-104", '.'), 0.3125e-104);
  EXPECT_EQ(amount_of("1,234", '.'), 1234);
  EXPECT_EQ(amount_of("1,234", ','), 1.234);
  EXPECT_EQ(amount_of("1.234.567", 0), 1234567);
  EXPECT_TRUE(parse_amount("1.234", 0).value_or(Amount()).is_ambiguous);
  for (const char* text :
       {"", "nan", "inf", "1e999", "--1", "1.2.3", "12,34.5", "1 2", "3d2", "1,234,5", "1-100"}) {
    EXPECT_FALSE(parse_amount(text, '.')) << text;
  }
}

TEST(Records, FollowRfc4180) {
  const Records records("a, \"b,\"\"c\"\"\r\nd\" ,\r\n\r\n,,\r\"\"\n#x,y", ',');
  ASSERT_EQ(records.size(), 3);
  EXPECT_EQ(records[0][1], "b,\"c\"\r\nd");
  EXPECT_EQ(records[0].size(), 3);
  EXPECT_EQ(records[0].filled_size(), 2);
  EXPECT_EQ(records[1].line(), 5);
  EXPECT_TRUE(records[2].is_comment());
  EXPECT_EQ(Records("a\n\"b,c\n", ',').fault(), "line 2: a quotation mark is never closed");
}

TEST(Records, WhatIsWrittenStaysText) {
  const auto written = [](std::string_view cell) {
    std::string text;
    append_cell(text, cell, ';');
    return text;
  };
  for (const std::string formula : {"=1", "@a", "-E2", "+E2+E3", "-1+2", "-1E2+E3", "-1.5-100"}) {
    EXPECT_EQ(written(formula), '\'' + formula);
  }
  for (const char* plain : {"-2.5", "+1,5", "-1e-05", "-5%", "-", "caf\u00e9"}) {
    EXPECT_EQ(written(plain), plain);
  }
  EXPECT_EQ(written("a\x1b[31m;"), "\"a\\u001b[31m;\"");
}

TEST(ControlCodes, AreSpelledOutAndLettersStay) {
  EXPECT_EQ(without_control_codes("\x1b]0;\a \rx \x7f \xc2\x9b \x9b"),
            "\\u001b]0;\\u0007 \\u000dx \\u007f \\u009b \\u009b");
  const std::string letters = "\u00df\u011b\u20ac\U0001f4c8\t\r\n\xe9";
  EXPECT_EQ(without_control_codes(letters), letters);
}

TEST(NumberTable, EveryDialectGivesTheSameNumbers) {
  for (const char* text :
       {"1.5,10\n-2,20\n", "1.5, 10\r\n\r\n-2, 20", "1.5,\t10\n-2,\t20\n", "1,5;10\n-2;20\n;\n",
        "1,5\t10\r-2\t20\r", "  1,5   10\n -2\t 20 \n", "1.5|10\n-2|20", "\"1,5\",10\n-2,20\n",
        "# a b\n1.500000000000000000e+00 1.0e+01\n# more\n-2.0e+00 2.0e+01\n",
        "Run 3, 4 January\n\na;b\nV;A\n1,5;10\na;b\n-2;20\nTotal;30\n", "sep=;\n1.5;10\n-2;20",
        ",a,b\n0,1.5,10\n1,-2.0,20\n", ",0,1\n0,1.5,10\n1,-2.0,20\n",
        "\"\",\"a\",\"b\"\n\"1\",1.5,10\n\"2\",-2,20\n", "x,1.5,10\ny,-2,20\n",
        "a,b\n-,-\n1.5,10\n-2,20", "0.15D+01 0.1+002\n-0.2D+01 0.2+002\n", "\ufeff1.5,10\n-2,20\n",
        "t,a (\xb5V),b\n-,V,-\n2027-01-04 10:00,1.5,10\n2027-01-04 10:01,-2,20\n"}) {
    EXPECT_THAT(table_refusal(text), "{ 1.5, -2, 10, 20 }") << text;
  }
}

TEST(NumberTable, InstrumentsExportsGiveTheirSamples) {
  const std::pair<const char*, const char*> exports[] = {
      {"Model,ABC1\nSample Interval,0.001\nRecord Length,2\n0.0e+00,0.5\n1.0e-03,1.25\n", "1"},
      {"X,CH1,Start,Increment,\r\nSequence,Volt,-3e-03,1e-03\r\n0,5e-01,\r\n1,1.25,\r\n", "ch1"},
      {"x-axis,1\nsecond,Volt\n-1.0E-03,+500.0E-03\n+0.0E+00,+1.25E+00\n", "Volt"},
      {"Record Length,2.0e+00,,-0.001,0.5,\n,,,0.000,1.25,\n", "4"},
      {"Segments,1,Size,2\nSegment,Time\n#1,04-Jan-2027 10:00\nTime,Ampl\n0,0.5\n1,1.25\n", "Ampl"},
      {"Rate\t1000\nLabel\t\n***End***\nX\tU [V]\tComment\n0\t0,5\tgo\n0,001\t1,25\n", "U"},
      {"\"TOA5\",\"7\"\n\"STAMP\",\"N\",\"T\"\n\"TS\",\"RN\",\"C\"\n\"\",\"\",\"Avg\"\n"
       "\"2027-01-04 10:00:00\",0,0.5\n\"2027-01-04 10:01:00\",1,1.25\n",
       "T"},
      {"Interval,60\n10:00,0.5\n10:01,1.25\n", "1"}};
  for (const auto& [text, column] : exports) {
    EXPECT_EQ(table_refusal(text, {.columns = {column}}), "{ 0.5, 1.25 }") << text;
  }
}

TEST(NumberTable, ColumnsAreChosenByNameOrNumber) {
  const char* const text = "# t load wind\n0 1 2\n1 3 4\n";
  const DenseMatrix chosen = dense_table(text, {.columns = {"Wind", "1"}});
  EXPECT_EQ(chosen, (DenseMatrix{2, 2, false, {2, 4, 1, 3}}));
  EXPECT_THAT(table_refusal(text, {.columns = {"snow"}}), HasSubstr("no column is named 'snow'"));
  EXPECT_THAT(table_refusal("a,a\n1,2\n", {.columns = {"a"}}), HasSubstr("2 columns are named"));
}

TEST(NumberTable, ComplexNumbersAreCellsOrPairs) {
  const DenseMatrix expected{2, 1, true, {1, -2e-3, 0, 4}};
  EXPECT_EQ(dense_table(" (1.0e+00-2.0e-03j)\n (0.0e+00+4.0e+00j)\n"), expected);
  EXPECT_EQ(dense_table("1 - 0.002i,\n4i,\n", {{.delimiter = ','}}), expected);
  EXPECT_EQ(dense_table("Hz,Re,Im\n50,1,-0.002\n60,0,4\n"), expected);
  EXPECT_EQ(dense_table("9,1,-0.002\n9,0,4\n", {.columns = {"1"}, .are_pairs = true}), expected);
}

TEST(NumberTable, ACommaInOneColumnNeedsEvidence) {
  EXPECT_THAT(numbers_in("volts\n1,5\n2\n"), ElementsAre(1.5, 2));
  EXPECT_THAT(numbers_in("1,5\n2,05\n"), ElementsAre(1.5, 2.05));
  EXPECT_THAT(numbers_in("a,b\n1,5\n2,6\n"), ElementsAre(1, 2, 5, 6));
  EXPECT_THAT(numbers_in("1,5\n2,-6\n"), ElementsAre(1, 2, 5, -6));
  EXPECT_THAT(table_refusal("1,5\n2,6\n"), HasSubstr("line 1: '1,5' may be one number or two"));
  EXPECT_THAT(numbers_in("1,5\n2,6\n", {{.decimal_mark = ','}}), ElementsAre(1.5, 2.6));
  EXPECT_THAT(numbers_in("1,5\n2,6\n", {{.delimiter = ','}}), ElementsAre(1, 2, 5, 6));
  EXPECT_THAT(table_refusal("t,v\n0,5,1,5\n"), HasSubstr("4 columns under 2 headings"));
}

TEST(NumberTable, AMarkBeforeThreeDigitsNeedsEvidence) {
  EXPECT_THAT(numbers_in("1.234\t5\n"), ElementsAre(1.234, 5));
  EXPECT_THAT(numbers_in("1.234;0,5\n"), ElementsAre(1234, 0.5));
  for (const char* text : {"1,234\t5\n", "1.234;5\n"}) {
    EXPECT_THAT(table_refusal(text), HasSubstr("--decimal")) << text;
    EXPECT_EQ(numbers_in(text, {{.decimal_mark = text[1]}}).front(), 1.234) << text;
  }
}

TEST(NumberTable, ALineThatMayDescribeTheRowsIsRefusedUntilTheUserSays) {
  for (const char* text : {"0,1\n0.5,1.5\n2.5,3.5\n", "2,1000\n0.5,1.5\n2.5,3.5\n",
                           ",2027\n0,1.5\n1,3.5\n", "Rate,1000\nMon 10:00,1.5\nMon 11:00,3.5\n",
                           "name,0\na,1.5\nb,3.5\n", "1000\n0.5,1.5\n2.5,3.5\n"}) {
    EXPECT_THAT(table_refusal(text, second_column), HasSubstr("--skip-rows 1")) << text;
    EXPECT_THAT(numbers_in(text, {{.skip_rows = 1}, {"1"}}), ElementsAre(1.5, 3.5)) << text;
  }
  EXPECT_THAT(table_refusal("0\n0.5\n-2.0\n"), HasSubstr("--skip-rows 0 to read it"));
  EXPECT_THAT(numbers_in("0\n0.5\n-2.0\n", {{.skip_rows = 0}}), ElementsAre(0, 0.5, -2));
  EXPECT_THAT(numbers_in("0\n0.5\n-2.25\n"), ElementsAre(0, 0.5, -2.25));
}

TEST(NumberTable, NoSampleIsDroppedOrMadeOfANote) {
  const std::pair<const char*, const char*> cases[] = {
      {"t,v\n0,\n1,0.5\n", "line 2, column 1 is empty"},
      {"name,v\na,\nb,0.5\n", "line 2, column 1 is empty"},
      {"t,v\n0,OVER\n1,0.5\n", "line 2, column 1: 'OVER' is not a number"},
      {"t,v\nstart,0.5\n1,1.5\n", "line 2: this may be metadata"},
      {"about 0,0.5\n1,1.5\n", "line 1: this may be metadata"},
      {"t,v\n0,0.5\n1,#N/A\n", "'#N/A' is not a number"},
      {"t,v\n0,nan\n", "'nan' is not a finite number"},
      {"t,v\n0,0.5\n1,1.5\nMean,1\n", "line 4: 'Mean' starts a note"},
      {"t,v\n0,0.5\n1,1,5\n", "line 3: found 3 columns, but line 2 has 2"},
      {"0 0.5 7\n1.5 7\n2 2.5 7\n", "line 2: found 2 columns"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(table_refusal(text, second_column), HasSubstr(cause)) << text;
  }
}

TEST(NumberTable, AMatrixIsWrittenByRows) {
  const ReadOptions writing;
  const Job writer("x.csv", "write", writing);
  EXPECT_EQ(write_dense_table({2, 2, false, {1, 0.1, -3, 1e-300}}, ',', writer),
            "1,-3\n0.1,1e-300\n");
  EXPECT_EQ(write_dense_table({2, 1, true, {1, 2, 3, 4}}, ',', writer), "real,imag\n1,2\n3,4\n");
}

TEST(NumberTable, AWideRowAboveManyShortOnesTakesNoMoreMemoryThanItsText) {
  std::string text;
  for (int k = 0; k < 100'000; ++k) text += "1.5,";
  for (int k = 0; k < 100'000; ++k) text += "\n1.5";
  EXPECT_THAT(table_refusal(text), HasSubstr("line 2: found 1 columns"));
}

}  // namespace
}  // namespace yoke::io

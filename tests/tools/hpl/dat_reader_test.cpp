#include <fmt/format.h>
#include <gmock/gmock.h>

#include "hpl/dat.hpp"
#include "support/files.hpp"
#include "tools/hpl/dat_text.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

using test::sample_dat;
using test::Text;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

Dat parse(const Text& text) {
  return parse_dat(text.str(), "HPL.dat");
}

/// The message with which `text` is rejected, or nothing if it is accepted.
std::string error_of(const Text& text) {
  try {
    parse(text);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

testing::Matcher<const std::string&> says(int line, const std::string& text) {
  return AllOf(StartsWith(fmt::format("HPL.dat, line {}: ", line)), HasSubstr(text));
}

TEST(ParseDat, ReadsEveryField) {
  const Dat expected = {.output_file = "runs.txt",
                        .output = Output::standard_error,
                        .sizes = {100, 200, 300},
                        .block_sizes = {32, 64},
                        .mapping = ProcessMapping::column_major,
                        .grids = {{1, 4}, {2, 3}},
                        .threshold = 8.5,
                        .leaf_variants = {PanelVariant::left, PanelVariant::crout},
                        .leaf_widths = {8, 32},
                        .panel_splits = {3, 10},
                        .recursive_variants = {PanelVariant::right, PanelVariant::left},
                        .broadcasts = {Broadcast::spread_roll, Broadcast::spread_roll_modified},
                        .lookahead_depths = {0, 2},
                        .swap = Swap::binary_exchange,
                        .swap_threshold = 96,
                        .l1_storage = Storage::not_transposed,
                        .u_storage = Storage::not_transposed,
                        .equilibration = false,
                        .alignment = 16};
  EXPECT_EQ(parse(sample_dat()), expected);
}

TEST(ParseDat, ReadsOtherSpellingsOfAListWithoutComplaint) {
  for (const std::string_view line :
       {"100   200   300", "\t 100\t200 300", "100 200 300Ns", "100 200 300 400 500 Ns",
        "+100 200 300#big", "100, 200, 300", "100\xc2\xa0 200 300\xc2\xa0Ns"}) {
    EXPECT_EQ(parse(sample_dat().set(6, line)), parse(sample_dat())) << line;
  }
}

TEST(ParseDat, AcceptsLinesOfAnyLength) {
  const std::string gap(100'000, ' ');
  EXPECT_EQ(parse(sample_dat().set(1, gap + "title").set(8, "32" + gap + "64")),
            parse(sample_dat()));
}

TEST(ParseDat, IgnoresHpcChallengesExtraLines) {
  EXPECT_EQ(parse(sample_dat().insert(32, "##### more #####").insert(33, "0 extra sizes")),
            parse(sample_dat()));
}

TEST(ParseDat, ReadsTheOutputDevice) {
  EXPECT_EQ(parse(sample_dat().set(4, "6")).output, Output::standard_output);
  for (const std::string_view device : {"0", "8", "-1", "file"}) {
    const Dat dat = parse(sample_dat().set(4, device));
    EXPECT_EQ(dat.output, Output::file);
    EXPECT_THAT(dat.warnings, IsEmpty());
  }
  EXPECT_THAT(parse(sample_dat().set(4, "stdout")).warnings, ElementsAre(says(4, "to the file")));
}

TEST(ParseDat, NeedsAFileNameOnlyToWriteToAFile) {
  EXPECT_EQ(parse(sample_dat().set(3, "")).output, Output::standard_error);
  EXPECT_THAT(error_of(sample_dat().set(3, "").set(4, "8")), says(4, "name of the output file"));
}

TEST(ParseDat, ReadsTheThresholdAsARealNumber) {
  for (const auto& [word, value] :
       {std::pair{"16", 16.0}, {"+.5", 0.5}, {"-16.0", -16.0}, {"1e-30", 1e-30}, {"2.", 2.0}}) {
    const Dat dat = parse(sample_dat().set(13, word));
    EXPECT_EQ(dat.threshold, value);
    EXPECT_THAT(dat.warnings, IsEmpty());
  }
}

TEST(ParseDat, WarnsOfANumberThatIsCutShort) {
  for (const auto& [word, value] : {std::pair{"1e3", 1},
                                    {"100,200", 100},
                                    {"10,000", 10},
                                    {"1.5", 1},
                                    {"20k", 20},
                                    {"0x40", 0}}) {
    const Dat dat = parse(sample_dat().set(5, "1").set(6, word));
    EXPECT_THAT(dat.sizes, ElementsAre(value));
    EXPECT_THAT(dat.warnings, ElementsAre(says(6, fmt::format("'{}' is read as {}", word, value))));
  }
  EXPECT_THAT(parse(sample_dat().set(13, "16,5")).warnings, ElementsAre(says(13, "read as 16")));
}

TEST(ParseDat, WarnsOfDigitsGroupedByBlanks) {
  EXPECT_THAT(parse(sample_dat().set(5, "1").set(6, "10 000 Ns")).warnings,
              ElementsAre(says(6, "two numbers")));
}

TEST(ParseDat, WarnsWhereItTakesNetlibsDefault) {
  struct Case {
    int line;
    std::string_view written, meant;
  };
  for (const Case& c : {Case{9, "2", "0"},
                        {15, "3 -1", "2 2"},
                        {21, "3 0", "2 0"},
                        {23, "6 5", "1 5"},
                        {26, "3", "1"},
                        {27, "-1", "0"},
                        {28, "2", "0"},
                        {29, "2", "0"},
                        {30, "2", "1"},
                        {31, "0", "4"}}) {
    Dat dat = parse(sample_dat().set(c.line, c.written));
    EXPECT_THAT(dat.warnings, testing::Contains(says(c.line, "out of range")));
    dat.warnings.clear();
    EXPECT_EQ(dat, parse(sample_dat().set(c.line, c.meant))) << "line " << c.line;
  }
}

TEST(ParseDat, RejectsABadValueWithItsLineAndCause) {
  struct Case {
    int line;
    std::string text, cause;
  };
  const std::vector<Case> cases = {
      {4, "", "blank"},
      {5, "0", "from 1 to 20"},
      {5, "21", "from 1 to 20"},
      {6, "", "blank"},
      {6, "Ns", "'Ns' is not a number"},
      {6, "100 200 Ns", "line 5 calls for 3 values"},
      {6, "100,200,300", "ends after 1, at '100,200,300'"},
      {6, "1 2 -3", "0 or more"},
      {6, "1 2 2147483648", "32 bits"},
      {6, "+-1 2 3", "not a number"},
      {8, "32 0", "1 or more"},
      {11, "0 1", "1 or more"},
      {12, "4", "line 10 calls for 2 values"},
      {13, "nan", "not a number"},
      {13, "1e999", "64 bits"},
      {17, "0 1", "1 or more"},
      {19, "1 2", "2 or more"},
      {25, "0 -1", "0 or more"},
      {30, "yes", "'yes' is not a number"},
      {31, "\x1b[2J", R"('\x1b[2J')"},
  };
  for (const Case& c : cases) {
    EXPECT_THAT(error_of(sample_dat().set(c.line, c.text)),
                AllOf(says(c.line, c.cause), HasSubstr("; expected ")));
  }
}

TEST(ParseDat, SaysWhatAShortFileLacks) {
  for (int count = 1; count < 31; ++count) {
    EXPECT_THAT(error_of(sample_dat().keep_first(count)), says(count + 1, "the file ends"));
  }
  EXPECT_THAT(error_of(sample_dat().keep_first(13)), AllOf(HasSubstr("PFACTs"), HasSubstr("CHPL")));
  EXPECT_THAT(error_of(sample_dat().keep_first(27)), AllOf(HasSubstr("L1"), HasSubstr("HPL-GPU")));
}

TEST(ParseDat, RejectsAnEmptyOrBinaryFile) {
  EXPECT_THAT(error_of(Text("")), says(1, "empty"));
  EXPECT_THAT(error_of(Text(" \n\r\n")), says(1, "empty"));
  EXPECT_THAT(error_of(sample_dat().set(2, std::string(4, '\0'))), says(2, "not text"));
}

TEST(ParseDat, AcceptsABlankTitle) {
  EXPECT_EQ(parse(sample_dat().set(1, "").set(2, "")), parse(sample_dat()));
  EXPECT_EQ(parse(sample_dat().set(1, "").set(2, "").insert(20, "")), parse(sample_dat()));
}

TEST(ParseDat, SkipsABlankLineAnywhere) {
  for (int line = 1; line <= 32; ++line) {
    Dat expected = parse(sample_dat());
    expected.grids_line = line <= 11 ? 12 : 11;
    EXPECT_EQ(parse(sample_dat().insert(line, " ")), expected) << "line " << line;
  }
}

TEST(ParseDat, CountsSkippedBlankLinesInItsMessages) {
  EXPECT_THAT(error_of(Text(sample_dat().set(8, "0 64").str("\n\n"))), says(15, "out of range"));
  EXPECT_THAT(parse(Text(sample_dat().set(9, "5").str("\n\n"))).warnings,
              ElementsAre(says(17, "out of range")));
}

TEST(ParseDat, PointsToAShiftAsTheCause) {
  EXPECT_THAT(error_of(sample_dat().insert(5, "# a comment")), says(5, "extra line"));
  EXPECT_THAT(error_of(sample_dat().erase(9)), HasSubstr("seems to be missing"));
}

TEST(ParseDat, WarnsOfAShiftThatLeavesEveryValueInRange) {
  const auto warnings = [](const Text& text) { return parse(text).warnings; };
  EXPECT_THAT(warnings(sample_dat().set(30, "1").insert(29, "1")),
              ElementsAre(says(31, "extra line")));
  EXPECT_THAT(warnings(sample_dat().set(30, "1").set(31, "8").insert(29, "1")),
              ElementsAre(says(31, "never read")));
  EXPECT_THAT(warnings(sample_dat().set(31, "1 alignment").insert(32, "5000 a note").erase(29)),
              ElementsAre(says(31, "missing")));
}

TEST(ParseDat, WhenStrictRefusesWhatNetlibWouldMisread) {
  const auto strictly = [](const Text& text) {
    return parse_dat(text.str(), "HPL.dat", {.is_strict = true});
  };
  for (const char* sizes : {"10,000", "10 000", "1e4", "10k", "10.5"}) {
    EXPECT_THROW(strictly(sample_dat().set(5, "1").set(6, sizes)), InputError) << sizes;
  }
  EXPECT_THROW(strictly(sample_dat().set(13, "16,5")), InputError);
  EXPECT_THROW(strictly(sample_dat().set(30, "1").insert(29, "1")), InputError);
  EXPECT_THAT(strictly(sample_dat().set(5, "1").set(6, "100.0")).sizes, ElementsAre(100));
  EXPECT_EQ(strictly(sample_dat().insert(32, "5000 a note")).sizes, parse(sample_dat()).sizes);
}

TEST(ReadDat, ReadsAFileInLatin1) {
  test::ScratchFolder folder;
  const Text text = sample_dat().set(1, "r\xe9sum\xe9").set(5, "1").set(6, "640\xa0Ns");
  EXPECT_THAT(read_dat(folder.write("my.dat", text.str())).sizes, ElementsAre(640));
}

TEST(ReadDat, ReadsAWindowsFileAndNamesItInMessages) {
  test::ScratchFolder folder;
  const auto file = folder.write("my.dat", "\xef\xbb\xbf" + sample_dat().set(9, "5").str("\r\n"));
  EXPECT_THAT(read_dat(file).warnings, ElementsAre(StartsWith(file.string() + ", line 9: ")));
}

}  // namespace
}  // namespace yoke::hpl

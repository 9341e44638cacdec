#include "io/lines.hpp"

#include <gmock/gmock.h>

namespace yoke::io {
namespace {

using testing::ElementsAre;

TEST(SplitLines, CountsLinesWhateverEndsThem) {
  const std::vector<Line> lines = split_lines("a\nb\r\nc\r\r\ne");
  ASSERT_EQ(lines.size(), 5U);
  EXPECT_TRUE(lines[3].blank());
  EXPECT_EQ(lines[4].number, 5);
  EXPECT_THAT(lines[4].words, ElementsAre("e"));
}

TEST(SplitLines, FindsNoLineAfterTheLastEnd) {
  EXPECT_EQ(split_lines("").size(), 0U);
  EXPECT_EQ(split_lines("a\r\n").size(), 1U);
}

TEST(SplitLines, TakesNoBreakSpacesForBlanks) {
  EXPECT_THAT(split_lines(" \tp\xc2\xa0q\xe2\x80\xafr\xa0\xa0s ").at(0).words,
              ElementsAre("p", "q", "r", "s"));
}

TEST(SplitLines, KeepsACharacterThatEndsLikeANoBreakSpace) {
  EXPECT_THAT(split_lines("voil\xc3\xa0.out x").at(0).words, ElementsAre("voil\xc3\xa0.out", "x"));
}

}  // namespace
}  // namespace yoke::io

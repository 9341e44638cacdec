#include <gmock/gmock.h>

#include <limits>

#include "hpl/dat.hpp"
#include "tools/hpl/dat_text.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

TEST(FormatDat, IsReadBackUnchanged) {
  for (const Dat& dat : {Dat{}, parse_dat(test::sample_dat().str(), "HPL.dat")}) {
    EXPECT_EQ(parse_dat(format_dat(dat), "HPL.dat"), dat);
  }
}

TEST(FormatDat, StaysWithinWhatNetlibsReaderCanTake) {
  Dat dat;
  dat.output_file.assign(252, 'n');
  dat.sizes.assign(20, std::numeric_limits<int>::max());
  dat.grids.assign(20, {2'000'000'000, 2'000'000'000});
  dat.block_sizes = {1, 22, 333};
  const test::Text text(format_dat(dat));
  EXPECT_THAT(text.lines(), testing::SizeIs(31));
  EXPECT_THAT(text.lines(), testing::Each(testing::SizeIs(testing::Le(252U))));
  EXPECT_THAT(text.line(8), testing::StartsWith("1 22 333 "));
  EXPECT_EQ(parse_dat(text.str(), "HPL.dat"), dat);
}

TEST(FormatDat, RefusesWhatTheFormatCannotHold) {
  EXPECT_THROW(format_dat({.sizes = {3'000'000'000}}), InputError);
  EXPECT_THROW(format_dat({.sizes = std::vector<std::int64_t>(21, 100)}), InputError);
  EXPECT_THROW(format_dat({.output_file = "two words"}), InputError);
  EXPECT_THROW(format_dat({.output_file = std::string(253, 'n')}), InputError);
}

}  // namespace
}  // namespace yoke::hpl

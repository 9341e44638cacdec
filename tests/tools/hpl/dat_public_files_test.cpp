#include <gmock/gmock.h>

#include "hpl/dat.hpp"
#include "support/files.hpp"
#include "yoke/error.hpp"

namespace yoke::hpl {
namespace {

using testing::HasSubstr;

/// Input files as they are found in other projects.
class PublicDat : public testing::Test {
 protected:
  void SetUp() override {
    if (!test::public_data("hpl-dat")) GTEST_SKIP() << "YOKE_TEST_DATA is not set";
  }

  static Dat read(const std::string& name) {
    return read_dat(*test::public_data("hpl-dat/" + name));
  }

  static void expect_runs(const std::string& name, std::int64_t count, const hpl::Run& first) {
    const Dat dat = read(name);
    EXPECT_EQ(run_count(dat), count);
    EXPECT_EQ(run_at(dat, 0), first);
    EXPECT_THAT(dat.warnings, testing::IsEmpty());
  }

  static void expect_error(const std::string& name, const std::string& message) {
    EXPECT_THAT([&] { read(name); }, testing::ThrowsMessage<InputError>(HasSubstr(name + message)));
  }
};

TEST_F(PublicDat, NetlibsOwn) {
  expect_runs("01-netlib-default.dat", 864, {29, 1, 2, 2, "WR00L2L2"});
  EXPECT_EQ(run_at(read("01-netlib-default.dat"), 1).code, "WR00L2L4");
}

TEST_F(PublicDat, WindowsLineEnds) {
  expect_runs("02-crlf.dat", 1, {70717, 256, 8, 12, "WR11C2R4"});
}

TEST_F(PublicDat, NoBreakSpaces) {
  expect_runs("03-nbsp.dat", 2, {2359296, 288, 35, 32, "WR01L2R2"});
  EXPECT_EQ(read("03-nbsp.dat").output_file, "HPL.out");
}

TEST_F(PublicDat, SurplusValues) {
  expect_runs("04-surplus-values-32-lines.dat", 1, {1166400, 288, 16, 8, "WR01L8R2"});
}

TEST_F(PublicDat, TemplateThatWasNotFilledIn) {
  expect_error("05-template.dat", ", line 6: 'problemSize' is not a number");
}

TEST_F(PublicDat, HpcChallengeTail) {
  expect_runs("07-hplx-36-lines.dat", 1, {226000, 475, 1, 8, "WR11C2R4"});
}

TEST_F(PublicDat, RocHpl) {
  expect_runs("08-rochpl.dat", 1, {45312, 384, 1, 1, "WC10R2R32"});
  EXPECT_EQ(read("08-rochpl.dat").output, Output::file);
}

TEST_F(PublicDat, NoFinalNewline) {
  EXPECT_EQ(read("09-no-final-newline.dat"), read("01-netlib-default.dat"));
}

TEST_F(PublicDat, ChplsThirteenLines) {
  expect_error("16-chpl-13-lines.dat", ", line 14: the file ends after 13 of its 31 lines");
}

}  // namespace
}  // namespace yoke::hpl

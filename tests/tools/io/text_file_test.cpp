#include "io/text_file.hpp"

#include <gmock/gmock.h>
#include <unistd.h>
#include <zlib.h>

#include <array>

#include "support/files.hpp"
#include "yoke/error.hpp"

namespace yoke::io {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using testing::HasSubstr;

constexpr std::size_t limit = 200'000;

class ReadText : public testing::Test {
 protected:
  std::string read(std::string_view bytes) { return read_text(save(bytes), limit); }
  fs::path save(std::string_view bytes) { return folder_.write("input", bytes); }
  const fs::path& folder() const { return folder_.path(); }

  std::string gzipped(std::string_view text) {
    const fs::path file = folder() / "packed";
    gzFile stream = gzopen(file.c_str(), "wb");
    gzwrite(stream, text.data(), static_cast<unsigned>(text.size()));
    gzclose(stream);
    return test::read_bytes(file);
  }

 private:
  test::ScratchFolder folder_;
};

void expect_rejected(const fs::path& file, const std::string& cause) {
  EXPECT_THAT([&] { read_text(file, limit); }, testing::ThrowsMessage<InputError>(testing::AllOf(
                                                   HasSubstr(file.string()), HasSubstr(cause))));
}

TEST_F(ReadText, ReturnsPlainBytesUnchanged) {
  EXPECT_EQ(read(""), "");
  EXPECT_EQ(read("a\r\n\0\xff"sv), "a\r\n\0\xff"sv);
}

TEST_F(ReadText, DropsTheUtf8ByteOrderMark) {
  EXPECT_EQ(read("\xef\xbb\xbftext"), "text");
}

TEST_F(ReadText, ConvertsUtf16OfEitherByteOrder) {
  EXPECT_EQ(read("\xff\xfeN\0\xac\x20"sv), "N\xe2\x82\xac");
  EXPECT_EQ(read("\xfe\xff\0N\x20\xac"sv), "N\xe2\x82\xac");
  EXPECT_EQ(read("\xfe\xff\0\xa0\xd8\x3d\xde\x01"sv), "\xc2\xa0\xf0\x9f\x98\x81");
  EXPECT_EQ(read("\xff\xfe"), "");
}

TEST_F(ReadText, RejectsUtf16ThatEndsInsideACharacter) {
  expect_rejected(save("\xff\xfeN\0s"sv), "UTF-16 is damaged at byte 4");
  expect_rejected(save("\xfe\xff\xd8\x3d"), "UTF-16 is damaged at byte 2");
  expect_rejected(save("\xfe\xff\xde\x01\0N"sv), "UTF-16 is damaged at byte 2");
}

TEST_F(ReadText, KnowsGzipByItsContents) {
  EXPECT_EQ(read(gzipped("\xef\xbb\xbfone ") + gzipped("two")), "one two");
}

TEST_F(ReadText, RejectsGzipThatIsCutShortOrDamaged) {
  std::string bytes = gzipped("some text");
  expect_rejected(save(bytes.substr(0, bytes.size() - 3)), "cut short");
  bytes[bytes.size() - 6] ^= 1;  // in the checksum
  expect_rejected(save(bytes), "damaged");
}

TEST_F(ReadText, AppliesTheLimitAfterDecompression) {
  EXPECT_EQ(read(gzipped(std::string(limit, 'x'))).size(), limit);
  expect_rejected(save(gzipped(std::string(limit + 1, 'x'))), "limit of 200000 bytes");
}

TEST_F(ReadText, StopsReadingAnEndlessDevice) {
  expect_rejected("/dev/zero", "limit");
}

TEST_F(ReadText, ReadsAPipe) {
  const std::string bytes = gzipped("piped");
  std::array<int, 2> ends = {};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], bytes.data(), bytes.size()), std::ssize(bytes));
  close(ends[1]);
  EXPECT_EQ(read_text("/dev/fd/" + std::to_string(ends[0]), limit), "piped");
  close(ends[0]);
}

TEST_F(ReadText, NamesAMissingFileOrAFolder) {
  expect_rejected(folder() / "absent", "No such file");
  expect_rejected(folder(), "Is a directory");
}

}  // namespace
}  // namespace yoke::io

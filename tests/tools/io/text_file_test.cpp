#include "io/text_file.hpp"

#include <gmock/gmock.h>
#include <unistd.h>
#include <zlib.h>

#include <array>

#include "io/pack.hpp"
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

TEST_F(ReadText, ReturnsUtf8Unchanged) {
  EXPECT_EQ(read(""), "");
  EXPECT_EQ(read("a\r\n\xc3\xa9\r"), "a\r\n\xc3\xa9\r");
  std::string euros;
  for (int k = 0; k < 60'000; ++k) euros += "\xe2\x82\xac";  // some straddle two blocks
  EXPECT_EQ(read(euros), euros);
}

TEST_F(ReadText, NamesTheLineThatIsNotUtf8AndTheOption) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string text;
    for (int k = 0; k < 30'000; ++k) text += "ab" + end;
    expect_rejected(save(text.append("caf\xe9").append(end).append(end)),
                    "line 30001: this is not valid UTF-8");
  }
  expect_rejected(save("caf\xe9"), "--encoding windows-1252");
  expect_rejected(save("a\0b\0"sv), "--encoding utf-16le");
}

TEST_F(ReadText, TakesTheEncodingThatIsNamedUnlessAMarkSaysOtherwise) {
  EXPECT_EQ(read_text(save("\x80 \xe9"), limit, "windows-1252"), "\xe2\x82\xac \xc3\xa9");
  EXPECT_EQ(read_text(save("\x93\xfa"), limit, "shift_jis"), "\xe6\x97\xa5");
  EXPECT_EQ(read_text(save("a\0"sv), limit, "utf-16le"), "a");
  EXPECT_EQ(read_text(save("\xef\xbb\xbf\xc3\xa9"), limit, "windows-1252"), "\xc3\xa9");
  EXPECT_THAT([&] { read_text(save("a"), limit, "klingon"); },
              testing::ThrowsMessage<InputError>(HasSubstr("--encoding is 'klingon'")));
}

TEST_F(ReadText, LeavesTheCommentsOfAnAsciiFormatUnchecked) {
  EXPECT_EQ(read_ascii_text(save("1 % caf\xe9"), limit), "1 % caf\xe9");
  EXPECT_EQ(read_ascii_text(save("\xff\xfe\0\0"
                                 "1\0\0\0"sv),
                            limit),
            "1");
}

TEST_F(ReadText, TakesTheOneFileOfAnArchive) {
  const auto zip = [](const std::vector<std::string>& names) {
    const WriteOptions options;
    const Job job("zip", "write", options);
    Packer archive(job);
    for (const std::string& name : names) archive.add(name, "text of " + name);
    return std::move(archive).finish();
  };
  EXPECT_EQ(read(zip({".DS_Store", "a.csv"})), "text of a.csv");
  expect_rejected(save(zip({"a.csv", "b.csv"})), "both 'a.csv' and 'b.csv'");
  expect_rejected(save(zip({".hidden"})), "holds no file");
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
  expect_rejected(save("\xff\xfeN\0s"sv), "line 1: this is not valid UTF-16");
  expect_rejected(save("\xfe\xff\xd8\x3d"), "line 1: this is not valid UTF-16");
  expect_rejected(save("\xfe\xff\xde\x01\0N"sv), "line 1: this is not valid UTF-16");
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
  expect_rejected("/dev/zero", "holds no file");
  expect_rejected("/dev/urandom", "line");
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

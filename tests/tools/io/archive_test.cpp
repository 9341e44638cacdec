#include <numeric>

#include "io/archives/deflate.hpp"
#include "tools/io/matrix_files.hpp"

namespace yoke::test {
namespace {

using Archives = MatrixFiles;

std::string scalar(int value) {
  return coordinate("real general", fmt::format("1 1 1\n1 1 {}\n", value));
}

std::string gzipped(std::string_view bytes) {
  const io::WriteOptions options;
  return io::gzip(bytes, io::Job("test", "write", options));
}

std::string tar_member(std::string_view path, std::string contents, char type = '0') {
  std::string header(512, '\0');
  header.replace(0, path.size(), path);
  header.replace(124, 11, fmt::format("{:011o}", contents.size()));
  header.replace(148, 8, 8, ' ');
  header[156] = type;
  header.replace(148, 6, fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0)));
  contents.resize(round_up(std::ssize(contents), 512));
  return header + contents;
}

std::string collection() {
  return tar_member("m/", "", '5') + tar_member("m/._m.mtx", "resource fork") +
         tar_member("m/m_coord.mtx", scalar(1)) + tar_member("m/m_b.mtx", scalar(2)) +
         tar_member("m/m.txt", "notes") + tar_member("m/m.mtx", scalar(3)) +
         std::string(1024, '\0');
}

TEST_F(Archives, GzipMayHaveSeveralMembers) {
  const std::string text = scalar(42);
  EXPECT_EQ(whole(gzipped(text.substr(0, 9)) + gzipped("") + gzipped(text.substr(9))),
            (Rows{{42}}));
}

TEST_F(Archives, DamagedGzipIsRefused) {
  std::string bytes = gzipped(scalar(1));
  EXPECT_THAT(refusal(bytes.substr(0, bytes.size() - 1)), HasSubstr("cut short"));
  bytes[bytes.size() - 5] ^= 1;
  EXPECT_THAT(refusal(bytes), HasSubstr("damaged"));
}

TEST_F(Archives, GzipBombsTakeNoMemory) {
  options.memory_limit = 1 << 20;
  const std::string blank_lines = gzipped(std::string(1 << 20, '\n'));
  EXPECT_EQ(whole(gzipped(scalar(1)) + blank_lines + blank_lines), (Rows{{1}}));
  EXPECT_THAT(refusal<MemoryError>(gzipped("\xff\xfe") + blank_lines), HasSubstr("its contents"));
  EXPECT_THAT(refusal(gzipped(coordinate("real general", "1 1 1000000000000\n")) + blank_lines),
              HasSubstr("line 2: the header declares"));

  std::string nested = scalar(1);
  for (int layer = 0; layer < 9; ++layer) nested = gzipped(nested);
  EXPECT_THAT(refusal(nested), HasSubstr("too many layers"));
}

TEST_F(Archives, TheMemberNamedAfterTheFolderIsRead) {
  EXPECT_EQ(whole(collection()), (Rows{{3}}));
  EXPECT_EQ(whole(gzipped(collection())), (Rows{{3}}));
  EXPECT_THAT(dense(gzipped(collection())).matrix.values, ElementsAre(2));
}

TEST_F(Archives, FaultsNameTheMember) {
  const std::string end(1024, '\0');
  EXPECT_THAT(refusal(tar_member("m/m.mtx", scalar(1) + "1 1 1\n") + end),
              HasSubstr("input (m/m.mtx), line 4: "));
  EXPECT_THAT(refusal(tar_member("m/m_b.mtx", scalar(1)) + end), HasSubstr("no NAME/NAME.mtx"));
  EXPECT_THAT(refusal(collection().substr(0, 2060)), HasSubstr("cut short"));
  std::string damaged = collection();
  damaged[512] = 'x';
  EXPECT_THAT(refusal(damaged), HasSubstr("damaged"));
}

}  // namespace
}  // namespace yoke::test

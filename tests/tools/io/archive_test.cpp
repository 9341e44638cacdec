#include <numeric>

#include "support/own_files.hpp"
#include "tools/io/matrix_files.hpp"

namespace yoke::test {
namespace {

using Archives = MatrixFiles;

std::string scalar(int value) {
  return coordinate("real general", fmt::format("1 1 1\n1 1 {}\n", value));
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

std::string sample(const char* name) {
  return read_bytes(own_file("packed") / name);
}

TEST_F(Archives, WhatOtherProgramsWriteIsRead) {
  for (const char* name : {"a.mtx.xz", "a.mtx.zst", "a.mtx.bz2", "a.tar.xz", "macos.zip", "bsr.npz",
                           "dia.npz", "csr-stored.npz", "dense.npz"}) {
    const Rows expected = {{2, 0, 1, 0}, {0, 3, 0, 0}};
    EXPECT_EQ(whole(sample(name)), expected) << name;
    EXPECT_EQ(whole(packed(tar_member("inner", sample(name)))), expected) << name;
  }
}

TEST_F(Archives, CompressionThatIsCutAnywhereIsRefused) {
  for (const char* name : {"a.mtx.xz", "a.mtx.zst", "a.mtx.bz2", "a.tar.xz"}) {
    const std::string bytes = sample(name);
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_NE(refusal(bytes.substr(0, size)), "(accepted)") << name << ' ' << size;
    }
  }
}

TEST_F(Archives, ExpansionIsLimited) {
  const std::string member = packed(std::string(1 << 24, '\n'), io::Compression::zstd);
  std::string bomb = packed(scalar(1), io::Compression::zstd);
  for (int k = 0; k < 1000; ++k) bomb += member;
  EXPECT_THAT(refusal(packed(bomb)), HasSubstr("unpacks to more than the limit"));
  EXPECT_THAT(refusal(packed(sample("a.mtx.zst"), io::Compression::xz)),
              HasSubstr("compressed twice"));
}

TEST_F(Archives, TwoMatricesAreRefusedByName) {
  const std::string end(1024, '\0');
  EXPECT_EQ(whole(tar_member("README", "notes") + tar_member("k.dat", scalar(7)) + end),
            (Rows{{7}}));
  EXPECT_THAT(refusal(tar_member("k.mtx", scalar(1)) + tar_member("\x1b[2J", scalar(2)) + end),
              HasSubstr("both 'k.mtx' and '\\x1b[2J'"));
}

TEST_F(Archives, GzipMayHaveSeveralMembers) {
  const std::string text = scalar(42);
  EXPECT_EQ(whole(packed(text.substr(0, 9)) + packed("") + packed(text.substr(9))), (Rows{{42}}));
}

TEST_F(Archives, DamagedGzipIsRefused) {
  std::string bytes = packed(scalar(1));
  EXPECT_THAT(refusal(bytes.substr(0, bytes.size() - 1)), HasSubstr("cut short"));
  bytes[bytes.size() - 5] ^= 1;
  EXPECT_THAT(refusal(bytes), HasSubstr("damaged"));
}

TEST_F(Archives, GzipBombsTakeNoMemory) {
  options.memory_limit = 1 << 20;
  const std::string blank_lines = packed(std::string(1 << 20, '\n'));
  EXPECT_EQ(whole(packed(scalar(1)) + blank_lines + blank_lines), (Rows{{1}}));
  EXPECT_THAT(refusal(packed(coordinate("real general", "1 1 1000000000000\n")) + blank_lines),
              HasSubstr("line 2: the header declares"));

  std::string nested = scalar(1);
  for (int layer = 0; layer < 9; ++layer) nested = packed(nested);
  EXPECT_THAT(refusal(nested), HasSubstr("more than 5 layers"));
}

TEST_F(Archives, TheMemberNamedAfterTheFolderIsRead) {
  EXPECT_EQ(whole(collection()), (Rows{{3}}));
  EXPECT_EQ(whole(packed(collection())), (Rows{{3}}));
  EXPECT_THAT(dense(packed(collection())).matrix.values, ElementsAre(2));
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

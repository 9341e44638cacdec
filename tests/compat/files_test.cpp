// Reading and writing, where yoke differs from CHOLMOD on purpose.

#include "support/files.hpp"
#include "compat/fixture.hpp"

namespace yoke::test {
namespace {

using testing::ElementsAre;

using CholmodFiles = CholmodFixture;

const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";

TEST_F(CholmodFiles, WhatCholmodMisreadsIsReadRight) {
  EXPECT_THAT(values_of(read(symmetric + "1 1 1\n1 1 1.5D+02\n")), ElementsAre(150));
  EXPECT_THAT(values_of(read(symmetric + "2 2 2\n2 1 3\n1 2 3\n")), ElementsAre(0, 3, 3, 0));
  EXPECT_EQ(read("%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 3\n")->stype, 0);
  EXPECT_THAT(values_of(read("\xef\xbb\xbf"
                             "2 2 1\r\n2 1 3")),
              ElementsAre(0, 3, 3, 0));
}

TEST_F(CholmodFiles, WhatIsAmbiguousIsRefusedWithItsLine) {
  EXPECT_EQ(read(symmetric + "2 2 1\n0 0 1\n"), nullptr);
  expect_failure(CHOLMOD_INVALID, "line 3: the row index '0'");
  EXPECT_EQ(read("% no banner\n%\n2 2 1\n1 1 1\n2 2 1\n"), nullptr);
  expect_failure(CHOLMOD_INVALID, "line 5: there are more entries");
  EXPECT_EQ(cholmod_read_sparse(nullptr, c), nullptr);
  expect_failure(CHOLMOD_INVALID, "NULL");
}

TEST_F(CholmodFiles, AnArchiveIsRefused) {
  EXPECT_EQ(read("PK\3\4 and so on"), nullptr);
  expect_failure(CHOLMOD_INVALID, "unpack an archive first");
}

TEST_F(CholmodFiles, ReadsCompressedAndHarwellBoeingFiles) {
  for (const auto& [name, n] : {std::pair("1138_bus.mtx.gz", 1138), {"bcsstk02.rsa", 66}}) {
    const auto path = public_data(std::string("matrices/") + name);
    if (!path) GTEST_SKIP() << "YOKE_TEST_DATA is not set";
    FILE* const file = fopen(path->c_str(), "r");
    cholmod_triplet* const t = keep(cholmod_read_triplet(file, c));
    fclose(file);
    ASSERT_NE(t, nullptr) << name;
    EXPECT_EQ(t->nrow, n);
    cholmod_sparse* const a = keep(cholmod_triplet_to_sparse(t, 0, c));
    EXPECT_LT(residual(a, factored(a)), 1e-7) << name;
  }
}

TEST_F(CholmodFiles, WritesCommentsAndExplicitZeros) {
  ScratchFolder folder;
  const auto comments = folder.write("comments", "first\nsecond");
  FILE* const file = fopen((folder.path() / "a.mtx").c_str(), "w");
  EXPECT_EQ(cholmod_write_sparse(file, read("2 3 1\n1 1 0.1\n"), read("2 3 1\n2 3 9\n"),
                                 comments.c_str(), c),
            CHOLMOD_MM_RECTANGULAR);
  fclose(file);
  EXPECT_EQ(
      read_bytes(folder.path() / "a.mtx"),
      "%%MatrixMarket matrix coordinate real general\n%first\n%second\n2 3 2\n1 1 0.1\n2 3 0\n");
}

TEST_F(CholmodFiles, AFullDiskIsAnError) {
  FILE* const file = fopen("/dev/full", "w");
  ASSERT_NE(file, nullptr);
  EXPECT_EQ(cholmod_write_dense(file, keep(cholmod_ones(2, 2, CHOLMOD_REAL, c)), nullptr, c), -1);
  fclose(file);
  expect_failure(CHOLMOD_INVALID, "No space left");
}

}  // namespace
}  // namespace yoke::test

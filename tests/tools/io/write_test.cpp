#include "io/write.hpp"

#include "gallery/gallery.hpp"
#include "tools/io/matrix_files.hpp"

namespace yoke::test {
namespace {

using io::FileFormat;
using io::Symmetry;
using Writing = MatrixFiles;

TEST_F(Writing, TheNameChoosesTheFormat) {
  EXPECT_EQ(io::matrix_format("/dev/stdout"), FileFormat::matrix_market);
  EXPECT_EQ(io::matrix_format("a.b/X.NPY.gz"), FileFormat::numpy);
  EXPECT_EQ(io::matrix_format("a.rsa.xz"), FileFormat::rutherford_boeing);
  EXPECT_EQ(io::compression_of("a.mtx.ZST"), io::Compression::zstd);
  EXPECT_EQ(io::compression_of("a.gz/b"), io::Compression::none);
}

TEST_F(Writing, MatrixMarketHasTheShortestDigits) {
  EXPECT_EQ(io::encode_dense({3, 1, false, {0.1, 1.0 / 3, -2e300}}, {}),
            "%%MatrixMarket matrix array real general\n3 1\n0.1\n0.3333333333333333\n-2e+300\n");
  EXPECT_EQ(
      io::encode_sparse({2, 2, true, {0, 1, 1}, {1}, {1, -2}}, Symmetry::hermitian, {}, "a\nb"),
      coordinate("complex hermitian", "% a\\x0ab\n2 2 1\n2 1 1 -2\n"));
}

TEST_F(Writing, OnlyOneColumnBecomesAVector) {
  const std::string vector = io::encode_dense({2, 1, false, {1, 2}}, FileFormat::numpy, true);
  EXPECT_THAT(vector, HasSubstr("{'descr': '<f8', 'fortran_order': False, 'shape': (2,), }"));
  EXPECT_EQ(vector.size() % 64, 16);
  EXPECT_THAT(io::encode_dense({1, 2, false, {1, 2}}, FileFormat::numpy, true),
              HasSubstr("(1, 2)"));
}

TEST_F(Writing, LargeFilesDoNotDependOnTheThreads) {
  const SparseMatrix a = io::generate(io::parse_model("cube,grid=32,seed=1"));
  options.threads = 3;
  for (const char* name : {"a.mtx", "a.rb", "a.npz"}) {
    const FileFormat format = io::matrix_format(name);
    const std::string bytes = io::encode_sparse(a, Symmetry::symmetric, format, "", {.threads = 1});
    EXPECT_TRUE(io::encode_sparse(a, Symmetry::symmetric, format, "", options) == bytes) << name;
    EXPECT_TRUE(hermitian(bytes).matrix == a) << name;
  }
}

TEST_F(Writing, IsBudgetedAndCanBeCancelled) {
  const DenseMatrix x{1000, 1, false, std::vector<double>(1000)};
  EXPECT_THROW(io::encode_dense(x, {}, false, {.memory_limit = 1000}), MemoryError);
  EXPECT_THROW(io::encode_dense(x, {}, false, {.progress = [](auto) { return false; }}), Cancelled);
}

}  // namespace
}  // namespace yoke::test

#include "apps/fixture.hpp"
#include "gallery/named_input.hpp"

namespace yoke::test {
namespace {

using GalleryCommand = Shell;

TEST_F(GalleryCommand, ListsTheModels) {
  EXPECT_THAT(run("yoke gallery").out, testing::ContainsRegex("ball26 +26x26x26"));
  EXPECT_EQ(run_json("yoke gallery --list", 0)["result"]["matrices"][3]["entries"], 2'998'000);
}

TEST_F(GalleryCommand, WritesTheMatrixThatTheSameNameReads) {
  const SparseMatrix expected =
      io::read_hermitian("gallery:cube,grid=3x4,r2=2,dof=2,seed=5").matrix;
  for (const std::string name : {"a.mtx", "a.rb.gz", "a.npz"}) {
    const Json json =
        run_json("yoke gallery cube --grid 3x4 --r2 2 --dof 2 --seed 5 -o " + name, 0);
    EXPECT_EQ(json["result"]["n"], 24);
    EXPECT_EQ(io::read_hermitian(folder.path() / name).matrix, expected) << name;
  }
}

TEST_F(GalleryCommand, WritesTheInputsForTransposition) {
  EXPECT_EQ(run_json("yoke gallery", 0)["result"]["tensors"][6]["entries"], 76'879'419);
  for (const std::string name : {"stencil,grid=3", "skewed,n=40,degree=3", "lbnl,entries=99"}) {
    run_json("yoke gallery " + name + " -o a.npz", 0);
    run_json("yoke transpose a.npz -o a.tns", 0);
    run_json("yoke transpose gallery:" + name + " -o b.tns", 0);
    EXPECT_EQ(run("cmp a.tns b.tns && test -s a.tns && echo same").out, "same\n") << name;
  }
  EXPECT_THAT(error_of("yoke gallery uber --entries 9 -o a.mtx", 2), HasSubstr("for order 2"));
  EXPECT_THAT(error_of("yoke solve gallery:skewed", 2), HasSubstr("only for transposition"));
}

TEST_F(GalleryCommand, WritesOnlyTheMatrixToAPipe) {
  EXPECT_THAT(run("yoke gallery cube,grid=1 -o /dev/stdout | cat").out,
              testing::EndsWith("1 1 1\n1 1 0.01\n"));
}

TEST_F(GalleryCommand, RefusesBeforeItWrites) {
  EXPECT_THAT(error_of("yoke gallery cube", 2), HasSubstr("-o matrix.mtx"));
  EXPECT_THAT(error_of("yoke gallery -o a.mtx", 2), HasSubstr("name the matrix"));
  EXPECT_THAT(error_of("yoke gallery sphere -o a.mtx", 2), HasSubstr("ball26, ball42"));
  EXPECT_THAT(error_of("yoke gallery cube -o a.npy", 2), HasSubstr("would not be a .npy file"));
  EXPECT_THAT(error_of("yoke gallery cube --grid 50000 -o a.mtx", 3), HasSubstr("of memory"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace yoke::test

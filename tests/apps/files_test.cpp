// What the commands share in reading and writing files.

#include <fmt/format.h>

#include <csignal>

#include "fixture.hpp"
#include "gallery/named_input.hpp"
#include "hpl/dat.hpp"

namespace yoke::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class CommandFiles : public Shell {
 protected:
  /// A is [4 2; 2 10], so that b = (8, 22) gives x = (1, 2), and ones give (2/9, 1/18).
  void SetUp() override {
    folder.write("a.mtx",
                 "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 4\n2 1 2\n2 2 10\n");
  }

  void expect_x(const std::string& arguments, const std::vector<double>& x) {
    run_json("yoke solve --device cpu -o x.npy " + arguments, 0);
    EXPECT_THAT(io::read_dense(folder.path() / "x.npy").matrix.values,
                Pointwise(DoubleNear(1e-14), x))
        << arguments;
  }
};

TEST_F(CommandFiles, SolveAndTransposeReadTheSameFormats) {
  folder.write("a.rsa",
               "title\n3 1 1 1\nRSA 2 2 3 0\n(3I2) (3I2) (3F5.1)\n"
               " 1 3 4\n 1 2 2\n  4.0  2.0 10.0\n");
  folder.write("a.tri", "2 2 3 -1\n0 0 4\n1 0 2\n1 1 10\n");
  folder.write("a.sptensor", "sptensor\n2\n2 2\n4\n1 1 4\n2 1 2\n1 2 2\n2 2 10\n");
  folder.write("array.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n4\n2\n10\n");
  for (const std::string name : {"b.npz", "b.tns.xz", "b.mtx.zst", "b.tns.bz2", "b.npz.gz"}) {
    run_json("yoke transpose a.mtx -o " + name, 0);
  }
  for (const std::string name : {"a.rsa", "a.tri", "a.sptensor", "array.mtx", "b.npz", "b.tns.xz",
                                 "b.mtx.zst", "b.tns.bz2", "b.npz.gz"}) {
    expect_x(name, {2.0 / 9, 1.0 / 18});
    EXPECT_EQ(run_json("yoke transpose -o t.tns " + name, 0)["result"]["entries"], 4);
    EXPECT_EQ(run("sed 's/[.]0$//' t.tns").out, "1 1 4\n1 2 2\n2 1 2\n2 2 10\n") << name;
  }
}

TEST_F(CommandFiles, ARightHandSideMayBeATable) {
  for (const char* text : {"8.000000000000000000e+00\n2.200000000000000000e+01\n", "# b\n8\n22",
                           ",load\n0,8\n1,22\n", "Case 1\r\n\r\nload\r\nkN\r\n8\r\n22\r\n"}) {
    folder.write("b", text);
    expect_x("a.mtx --rhs b", {1, 2});
  }
  folder.write("b.csv",
               "Eigengewicht;B\xf6"
               "e\n8,0;0,4\n22,0;0,2\n");
  expect_x("a.mtx --rhs b.csv", {1, 2, 0.1, 0});
  expect_x(
      "a.mtx --rhs b.csv --encoding windows-1252 --column B\xc3\xb6"
      "e",
      {0.1, 0});
  EXPECT_THAT(run("yoke solve a.mtx --rhs b.csv").out, HasSubstr("2 x 2, from b.csv"));
  folder.write("b.tns", "2 22\n1 8\n");
  expect_x("a.mtx --rhs b.tns", {1, 2});
  EXPECT_THAT(error_of("yoke solve a.mtx --rhs a.mtx --column 0", 2), HasSubstr("for a table"));
}

TEST_F(CommandFiles, XIsWrittenAsCsv) {
  folder.write("d.tns", "1 1 4\n2 2 16\n");
  folder.write("b", "1 2\n8 -16\n");
  run_json("yoke solve d.tns --rhs b -o x.csv", 0);
  EXPECT_EQ(file("x.csv"), "0.25,0.5\n0.5,-1\n");
  run_json("yoke solve d.tns --rhs b -o x.tsv.gz", 0);
  EXPECT_EQ(run("gzip -dc x.tsv.gz").out, "0.25\t0.5\n0.5\t-1\n");
}

TEST_F(CommandFiles, ATransformReplacesOnlyAWholeArray) {
  const std::string log = "time,volts\n0,1\n1,2\n";
  folder.write("log.csv", log);
  EXPECT_THAT(error_of("yoke fft log.csv --column 1 -o log.csv", 2), HasSubstr("would be lost"));
  EXPECT_EQ(file("log.csv"), log);
  run_json("yoke fft log.csv --column 1 -o x.npy", 0);
  EXPECT_THAT(error_of("yoke fft x.npy --length 1 -o x.npy", 2), HasSubstr("would be lost"));
  run_json("yoke fft x.npy --inverse -o x.npy", 0);
  EXPECT_THAT(io::read_dense(folder.path() / "x.npy").matrix.values,
              testing::ElementsAre(1, 0, 2, 0));
}

TEST_F(CommandFiles, APricedBookReplacesOnlyOneThatItHoldsWhole) {
  const std::string book =
      "payoff\texercise\tspot\tstrike\tmaturity\trate\tvolatility\ncall\teuropean\t100\t100\t1\t0."
      "05\t0.2\n";
  folder.write("titled", "Desk 7, as of Monday\n" + book);
  EXPECT_THAT(error_of("yoke price titled -o titled", 2), HasSubstr("would be lost"));
  folder.write("book.csv", book);
  run_json("yoke price book.csv -o book.csv", 0);
  EXPECT_THAT(file("book.csv"), HasSubstr("call,european,100,100,1,0.05,0.2,10.45"));
}

TEST_F(CommandFiles, ASizeLineIsSettledByItsOption) {
  folder.write("a.tri", "3 3 2\n1 2 1.5\n3 1 2.5\n");
  const std::string command = "yoke transpose a.tri -o b.tns";
  EXPECT_THAT(error_of(command, 2), HasSubstr("--size-line yes or no"));
  EXPECT_EQ(run_json(command + " --size-line no", 0)["result"]["entries"], 3);
  EXPECT_EQ(run_json(command + " --size-line yes", 0)["result"]["entries"], 2);
  EXPECT_EQ(file("b.tns"), "# shape 3x3\n1 3 2.5\n2 1 1.5\n");
  EXPECT_THAT(error_of(command + " --size-line maybe", 2), HasSubstr("must be yes or no"));
}

TEST_F(CommandFiles, APatternGetsValuesOnlyOnRequest) {
  folder.write("p.mtx",
               "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 3\n1 1\n2 1\n2 2\n");
  EXPECT_THAT(error_of("yoke solve p.mtx", 2), HasSubstr("--pattern laplacian"));
  expect_x("p.mtx --pattern laplacian", {1, 1});
  expect_x("p.mtx --pattern ones --shift 1", {1.0 / 3, 1.0 / 3});
  EXPECT_THAT(error_of("yoke transpose p.mtx -o p.tns", 2), HasSubstr("--pattern ones"));
  run_json("yoke transpose p.mtx -o p.tns --pattern ones", 0);
  EXPECT_EQ(file("p.tns"), "1 1 1\n1 2 1\n2 1 1\n2 2 1\n");
}

TEST_F(CommandFiles, ANameMayNotPromiseAnotherFormat) {
  for (const std::string arguments :
       {"solve a.mtx -o x.json", "solve a.mtx -o x.MAT", "solve a.mtx -o x.tar.gz",
        "solve a.mtx --spy x.png", "transpose a.mtx -o x.csv", "gallery plane,grid=2 -o x.tns",
        "gallery uber,entries=9 -o x.rsa", "hpl --n 9 -o x.xlsx", "price a.mtx -o x.json",
        "fft a.mtx -o x.wav", "report a.mtx -o x.pdf"}) {
    EXPECT_THAT(error_of("yoke " + arguments, 2), HasSubstr("it would not be a")) << arguments;
  }
  EXPECT_EQ(run("ls").out, "a.mtx\n");
}

TEST_F(CommandFiles, AnyOutputIsCompressedIfItsNameSaysSo) {
  ASSERT_EQ(run("yoke hpl --n 9 -o run.json.gz").status, 0);
  EXPECT_EQ(Json::parse(run("gzip -dc run.json.gz").out)["status"], "pass");
}

TEST_F(CommandFiles, ATranspositionReplacesOnlyAFileOfItsOwnKind) {
  folder.write("dense", "%%MatrixMarket matrix array real general\n1 1\n5\n");
  ASSERT_EQ(run("mkdir m; cp a.mtx m/m.mtx; cp dense m/m_b.mtx; tar cf archive m").status, 0);
  for (const std::string name : {"dense", "archive"}) {
    const std::string before = file(name);
    EXPECT_THAT(error_of(fmt::format("yoke transpose {0} -o {0}", name), 2),
                HasSubstr("both read and written"));
    EXPECT_EQ(file(name), before);
  }
}

TEST_F(CommandFiles, HplRefusesWhatXhplReadsAsNetlibDoes) {
  std::string text = format_dat(hpl::Dat{.sizes = {77777}});
  folder.write("HPL.dat", text.replace(text.find("77777"), 5, "10,000"));
  EXPECT_THAT(error_of("yoke hpl HPL.dat", 2),
              testing::ContainsRegex("line 6: '10,000' is read as 10.*--as-netlib"));
  EXPECT_EQ(run_json("yoke hpl HPL.dat --as-netlib", 0)["result"]["runs"][0]["n"], 10);
  EXPECT_EQ(run("xhpl | awk '/^WR/ { print $2 }'").out, "10\n");
}

TEST_F(CommandFiles, OneSignalEndsABlockedWrite) {
  // Once it has a byte, the reader holds the pipe open and reads no more.
  const std::string reader = "mkfifo pipe; (head -c1 >/dev/null; echo blocked; sleep 5) <pipe &\n";
  folder.write("a.dat", format_dat(hpl::Dat{.sizes = std::vector<Index>(20, 1),
                                            .block_sizes = std::vector<Index>(20, 1),
                                            .grids = std::vector<hpl::GridShape>(20, {1, 1})}));
  for (const std::string arguments : {"gallery plane,grid=200 -o pipe", "hpl a.dat --dry-run >pipe",
                                      "transpose gallery:plane,grid=200 -o /dev/stdout >pipe"}) {
    Program program(fmt::format("rm -f pipe; {}exec yoke {}", reader, arguments), folder.path());
    ASSERT_TRUE(program.prints("blocked")) << arguments;
    program.signal(SIGINT);
    EXPECT_EQ(program.wait().status, 128 + SIGINT) << arguments;
  }
}

TEST_F(CommandFiles, OneSignalEndsTheWaitForAReader) {
  Program program("mkfifo pipe; exec yoke hpl --n 9 -o pipe", folder.path());
  ASSERT_TRUE(program.prints("PASSED"));
  program.signal(SIGTERM);
  EXPECT_EQ(program.wait().status, 128 + SIGTERM);
}

}  // namespace
}  // namespace yoke::test

#include "apps/fixture.hpp"
#include "device/backend.hpp"
#include "tools/io/entry_files.hpp"
#include "verify/transposition.hpp"

namespace yoke::test {
namespace {

const std::string banner = "%%MatrixMarket matrix coordinate ";

class Transpose : public Shell {
 protected:
  std::string piped(const std::string& input, const std::string& options = "") {
    folder.write("in", input);
    const Finished finished = run("yoke transpose in -o /dev/stdout " + options);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.out;
  }
};

TEST_F(Transpose, PermutesSortsAndKeepsDuplicatesInOrder) {
  const std::string tensor = "1 2 3 9007199254740993\n2 1 1 7\n1 2 3 -1\n";
  EXPECT_EQ(piped(tensor), "1 1 2 7\n3 2 1 9007199254740993\n3 2 1 -1\n");
  EXPECT_EQ(piped(tensor, "--modes 2,0,1"), "1 2 1 7\n3 1 2 9007199254740993\n3 1 2 -1\n");
  EXPECT_EQ(piped("1 2 5\n", "--base 0"), "3 2 5\n");
}

TEST_F(Transpose, TakesMatricesOfAnyShape) {
  EXPECT_EQ(piped(banner + "real general\n0 0 0\n"), banner + "real general\n0 0 0\n");
  EXPECT_EQ(piped(banner + "pattern general\n1000000000000 999999999999 2\n1 9\n1000000000000 2"),
            banner + "pattern general\n999999999999 1000000000000 2\n2 1000000000000\n9 1\n");
  EXPECT_EQ(piped(banner + "complex general\n1 2 1\n1 2 3 4\n", "--conjugate"),
            banner + "complex general\n2 1 1\n2 1 3.0 -4.0\n");
}

TEST_F(Transpose, GivesTheSameFileOnOpenCl) {
  const std::string absence = device::opencl_backend().inventory().problem;
  if (!absence.empty()) GTEST_SKIP() << absence;
  const std::string command = "yoke transpose gallery:cube,grid=12,seed=1 -o ";
  EXPECT_EQ(run_json(command + "a.mtx --device opencl", 0)["device"]["id"], "opencl:0");
  EXPECT_EQ(run_json(command + "b.mtx --device cpu", 0)["status"], "pass");
  EXPECT_EQ(file("a.mtx"), file("b.mtx"));
  EXPECT_THAT(error_of(command + "c.mtx --device opencl --split 0.5", 3),
              HasSubstr("cannot share"));
}

TEST_F(Transpose, ReportsAsJsonAndConvertsFormats) {
  folder.write("a.tns", "1 2 0.5\n");
  const Json json = run_json("yoke transpose a.tns --shape 2x3 -o b.mtx.gz", 0);
  EXPECT_EQ(json["status"], "pass");
  EXPECT_EQ(json["device"]["id"], "cpu");
  EXPECT_EQ(json["result"], Json::parse(R"({"input_shape": [2, 3], "modes": [1, 0], "entries": 1,
      "type": "float64", "verified": true, "shape": [3, 2], "file": "b.mtx.gz"})"));
  run_json("yoke transpose b.mtx.gz -o c.tns", 0);
  EXPECT_EQ(file("c.tns"), "# shape 2x3\n1 2 0.5\n");
  EXPECT_EQ(run_json("yoke transpose c.tns -o d.tns", 0)["result"]["shape"], Json({3, 2}));
  EXPECT_EQ(run_json("yoke transpose gallery:plane,grid=2 -o d.npz", 0)["result"]["entries"], 12);
}

TEST_F(Transpose, KeepsTheFormatOfANpz) {
  EntryFiles files;
  const io::NpzLayout csc{.format = "csc"};
  const io::EntryList by_columns = files.read("2 1 5\n1 3 6\n").list;
  const io::EntryFile result =
      files.read(piped(files.write({by_columns, io::EntryFormat::npz, csc})));
  EXPECT_EQ(result.layout, csc);
  EXPECT_EQ(result.list, files.read("3 1 6\n1 2 5\n").list);
}

TEST_F(Transpose, RefusesAndLeavesTheOutputAlone) {
  folder.write("a.tns", "1 2 3 4\n");
  folder.write("bad.tns", "1 2 3 4\n1 -2 3 4\n");
  folder.write("z.mtx", banner + "complex general\n1 1 0\n");
  folder.write("bare.mtx", "2 2 1\n1 1 1\n");
  folder.write("out.tns", "earlier");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"a.tns", "name the input and the output"},
           {"absent.tns -o nowhere/out.tns", "nowhere"},
           {"bad.tns -o out.tns", "bad.tns, line 2"},
           {"bare.mtx -o out.tns", "a banner is missing"},
           {"a.tns -o out.tns --modes 0,1,1", "each of 0 to 2 once"},
           {"a.tns -o out.tns --base 2", "from 0 or 1"},
           {"a.tns -o out.tns --shape 3x", "100x80x60"},
           {"z.mtx -o out.tns --shape 1x1", "are for a .tns"},
           {"z.mtx -o out.tns", "complex"},
           {"a.tns -o out.mtx", "order 2, not 3"},
           {"a.tns -o out.rb", "use .tns, .mtx or .npz"}}) {
    EXPECT_THAT(error_of("yoke transpose " + arguments, 2), HasSubstr(cause));
  }
  EXPECT_THAT(error_of("CUDA_VISIBLE_DEVICES= yoke transpose a.tns -o out.tns --device cuda", 3),
              HasSubstr("cannot use CUDA"));
  EXPECT_THAT(error_of("yoke transpose a.tns -o out.tns --memory-limit 8", 3), HasSubstr("limit"));
  EXPECT_EQ(file("out.tns"), "earlier");
}

TEST(TranspositionCheck, FindsEachKindOfCorruption) {
  EntryFiles files;
  const io::Job job("check", "check", files.options);
  const auto fault = [&](const std::string& entries, bool conjugate = true) {
    const auto list = [&](const std::string& rest) {
      return files.read(banner + "complex general\n" + rest).list;
    };
    return verify::transposition_fault(list("2 3 3\n1 3 5 1\n2 1 6 1\n1 3 7 1"), std::array{1, 0},
                                       conjugate, list(entries), job);
  };
  EXPECT_EQ(fault("3 2 3\n1 2 6 -1\n3 1 5 -1\n3 1 7 -1"), "");
  EXPECT_THAT(fault("3 2 3\n1 2 6 -1\n3 1 5 -1\n3 1 7 -1", false), HasSubstr("not those"));
  EXPECT_THAT(fault("3 2 3\n1 2 5 -1\n3 1 6 -1\n3 1 7 -1"), HasSubstr("not those"));
  EXPECT_THAT(fault("3 2 3\n2 1 6 -1\n3 1 5 -1\n3 1 7 -1"), HasSubstr("not those"));
  EXPECT_THAT(fault("3 2 3\n3 1 5 -1\n1 2 6 -1\n3 1 7 -1"), HasSubstr("out of order"));
  EXPECT_THAT(fault("3 2 3\n1 2 6 -1\n3 1 7 -1\n3 1 5 -1"), HasSubstr("duplicates"));
  EXPECT_THAT(fault("3 3 3\n1 2 6 -1\n3 1 5 -1\n3 1 7 -1"), HasSubstr("shape"));
}

}  // namespace
}  // namespace yoke::test

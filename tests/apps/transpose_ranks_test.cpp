// `yoke transpose` under a real mpirun.

#include "under_mpirun.hpp"

namespace yoke::test {
namespace {

class TransposeOnRanks : public UnderMpirun {
 protected:
  /// Returns the job's result.
  Json expect_the_file_of_one_process(int ranks, const std::string& arguments) {
    const std::string command = "yoke transpose --device cpu " + arguments;
    run_json(command + " -o alone", 0);
    Json result = run_json(mpirun(ranks) + command + " -o together", 0)["result"];
    EXPECT_EQ(result["verified"], true);
    EXPECT_TRUE(file("together") == file("alone")) << arguments;
    return result;
  }
};

TEST_F(TransposeOnRanks, ConjugatesAMatrixThatHasFewerEntriesThanThereAreRanks) {
  folder.write("a.mtx",
               "%%MatrixMarket matrix coordinate complex general\n2 3 3\n"
               "2 3 1 2\n1 1 3 4\n2 3 5 6\n");
  expect_the_file_of_one_process(4, "a.mtx --conjugate");
  EXPECT_THAT(file("together"), HasSubstr("3 2 3\n1 1 3.0 -4.0\n3 2 1.0 -2.0\n3 2 5.0 -6.0\n"));
}

TEST_F(TransposeOnRanks, PermutesATensorAndReportsEachRanksMessages) {
  std::string text;
  for (int k = 0; k < 5000; ++k) {
    for (const int length : {7, 11, 13}) text += std::to_string(1 + k * k % length) + ' ';
    text += std::to_string(k) + '\n';
  }
  folder.write("a.tns", text);
  const Json ranks = expect_the_file_of_one_process(3, "a.tns --modes 2,0,1")["ranks"];
  ASSERT_EQ(ranks.size(), 3);
  for (const Json& rank : ranks) {
    const Json& exchange = rank["steps"][2];
    EXPECT_EQ(exchange["name"], "exchange");
    EXPECT_GT(exchange["bytes"], 5000);
  }
}

TEST_F(TransposeOnRanks, AFailureOnAnyRankGivesOneMessageAndNoFile) {
  folder.write("bad.tns", "1 1 1\n1 x 1\n");
  EXPECT_THAT(error_from(mpirun(3) + "yoke transpose bad.tns -o out.tns", 2), HasSubstr("line 2"));
  folder.write("a.tns", "1 1 1\n2 2 1\n3 3 1\n4 4 1\n");
  const std::string program = "yoke transpose a.tns -o out.tns --device cpu";
  EXPECT_THAT(error_from(mpirun(2) + program + " --split 0", 2), HasSubstr("for one process"));
  EXPECT_THAT(error_from(mpirun(1) + program + " : -np 1 " + program + " --memory-limit 8", 3),
              testing::ContainsRegex("error: rank 1 .* needs more memory"));
  EXPECT_NE(run("test -e out.tns").status, 0);
}

}  // namespace
}  // namespace yoke::test

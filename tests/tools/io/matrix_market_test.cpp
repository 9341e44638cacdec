#include <unistd.h>

#include <array>
#include <thread>

#include "gallery/named_input.hpp"
#include "io/line_reader.hpp"
#include "tools/io/matrix_files.hpp"

namespace yoke::test {
namespace {

using namespace std::complex_literals;
using MatrixMarket = MatrixFiles;

std::string real(std::string_view body) {
  return coordinate("real general", body);
}

/// A diagonal matrix of many blocks of text. Entry k is on line k + 2.
std::string long_file(Index declared, Index listed, std::string_view line_end = "\n") {
  std::string text = real(fmt::format("{0} {0} {1}{2}", listed, declared, line_end));
  for (Index k = 1; k <= listed; ++k) text += fmt::format("{0} {0} {0}.5{1}", k, line_end);
  return text;
}

TEST_F(MatrixMarket, ReadsEachField) {
  EXPECT_EQ(whole(real("2 3 2\n2 3 -1.5\n1 1 4\n")), (Rows{{4, 0, 0}, {0, 0, -1.5}}));
  EXPECT_EQ(whole(coordinate("integer general", "1 1 1\n1 1 -7\n")), (Rows{{-7}}));
  EXPECT_EQ(whole(coordinate("complex general", "1 1 1\n1 1 2 -3\n")), (Rows{{2.0 - 3i}}));
  hints.pattern = io::PatternValues::ones;
  EXPECT_EQ(whole(coordinate("pattern general", "1 2 2\n1 2\n1 2\n")), (Rows{{0, 1}}));
  EXPECT_EQ(sparse(real("0 0 0\n")).matrix, SparseMatrix());
}

TEST_F(MatrixMarket, ReadsArraysByColumns) {
  const std::string array = "%%MatrixMarket matrix array ";
  EXPECT_EQ(whole(array + "real general\n2 2\n1\n2\n3\n4\n"), (Rows{{1, 3}, {2, 4}}));
  EXPECT_THAT(dense(array + "real symmetric\n2 2\n1\n2\n3\n").matrix.values,
              ElementsAre(1, 2, 2, 3));
  EXPECT_EQ(whole(array + "real skew-symmetric\n3 3\n1\n2\n3\n"),
            (Rows{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
  EXPECT_THAT(refusal(array + "real general\n2 2\n1 2\n3 4\n"),
              HasSubstr("line 3: an entry of this file has 1 field,"));
}

TEST_F(MatrixMarket, ReadsRightHandSides) {
  EXPECT_EQ(dense(real("2 2 1\n1 2 5\n")).matrix, (DenseMatrix{2, 2, false, {0, 0, 5, 0}}));
  const io::DenseInput vector = dense("%%MatrixMarket vector array complex general\n1\n1 2\n");
  EXPECT_EQ(vector.matrix, (DenseMatrix{1, 1, true, {1, 2}}));
  EXPECT_TRUE(vector.is_vector);
}

TEST_F(MatrixMarket, SumsDuplicatesAndKeepsZeros) {
  const SparseMatrix a = sparse(real("2 1 3\n2 1 1\n1 1 0\n2 1 2\n")).matrix;
  EXPECT_THAT(a.indices, ElementsAre(0, 1));
  EXPECT_THAT(a.values, ElementsAre(0, 3));
  EXPECT_THAT(refusal(real("2 1 2\n2 1 1e308\n2 1 1e308\n")),
              HasSubstr("entry (2, 1), with any duplicates, comes to inf"));
}

TEST_F(MatrixMarket, ReadsNumbersAsTheyAreSpelt) {
  EXPECT_THAT(sparse(real("7 1 7\n1 1 1.5D+02\n2 1 +.30\n3 1 2.\n4 1 1e-999\n5 1 4.9d-324\n"
                          "6.0e0 +1 0.1234567890123456789012d0\n7 1 9007199254740993\n"))
                  .matrix.values,
              ElementsAre(150, 0.3, 2, 0, 4.9e-324, 0.1234567890123456789012, 9007199254740992));
}

TEST_F(MatrixMarket, ReadsFortransThreeDigitExponents) {
  EXPECT_THAT(sparse(real("2 1 2\n1 1 0.3125000-104\n2 1 -1.0+100\n")).matrix.values,
              ElementsAre(0.3125e-104, -1e100));
  for (const std::string word : {"1-100", "1.0-10", "1.0-1000", "1.0e1-100"}) {
    EXPECT_THAT(refusal(real("1 1 1\n1 1 " + word)), HasSubstr("is not a number")) << word;
  }
}

TEST_F(MatrixMarket, TripletsThatCouldBeADenseMatrixNeedTheirShape) {
  const std::string text = "2 1 1\n1 2 1\n1 1 2\n";
  EXPECT_THAT(refusal(text), HasSubstr("dense 3 x 3"));
  hints.shape = {2, 2};
  EXPECT_EQ(whole(text), (Rows{{2, 1}, {1, 0}}));
}

TEST_F(MatrixMarket, DoesNotRoundTwice) {
  // Rounded to 64 bits, these fall midway between two doubles, and would then go the wrong way.
  EXPECT_THAT(
      sparse(real("2 1 2\n1 1 7.4662414513296e25\n2 1 1.87181655868889250e39\n")).matrix.values,
      ElementsAre(7.4662414513296e25, 1.87181655868889250e39));
}

TEST_F(MatrixMarket, ReadsTextAsEditorsSaveIt) {
  const std::string text = real("1 1 1\r\r1\t1\xc2\xa0 8 % eight");
  EXPECT_EQ(whole("\xef\xbb\xbf\n" + text), (Rows{{8}}));
  EXPECT_EQ(whole(real("% r\xe9sum\xe9\n1 1 1\n1 1 8 % \xb5m\n")), (Rows{{8}}));
  std::string utf16 = "\xff\xfe";
  for (const char c : real("1 1 1\r\n1 1 8\r\n")) utf16 += {c, '\0'};
  EXPECT_EQ(whole(utf16), (Rows{{8}}));
}

TEST_F(MatrixMarket, NamesTheLineOfABadEntry) {
  for (const auto& [entry, cause] : std::vector<std::array<std::string, 2>>{
           {"1 1 NaN", "'NaN' is not a finite number"},
           {"1 1 -inf", "'-inf' is not a finite number"},
           {"1 1 1e999", "too large"},
           {"1 1 1,5", "use a decimal point"},
           {"1 1 1e", "not a number"},
           {"1 1.5", "has 3 fields"},
           {"1 1-5", "has 3 fields"},
           {"1 1 1 0", "has 3 fields"},
           {"3 1 1", "row index '3' is not in the range from 1 to 2"},
           {"18446744073709551617 1 1", "row index"},
           {"1 0 1", "counts from 1"}}) {
    EXPECT_THAT(refusal(real("2 2 2\n% note\n\n2 2 1\n" + entry + '\n')),
                AllOf(HasSubstr("input, line 6: "), HasSubstr(cause)));
  }
}

TEST_F(MatrixMarket, RefusesBadHeaders) {
  EXPECT_THAT(refusal(""), HasSubstr("line 1: the file is empty"));
  EXPECT_THAT(refusal("2 2 1\n1 1 1\n"), HasSubstr("--size-line"));
  EXPECT_THAT(refusal("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"),
              HasSubstr("line 1: this is a Git LFS pointer"));
  EXPECT_THAT(refusal(coordinate("real", "")), HasSubstr("line 1: the banner needs four"));
  EXPECT_THAT(refusal(coordinate("real lower", "")), HasSubstr("line 1: the banner has 'lower'"));
  EXPECT_THAT(refusal(real("% only\n")), HasSubstr("line 2: the file ends before"));
  EXPECT_THAT(refusal(real("2 2\n")), HasSubstr("line 2: the size line"));
  EXPECT_THAT(refusal(real("2 -2 0\n")), HasSubstr("line 2: the size '-2'"));
  EXPECT_THAT(refusal(coordinate("real symmetric", "2 3 0\n")), HasSubstr("must be square"));
}

TEST_F(MatrixMarket, ChecksClaimsBeforeAllocating) {
  EXPECT_THAT(refusal(real("9 9 1000000000000\n1 1 1\n")),
              HasSubstr("line 2: the header declares 1000000000000 entries"));
  EXPECT_THAT(refusal("%%MatrixMarket matrix array real general\n1000000 1000000\n1\n"),
              HasSubstr("line 2: the header declares"));
  EXPECT_THAT(refusal<MemoryError>(real("100000000000000 100000000000000 1\n1 1 1\n")),
              HasSubstr("PiB"));
  options.memory_limit = 1 << 20;
  EXPECT_THAT(refusal<MemoryError>(real("1000 1000 0\n"), read_dense_file), HasSubstr("7.63 MiB"));
}

TEST_F(MatrixMarket, GivesOneResultForAnyThreadsAndLineEnds) {
  constexpr Index n = 150'000;
  options.threads = 1;
  const SparseMatrix expected = sparse(long_file(n, n)).matrix;
  EXPECT_EQ(expected.values.back(), n + 0.5);
  options.threads = 5;
  for (const char* line_end : {"\n", "\r\n", "\r"}) {
    EXPECT_TRUE(sparse(long_file(n, n, line_end)).matrix == expected);
    EXPECT_THAT(refusal(long_file(n + 1, n, line_end)),
                HasSubstr("line 150002: the file ends after 150000 of the 150001 entries"));
  }
}

TEST_F(MatrixMarket, ReportsTheFirstFaultOnAnyThreads) {
  std::string two_faults = long_file(150'000, 150'000);
  two_faults[two_faults.find("\n70000 ") + 1] = 'x';
  two_faults[two_faults.find("\n100000 ") + 1] = 'y';
  for (const int threads : {1, 5}) {
    options.threads = threads;
    EXPECT_THAT(refusal(two_faults), HasSubstr("line 70002: the row index 'x0000'"));
    EXPECT_THAT(refusal(long_file(99'999, 150'000)), HasSubstr("line 100002: there are more"));
  }
}

TEST_F(MatrixMarket, CountsACrlfThatStraddlesTwoBlocksOnce) {
  const std::string fills_block = "1 1 1" + std::string(io::max_line_bytes - 6, ' ') + '\r';
  EXPECT_THAT(refusal(real("1 1 1\n" + fills_block + "\nx\n")), HasSubstr("line 4: "));
}

TEST_F(MatrixMarket, RefusesEndlessLines) {
  const std::string endless(2 * io::max_line_bytes, '1');
  EXPECT_THAT(refusal(real(endless)), HasSubstr("line 2: the line is longer"));
  EXPECT_THAT(refusal(real("1 1 1\n\n" + endless)), HasSubstr("line 4: the line is longer"));
}

TEST_F(MatrixMarket, ReadsAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const std::jthread writer([&] {
    const std::string text = long_file(50'000, 50'000);
    EXPECT_EQ(write(ends[1], text.data(), text.size()), std::ssize(text));
    close(ends[1]);
  });
  EXPECT_EQ(io::read_sparse(fmt::format("/dev/fd/{}", ends[0])).matrix.entries(), 50'000);
  close(ends[0]);
}

TEST_F(MatrixMarket, NamesAFileThatCannotBeRead) {
  EXPECT_THAT([] { io::read_sparse("absent.mtx"); },
              testing::ThrowsMessage<InputError>(HasSubstr("absent.mtx: cannot be read: No such")));
  EXPECT_THAT([] { io::read_sparse("/"); },
              testing::ThrowsMessage<InputError>(HasSubstr("Is a directory")));
}

TEST_F(MatrixMarket, IsCancelledFromTheCallersThread) {
  const std::thread::id caller = std::this_thread::get_id();
  int calls = 0;
  options.threads = 2;
  options.progress = [&](const Progress& progress) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_EQ(progress.task, "read");
    return ++calls < 3;
  };
  EXPECT_THROW(sparse(long_file(400'000, 400'000)), Cancelled);
}

}  // namespace
}  // namespace yoke::test

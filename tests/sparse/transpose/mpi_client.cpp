// A user's MPI program, which distributed_test.cpp starts on four ranks.

#include <gmock/gmock.h>
#include <mpi.h>

#include <complex>
#include <vector>
#include <yoke/yoke.hpp>

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Value = std::complex<double>;

constexpr int columns = 300;

int rank_in(MPI_Comm communicator) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

struct Rows {
  std::vector<std::int64_t> starts{0};
  std::vector<std::int32_t> indices;
  std::vector<Value> values;

  [[nodiscard]] yoke::CompressedPattern pattern() const {
    return {std::ssize(starts) - 1, columns, starts.data(), indices.data()};
  }
  [[nodiscard]] Rows block(int first, int end) const {
    Rows part{{starts.begin() + first, starts.begin() + end + 1},
              {indices.begin() + starts[first], indices.begin() + starts[end]},
              {values.begin() + starts[first], values.begin() + starts[end]}};
    for (std::int64_t& start : part.starts) start -= starts[first];
    return part;
  }
  bool operator==(const Rows&) const = default;
};

Rows room_for(std::int64_t rows, std::int64_t entries) {
  return {std::vector<std::int64_t>(rows + 1, -1), std::vector<std::int32_t>(entries, -1),
          std::vector<Value>(entries)};
}

/// 200 unsorted rows, with duplicates and empty rows and columns.
Rows matrix() {
  Rows rows;
  for (int row = 0; row < 200; ++row) {
    for (int k = 0; k < row % 50 * 9; ++k) {
      rows.indices.push_back((row + k * k * 7) % (columns / 2) * 2);
      rows.values.emplace_back(row, k);
    }
    rows.starts.push_back(std::ssize(rows.indices));
  }
  return rows;
}

/// Rank k has the rows from `row_cuts[k]`, and gets those from `column_cuts[k]`.
void expect_the_transpose(MPI_Comm communicator, const std::vector<int>& row_cuts,
                          const std::vector<int>& column_cuts) {
  yoke::Context context({.device = "cpu", .threads = 1});
  const Rows whole = matrix();
  Rows expected = room_for(columns, whole.starts.back());
  transpose_matrix(context, whole.pattern(), {expected.starts.data(), expected.indices.data()},
                   {whole.values.data(), expected.values.data(), true});

  const int rank = rank_in(communicator);
  const Rows own = whole.block(row_cuts[rank], row_cuts[rank + 1]);
  const yoke::RowBlock block{MPI_Comm_c2f(communicator), own.pattern(),
                             column_cuts[rank + 1] - column_cuts[rank]};
  Rows found = room_for(block.output_rows, transposed_entries(context, block));
  transpose_row_blocks(context, block, {found.starts.data(), found.indices.data()},
                       {own.values.data(), found.values.data(), true});
  EXPECT_TRUE(found == expected.block(column_cuts[rank], column_cuts[rank + 1]));
}

TEST(RowBlocks, AreThoseOfOneProcessThoughSomeAreEmpty) {
  expect_the_transpose(MPI_COMM_WORLD, {0, 50, 100, 150, 200}, {0, 75, 150, 225, 300});
  expect_the_transpose(MPI_COMM_WORLD, {0, 0, 199, 199, 200}, {0, 1, 2, 300, 300});
  expect_the_transpose(MPI_COMM_SELF, {0, 200}, {0, 300});
}

TEST(RowBlocks, KeepToTheirCommunicatorAndLeaveItsMessagesAlone) {
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD) % 2, 0, &pair);
  int received = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, pair, &request);
  expect_the_transpose(pair, {0, 120, 200}, {0, 100, 300});
  const int sent = 42;
  MPI_Send(&sent, 1, MPI_INT, 1 - rank_in(pair), 0, pair);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
  MPI_Comm_free(&pair);
}

/// A call that is in order until a test spoils it on rank 2.
class OnOneRank : public testing::Test {
 protected:
  template <class Error>
  void expect_on_all(const std::string& words) {
    yoke::Context context(options);
    EXPECT_THAT([&] { transpose_row_blocks(context, block, output, values); },
                ThrowsMessage<Error>(HasSubstr(words)));
    if (std::is_same_v<Error, yoke::InputError>) {
      EXPECT_TRUE(found == room_for(75, 50'000));
    }
  }

  const bool is_spoilt = rank_in(MPI_COMM_WORLD) == 2;
  Rows own = matrix().block(0, 50);
  Rows found = room_for(75, 50'000);
  yoke::ContextOptions options{.device = "cpu", .threads = 1};
  yoke::RowBlock block{MPI_Comm_c2f(MPI_COMM_WORLD), own.pattern(), 75};
  yoke::CompressedOutput output{found.starts.data(), found.indices.data()};
  yoke::MovedValues values{own.values.data(), found.values.data()};
};

TEST_F(OnOneRank, AnIndexOutOfRange) {
  if (is_spoilt) own.indices[7] = columns;
  expect_on_all<yoke::InputError>(is_spoilt ? "entry 7" : "rank 2: entry 7");
}

TEST_F(OnOneRank, AnotherLength) {
  if (is_spoilt) ++block.rows.length;
  expect_on_all<yoke::InputError>("301 on rank 2");
}

TEST_F(OnOneRank, TooFewOutputRows) {
  if (is_spoilt) --block.output_rows;
  expect_on_all<yoke::InputError>("must add up to 300");
}

TEST_F(OnOneRank, NoRoomForTheIndices) {
  if (is_spoilt) output.indices = {};
  expect_on_all<yoke::InputError>("output indices is null");
}

TEST_F(OnOneRank, NoValues) {
  if (is_spoilt) values = {};
  expect_on_all<yoke::InputError>("0 bytes on one rank, but 16");
}

TEST_F(OnOneRank, TooLittleMemory) {
  if (is_spoilt) options.memory_limit = 100;
  expect_on_all<yoke::MemoryError>("the transposition needs");
}

TEST_F(OnOneRank, AMissingDevice) {
  if (is_spoilt) options.device = "cuda:99";
  expect_on_all<yoke::DeviceError>(is_spoilt ? "" : "rank 2: ");
}

TEST_F(OnOneRank, ACancellation) {
  if (is_spoilt) options.progress = [](const yoke::Progress&) { return false; };
  expect_on_all<yoke::Cancelled>("cancelled");
}

void expect_a_refusal(int communicator, const std::string& words) {
  yoke::Context context;
  EXPECT_THAT(
      [&] { return transposed_entries(context, {communicator, Rows().pattern(), columns}); },
      ThrowsMessage<yoke::InputError>(HasSubstr(words)));
}

TEST(RowBlocks, NeedACommunicator) {
  expect_a_refusal(MPI_Comm_c2f(MPI_COMM_NULL), "null or unknown");
  expect_a_refusal(12345, "null or unknown");
}

}  // namespace

/// Open MPI leaks in plugins that it has unloaded, so no suppression can name them.
// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage)
extern "C" int __lsan_is_turned_off() {
  return 1;
}

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  expect_a_refusal(0, "MPI is not running");
  MPI_Init(&argc, &argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}

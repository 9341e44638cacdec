#include "comm/polling.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace yoke::comm {
namespace {

using testing::ElementsAre;

std::vector<Index> ends_of_pieces(std::size_t bytes, std::size_t longest) {
  std::vector<Index> ends;
  for (const Range piece : pieces_of(bytes, longest)) {
    EXPECT_EQ(piece.begin, ends.empty() ? 0 : ends.back());
    ends.push_back(piece.end);
  }
  return ends;
}

TEST(Pieces, CoverAMessageAndOnlyALongOneSendsAByteAhead) {
  EXPECT_THAT(ends_of_pieces(0, 100'000), ElementsAre());
  EXPECT_THAT(ends_of_pieces(65'536, 100'000), ElementsAre(65'536));
  EXPECT_THAT(ends_of_pieces(65'537, 100'000), ElementsAre(1, 65'537));
  EXPECT_THAT(ends_of_pieces(250'000, 100'000), ElementsAre(1, 100'001, 200'001, 250'000));
  EXPECT_THAT(ends_of_pieces(10, 4), ElementsAre(4, 8, 10));
}

class Flagged final : public Request {
 public:
  explicit Flagged(const bool& is_done) : is_done_(is_done) {}
  bool done() override { return is_done_; }
  void withdraw() override {}

 private:
  const bool& is_done_;
};

TEST(Requests, MayBeMovingOnlyWhileAPartnerThatHasComeIsUnfinished) {
  struct Partner {
    bool first = false;
    bool rest = false;
    bool sent = false;
  };
  std::array<Partner, 2> partners;
  Requests requests;
  for (int rank = 0; const Partner& partner : partners) {
    requests.add(rank, std::make_unique<Flagged>(partner.sent));
    requests.add_receive(rank, std::make_unique<Flagged>(partner.first));
    requests.add_receive(rank++, std::make_unique<Flagged>(partner.rest));
  }
  EXPECT_FALSE(requests.may_be_moving());
  partners[1].first = true;
  EXPECT_TRUE(requests.may_be_moving());
  partners[1].rest = true;
  EXPECT_TRUE(requests.may_be_moving());
  partners[1].sent = true;
  EXPECT_FALSE(requests.may_be_moving());
  EXPECT_FALSE(requests.are_done());
  partners[0] = partners[1];
  EXPECT_TRUE(requests.are_done());
}

TEST(Requests, MayBeMovingToAPartnerThatSendsNothing) {
  const bool is_done = false;
  Requests requests;
  requests.add(1, std::make_unique<Flagged>(is_done));
  EXPECT_TRUE(requests.may_be_moving());
}

}  // namespace
}  // namespace yoke::comm

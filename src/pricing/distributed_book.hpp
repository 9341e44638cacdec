#pragma once

#include <span>
#include <vector>

#include "comm/group.hpp"
#include "core/ledger.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

/// Rank 0's book, dealt out so that the ranks have about equal work.
///
/// What a contract costs is known only once it is priced, and ranges from a closed form to
/// millions of nodes. But like contracts cost alike. So the book is sorted by kind and dealt like
/// cards, which gives each rank the same mix whatever the order of the rows.
class DistributedBook {
 public:
  /// `book` is empty on the other ranks.
  DistributedBook(comm::Group ranks, std::span<const Contract> book);

  [[nodiscard]] std::span<const Contract> local_contracts() const { return hand_; }

  /// From the quotes of each hand, those of the book on rank 0. Enters all messages in `ledger`.
  [[nodiscard]] std::vector<Quote> collect(std::span<const Quote> own, Ledger& ledger) const;

 private:
  comm::Group ranks_;
  std::vector<Index> places_;  ///< in the book, of one hand after another
  std::vector<Contract> hand_;
  Step dealing_;
};

}  // namespace yoke::pricing

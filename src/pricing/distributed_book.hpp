#pragma once

#include <span>
#include <vector>

#include "comm/group.hpp"
#include "core/ledger.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

/// Rank 0's book, distributed so that the ranks have about equal work.
///
/// A contract's cost is known only after pricing, and ranges from a closed form to millions of
/// nodes. But similar contracts have similar costs, so the book is sorted by kind and distributed
/// round-robin. Each rank then gets the same mix whatever the order of the rows.
class DistributedBook {
 public:
  /// `book` is empty on the other ranks.
  DistributedBook(comm::Group ranks, std::span<const Contract> book);

  [[nodiscard]] std::span<const Contract> local_contracts() const { return local_; }

  /// Gathers each rank's quotes on rank 0, in the book's order. Records all messages in `ledger`.
  [[nodiscard]] std::vector<Quote> collect(std::span<const Quote> own, Ledger& ledger) const;

 private:
  comm::Group ranks_;
  std::vector<Index> places_;  ///< the contracts' indices in the book, grouped by rank
  std::vector<Contract> local_;
  Step scattering_;
};

}  // namespace yoke::pricing

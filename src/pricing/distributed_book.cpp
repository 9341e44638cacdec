#include "pricing/distributed_book.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "comm/all_to_all.hpp"

namespace yoke::pricing {
namespace {

static_assert(std::is_trivially_copyable_v<Contract> && std::is_trivially_copyable_v<Quote>);

/// The properties that determine a contract's cost, the most important first.
auto kind_of(const Contract& contract) {
  const bool has_two_rates = contract.borrow_rate.value_or(contract.rate) > contract.rate;
  const double variance = contract.volatility * contract.volatility * contract.maturity;
  return std::tuple(contract.exercise, contract.payoff, has_two_rates, contract.dividend > 0,
                    contract.dates_per_year, variance, contract.strike / contract.spot);
}

std::vector<Index> places_by_rank(std::span<const Contract> book, int ranks) {
  std::vector<Index> by_kind(book.size());
  std::iota(by_kind.begin(), by_kind.end(), 0);
  std::ranges::sort(by_kind, {}, [&](Index k) { return std::pair(kind_of(book[k]), k); });
  std::vector<Index> places;
  places.reserve(book.size());
  for (int rank = 0; rank < ranks; ++rank) {
    for (std::size_t k = rank; k < book.size(); k += ranks) places.push_back(by_kind[k]);
  }
  return places;
}

}  // namespace

DistributedBook::DistributedBook(comm::Group ranks, std::span<const Contract> book)
    : ranks_(std::move(ranks)), places_(places_by_rank(book, ranks_.size())) {
  std::vector<Contract> grouped(book.size());
  std::ranges::transform(places_, grouped.begin(), [&](Index place) { return book[place]; });
  comm::AllToAll scatter(ranks_, even_deal(ranks_, std::ssize(book)));
  local_.resize(scatter.incoming());
  scatter.pass(grouped.data(), local_.data(), sizeof(Contract));
  scattering_ = scatter.step("deal");
}

std::vector<Quote> DistributedBook::collect(std::span<const Quote> own, Ledger& ledger) const {
  comm::AllToAll gather(ranks_, {std::ssize(own)});
  std::vector<Quote> by_rank(gather.incoming());
  gather.pass(own.data(), by_rank.data(), sizeof(Quote));
  ledger.add(scattering_);
  ledger.add(gather.step("gather"));

  std::vector<Quote> quotes(by_rank.size());
  for (std::size_t k = 0; k < by_rank.size(); ++k) quotes[places_[k]] = by_rank[k];
  return quotes;
}

}  // namespace yoke::pricing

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

std::vector<Index> places_by_hand(std::span<const Contract> book, int hands) {
  std::vector<Index> by_kind(book.size());
  std::iota(by_kind.begin(), by_kind.end(), 0);
  std::ranges::sort(by_kind, {}, [&](Index k) { return std::pair(kind_of(book[k]), k); });
  std::vector<Index> places;
  places.reserve(book.size());
  for (int hand = 0; hand < hands; ++hand) {
    for (std::size_t k = hand; k < book.size(); k += hands) places.push_back(by_kind[k]);
  }
  return places;
}

}  // namespace

DistributedBook::DistributedBook(comm::Group ranks, std::span<const Contract> book)
    : ranks_(std::move(ranks)), places_(places_by_hand(book, ranks_.size())) {
  std::vector<Contract> hands(book.size());
  std::ranges::transform(places_, hands.begin(), [&](Index place) { return book[place]; });
  comm::AllToAll deal(ranks_, even_deal(ranks_, std::ssize(book)));
  hand_.resize(deal.incoming());
  deal.pass(hands.data(), hand_.data(), sizeof(Contract));
  dealing_ = deal.step("deal");
}

std::vector<Quote> DistributedBook::collect(std::span<const Quote> own, Ledger& ledger) const {
  comm::AllToAll gather(ranks_, {std::ssize(own)});
  std::vector<Quote> by_hand(gather.incoming());
  gather.pass(own.data(), by_hand.data(), sizeof(Quote));
  ledger.add(dealing_);
  ledger.add(gather.step("gather"));

  std::vector<Quote> quotes(by_hand.size());
  for (std::size_t k = 0; k < by_hand.size(); ++k) quotes[places_[k]] = by_hand[k];
  return quotes;
}

}  // namespace yoke::pricing

#include "pricing/distributed_book.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "comm/all_to_all.hpp"

namespace yoke::pricing {
namespace {

static_assert(std::is_trivially_copyable_v<Quote>);

/// Calls `visit` for each part of a contract, to write it as numbers or to read it.
template <class ContractOrConst, class Visit>
void visit_terms(ContractOrConst& c, Visit visit) {
  std::apply([&](auto&... term) { (visit(term), ...); },
             std::tie(c.payoff, c.exercise, c.spot, c.strike, c.maturity, c.volatility, c.rate,
                      c.borrow_rate, c.dividend, c.dates_per_year, c.strike2, c.weight2, c.is_short,
                      c.barrier_type, c.barrier, c.rebate, c.exercise_dates, c.market));
}

constexpr std::array market_lists{&Market::rates, &Market::borrow_rates, &Market::yields,
                                  &Market::volatilities, &Market::dividends};

/// Appends contracts to a message. A market is written where it first occurs, and is a number from
/// then on.
class Packer {
 public:
  explicit Packer(std::vector<double>& words) : words_(words) {}

  template <class Number>
  void operator()(const Number& number) {
    if constexpr (std::is_enum_v<Number>) {
      words_.push_back(static_cast<int>(number));
    } else {
      words_.push_back(static_cast<double>(number));
    }
  }
  void operator()(const std::optional<double>& number) { (*this)(number.value_or(NAN)); }
  void operator()(const Market::Pillar& pillar) {
    words_.insert(words_.end(), {pillar.time, pillar.value});
  }

  template <class Item>
  void operator()(const std::vector<Item>& items) {
    (*this)(items.size());
    for (const Item& item : items) (*this)(item);
  }

  void operator()(const std::shared_ptr<const Market>& market) {
    const auto [known, is_new] = markets_.try_emplace(market.get(), markets_.size());
    (*this)(known->second);
    if (!is_new) return;
    for (const auto list : market_lists) (*this)((*market).*list);
  }

 private:
  std::vector<double>& words_;
  std::unordered_map<const Market*, std::size_t> markets_{{nullptr, 0}};
};

class Unpacker {
 public:
  explicit Unpacker(const double* words) : next_(words) {}

  [[nodiscard]] const double* next() const { return next_; }

  template <class Number>
  void operator()(Number& number) {
    if constexpr (std::is_same_v<Number, double>) {
      number = *next_++;
    } else {
      number = static_cast<Number>(count());
    }
  }
  void operator()(std::optional<double>& number) {
    if (const double word = *next_++; !std::isnan(word)) number = word;
  }
  void operator()(Market::Pillar& pillar) { pillar = {*next_++, *next_++}; }

  template <class Item>
  void operator()(std::vector<Item>& items) {
    items.resize(count());
    for (Item& item : items) (*this)(item);
  }

  void operator()(std::shared_ptr<const Market>& market) {
    const std::size_t number = count();
    if (number == markets_.size()) {
      Market read;
      for (const auto list : market_lists) (*this)(read.*list);
      markets_.push_back(std::make_shared<const Market>(std::move(read)));
    }
    market = markets_[number];
  }

 private:
  std::size_t count() { return static_cast<std::size_t>(*next_++); }

  const double* next_;
  std::vector<std::shared_ptr<const Market>> markets_{nullptr};
};

/// The properties that determine a contract's cost, the most important first.
auto kind_of(const Contract& contract) {
  const bool has_two_rates = contract.borrow_rate.value_or(contract.rate) > contract.rate;
  const double variance = contract.volatility * contract.volatility * contract.maturity;
  return std::tuple(contract.barrier_type, contract.market != nullptr, contract.exercise,
                    contract.payoff, has_two_rates, contract.dividend > 0, contract.dates_per_year,
                    variance, contract.strike / contract.spot);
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
  std::vector<double> sent;
  std::vector<Index> counts;
  for (Index first = 0; const Index contracts : even_deal(ranks_, std::ssize(book))) {
    const Index before = std::ssize(sent);
    Packer packer(sent);
    for (const Index place : std::span(places_).subspan(first, contracts))
      visit_terms(book[place], std::ref(packer));
    counts.push_back(std::ssize(sent) - before);
    first += contracts;
  }
  comm::AllToAll scatter(ranks_, counts);
  std::vector<double> received(scatter.incoming());
  scatter.pass(sent.data(), received.data(), sizeof(double));
  for (Unpacker unpacker(received.data()); unpacker.next() != received.data() + received.size();)
    visit_terms(local_.emplace_back(), std::ref(unpacker));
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

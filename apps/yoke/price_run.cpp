#include "price_run.hpp"

#include <fmt/format.h>

#include "pricing/distributed_book.hpp"
#include "pricing/implied.hpp"
#include "rank_report.hpp"

namespace yoke::cli {
namespace {

constexpr Index rows_cross_checked = 8;

/// What rank 0 tells the others next.
struct Order {
  enum class Kind : std::uint8_t { bind, price, finish };

  Kind kind = Kind::finish;
  device::Workload share;  ///< of each rank, to bind it to a device
  pricing::Request request;
};

/// Every rank has one, and carries out the same orders.
class RankPricer {
 public:
  explicit RankPricer(Invocation& invocation) : invocation_(&invocation) {}

  /// The order and the book are rank 0's, and so are the quotes. The order is passed to all.
  std::vector<Quote> carry_out(Order& order, std::span<const Contract> book = {}) {
    const comm::Group& ranks = invocation_->ranks().all();
    ranks.broadcast(std::span(&order, 1), 0);
    if (order.kind == Order::Kind::bind) device_ = &invocation_->bind_rank(order.share);
    if (order.kind == Order::Kind::finish) report_ranks(*invocation_);
    if (order.kind != Order::Kind::price) return {};
    const pricing::DistributedBook distributed(ranks, book);
    ContextState& context = invocation_->context();
    return distributed.collect(
        pricing::price_on(context, *device_, distributed.local_contracts(), order.request),
        context.ledger());
  }

 private:
  Invocation* invocation_;
  device::Device* device_ = nullptr;
};

pricing::Pricer pricer_on_ranks(Invocation& invocation, device::Workload whole, double times) {
  const double share = times / invocation.ranks().all().size();
  whole.flops *= share;
  whole.transfer_bytes *= share;
  RankPricer ranks(invocation);
  Order binding{Order::Kind::bind, whole};
  ranks.carry_out(binding);
  return [ranks](std::span<const Contract> book, const pricing::Request& request) mutable {
    Order order{Order::Kind::price, {}, request};
    return ranks.carry_out(order, book);
  };
}

/// The contracts of the rows that have no fault and are `wanted`.
class Selection {
 public:
  template <class Wanted>
  Selection(const pricing::Book& book, Wanted wanted) : contracts_(book.contracts) {
    for (Index row = 0; row < book.rows(); ++row) {
      if (book.faults[row].empty() && wanted(row)) rows_.push_back(row);
    }
    if (std::ssize(rows_) == book.rows()) return;
    for (const Index row : rows_) copies_.push_back(book.contracts[row]);
    contracts_ = copies_;
  }

  explicit Selection(const pricing::Book& book) : Selection(book, [](Index) { return true; }) {}

  [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }
  [[nodiscard]] std::span<const Contract> contracts() const { return contracts_; }

 private:
  std::vector<Index> rows_;
  std::vector<Contract> copies_;
  std::span<const Contract> contracts_;
};

/// Gives a fault to each row whose price missed the tolerance or was contradicted, and moves the
/// other quotes to their rows.
void reject_failures(pricing::Book& book, std::span<const Index> rows, Valuation& found) {
  std::vector<Quote>& quotes = found.quotes;
  for (auto& [k, other_price] : found.check.contradictions) {
    book.faults[rows[k]] = fmt::format("the price {} failed its check: another method gives {}",
                                       quotes[k].price, other_price);
    k = rows[k];
  }
  for (Index& k : found.check.unconfirmed) k = rows[k];
  quotes.resize(book.rows());
  for (Index k = std::ssize(rows) - 1; k >= 0; --k) {
    const Quote quote = std::exchange(quotes[k], Quote());
    std::string& fault = book.faults[rows[k]];
    if (std::isnan(quote.price)) fault = pricing::failure_of(quote);
    if (fault.empty()) quotes[rows[k]] = quote;
  }
}

}  // namespace

PricingRun::PricingRun(Invocation& invocation, const PricingOptions& options)
    : invocation_(invocation), options_(options), is_alone_(invocation.ranks().all().size() == 1) {
  // A rank's context is created only after its binding, which depends on the book.
  if (is_alone_) invocation.context();
}

void PricingRun::follow(Invocation& invocation) {
  RankPricer ranks(invocation);
  for (Order order{Order::Kind::bind}; order.kind != Order::Kind::finish;) ranks.carry_out(order);
}

void PricingRun::finish() {
  Order order;
  if (!is_alone_) RankPricer(invocation_).carry_out(order);
}

Valuation PricingRun::value(pricing::Book& book, double scenarios) {
  const Stopwatch pricing;
  Valuation found;
  std::optional<Selection> priced(std::in_place, book);
  found.valid_rows = priced->rows();
  const double times =
      1 + scenarios + (book.has_market_prices ? pricing::prices_per_volatility : 0);
  pricer_ = is_alone_
                ? pricing::pricer_for(invocation_.context(), priced->contracts(), options_, times)
                : pricer_on_ranks(invocation_,
                                  pricing::checked_workload(priced->contracts(), options_), times);
  if (book.has_market_prices) {
    imply_volatilities(book, found);
    priced.emplace(book);
  }
  found.quotes = pricer_(priced->contracts(), options_);
  invocation_.add_seconds("price", pricing.seconds());

  const Stopwatch checking;
  found.check = pricing::cross_check(invocation_.context(), priced->contracts(), found.quotes,
                                     rows_cross_checked);
  invocation_.add_seconds("check", checking.seconds());
  reject_failures(book, priced->rows(), found);
  return found;
}

void PricingRun::imply_volatilities(pricing::Book& book, Valuation& found) const {
  const Selection quoted(book,
                         [&](Index row) { return !std::isnan(book.details[row].market_price); });
  std::vector<double> prices;
  for (const Index row : quoted.rows()) prices.push_back(book.details[row].market_price);
  pricing::ResultColumn volatilities{"implied_volatility", std::vector<double>(book.rows(), NAN)};
  pricing::ResultColumn errors{"volatility_error", volatilities.values, true};
  for (std::size_t k = 0; ImpliedVolatility& implied : pricing::implied_volatilities(
                              pricer_, quoted.contracts(), prices, options_)) {
    const Index row = quoted.rows()[k++];
    volatilities.values[row] = implied.volatility;
    errors.values[row] = implied.error;
    book.faults[row] = std::move(implied.fault);
    if (!book.details[row].has_volatility) book.contracts[row].volatility = implied.volatility;
  }
  found.more = {std::move(volatilities), std::move(errors)};
}

}  // namespace yoke::cli

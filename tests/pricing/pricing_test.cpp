#include <gmock/gmock.h>

#include <algorithm>
#include <numbers>

#include "bsde/book/cross_check.hpp"
#include "bsde/book/pricer.hpp"
#include "finite_differences.hpp"
#include "known_prices.hpp"
#include "support/devices.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

using Method = PricingOptions::Method;

class Pricing : public OnDevice {
 protected:
  std::vector<Quote> price(const std::vector<Contract>& book, const PricingOptions& options = {}) {
    return bsde::price(context(), book, options);
  }

  Quote price_one(const Contract& contract, const PricingOptions& options = {}) {
    return price({contract}, options).front();
  }

  void expect_known(const std::vector<KnownPrice>& known, const PricingOptions& options) {
    const std::vector<Quote> quotes = price(contracts_of(known), options);
    for (std::size_t k = 0; k < known.size(); ++k) {
      const Contract& contract = known[k].contract;
      EXPECT_NEAR(quotes[k].price, known[k].price, known[k].allowed) << known[k].name << k;
      EXPECT_LE(quotes[k].error, options.tolerance) << known[k].name << k;
      if (std::isnan(known[k].z)) continue;
      EXPECT_NEAR(contract.volatility * contract.spot * quotes[k].delta, known[k].z, 2e-4);
    }
  }
};
YOKE_ON_EVERY_DEVICE(Pricing);

TEST_P(Pricing, MatchesKnownEuropeanPrices) {
  expect_known(known_europeans(), {.tolerance = 1e-6});
  EXPECT_EQ(context().ledger().steps().front().device, device().info().id());
}

TEST_P(Pricing, MatchesLongstaffAndSchwartzsPuts) {
  expect_known(longstaff_schwartz_puts(Exercise::american), {});
  expect_known(longstaff_schwartz_puts(Exercise::bermudan), {});
}

TEST_P(Pricing, ErrorEstimatesCoverTheDistanceToFiniteDifferences) {
  const std::vector<Contract> book = mixed_book(90, 7);
  static const std::vector<ReferencePrice> references = [&] {
    std::vector<ReferencePrice> prices(book.size());
    std::ranges::transform(book, prices.begin(), [](auto& one) { return reference_price(one, 4); });
    return prices;
  }();
  const std::vector<Quote> quotes = price(book, {.tolerance = 1e-3});
  int covered = 0;
  for (std::size_t k = 0; k < book.size(); ++k) {
    const double distance = std::abs(quotes[k].price - references[k].price);
    EXPECT_LT(distance, 2e-3) << k;
    covered += distance <= quotes[k].error + references[k].uncertainty ? 1 : 0;
  }
  EXPECT_GE(covered, 86);
}

TEST_P(Pricing, BothMethodsAgreeOnEveryKindOfContract) {
  std::vector<Contract> book = bsde::sample_book(60, 3);
  for (std::size_t k = 0; k < book.size(); k += 3) {
    book[k].exercise = Exercise::bermudan;
    book[k].dates_per_year = 4;
  }
  const std::vector<Quote> theta = price(book, {.tolerance = 1e-3});
  const std::vector<Quote> binomial = price(book, {1e-2, Method::binomial});
  for (std::size_t k = 0; k < book.size(); ++k) {
    EXPECT_NEAR(theta[k].price, binomial[k].price, 1e-3 + 2 * binomial[k].error) << k;
    EXPECT_NEAR(theta[k].delta, binomial[k].delta, 2e-2) << k;
  }
}

TEST_P(Pricing, AnAmericanDigitalIsWorthItsFirstPassage) {
  // E[exp(-r t); t < T] for the time t at which the stock reaches the strike, by reflection.
  const double barrier = std::log(1.1);
  const double drift = 0.05 - 0.02;
  const double root = std::sqrt(drift * drift + 2 * 0.05 * 0.04);
  double exact = 0;
  for (const double side : {-1, 1}) {
    exact += std::exp(barrier * (drift + side * root) / 0.04) * 0.5 *
             std::erfc((barrier + side * root) / 0.2 / std::numbers::sqrt2);
  }
  const Contract touch{Payoff::digital_call, Exercise::american, 100, 110, 1, 0.2, 0.05};
  EXPECT_NEAR(price_one(touch, {.tolerance = 1e-6}).price, exact, 1e-6);
}

TEST_P(Pricing, ExtremeContractsHaveTheirLimits) {
  constexpr Exercise american = Exercise::american;
  const std::pair<Contract, double> cases[] = {
      {{Payoff::put, american, 90, 100, 0, 0.2, 0.05}, 10},
      {{Payoff::put, american, 1, 100, 1, 0.2, 0.05}, 99},
      {{Payoff::put, american, 1e4, 100, 1, 0.2, 0.05}, 0},
      {{Payoff::put, american, 90, 100, 1, 0, 0.05}, 10},
      {{Payoff::put, american, 100, 100, 1, 0.2, 0}, 7.965567455},
      {{Payoff::put, american, 50, 100, 1, 0.01, -0.02}, 100 * std::exp(0.02) - 50},
      {{Payoff::call, american, 100, 90, 1, 1e-8, 0.05}, 100 - 90 * std::exp(-0.05)},
      {{Payoff::call, american, 100, 100, 4, 4, 0}, 100 * std::erf(4 / std::numbers::sqrt2)},
      {{Payoff::call, Exercise::european, 100, 100, 10, 50, 0.05}, 100},
      {{Payoff::digital_call, american, 100, 102, 1, 1e-4, 0.05}, 100 / 102.0},
      {{Payoff::digital_put, american, 100, 102, 1, 0.2, 0.05}, 1},
      {{Payoff::straddle, Exercise::european, 100, 80, 1, 1e-6, 0.02, 0.06},
       100 - 80 * std::exp(-0.06)}};
  for (const auto& [contract, exact] : cases) {
    const Quote quote = price_one(contract);
    EXPECT_NEAR(quote.price, exact, 1e-4) << exact;
    EXPECT_LE(quote.error, 1e-3) << exact;
  }
}

TEST_P(Pricing, AWorthlessContractHasAPriceOfZero) {
  const Quote quote = price_one({Payoff::call, Exercise::american, 10, 100, 0.1, 0.2, 0.05});
  EXPECT_THAT((std::array{quote.price, quote.delta, quote.gamma}), testing::Each(0));
}

TEST_P(Pricing, AVolatilityBeyondEveryGridShowsInTheError) {
  // The perpetual put, which this one all but is, is worth 99.92.
  const Quote quote = price_one({Payoff::put, Exercise::american, 100, 100, 1, 40, 0.05}, {1e-2});
  EXPECT_GT(quote.error, std::abs(quote.price - 99.92));
  EXPECT_LT(quote.error, 5);
}

TEST_P(Pricing, AnAmericanIsNeverBelowItsEuropeanOrItsPayoff) {
  std::vector<Contract> book = bsde::sample_book(200, 5);
  for (Contract& contract : book) contract.exercise = Exercise::european;
  const std::vector<Quote> european = price(book, {.tolerance = 1e-2});
  for (Contract& contract : book) contract.exercise = Exercise::american;
  const std::vector<Quote> american = price(book, {.tolerance = 1e-2});
  for (Contract& contract : book) contract.maturity = 0;
  const std::vector<Quote> payoff = price(book);
  for (std::size_t k = 0; k < book.size(); ++k) {
    EXPECT_GE(american[k].price, std::max(european[k].price, payoff[k].price)) << k;
  }
}

TEST_P(Pricing, GreeksAreBlackAndScholess) {
  // With no dividend the American call is the European one, but is priced on a grid.
  const double density = std::exp(-0.35 * 0.35 / 2) / std::sqrt(2 * std::acos(-1));
  const double owed = 100 * std::exp(-0.05) * 0.5 * std::erfc(-0.15 / std::numbers::sqrt2);
  for (const Exercise exercise : {Exercise::european, Exercise::american}) {
    const Quote quote =
        price_one({Payoff::call, exercise, 100, 100, 1, 0.2, 0.05}, {.greeks = true});
    EXPECT_NEAR(quote.gamma, density / 20, 1e-5);
    EXPECT_NEAR(quote.vega, 100 * density, 1e-2);
    EXPECT_NEAR(quote.theta, -10 * density - 0.05 * owed, 1e-2);
    EXPECT_NEAR(quote.rho, owed, 1e-2);
  }
}

TEST_P(Pricing, AMemoryLimitChangesNoPrice) {
  const std::vector<Contract> book = bsde::sample_book(300, 9);
  const std::vector<Quote> whole = price(book, {.tolerance = 1e-2});
  reset({.threads = 1, .memory_limit = 50'000});
  const std::vector<Quote> sliced = price(book, {.tolerance = 1e-2});
  EXPECT_TRUE(std::ranges::equal(whole, sliced, {}, &Quote::price, &Quote::price));
  if (device().info().is_host()) return;  // which works on its threads' stacks
  reset({.memory_limit = 1000});
  EXPECT_THROW(price(book), MemoryError);
}

TEST_P(Pricing, CanBeCancelled) {
  reset({.progress = [](const Progress&) { return false; }});
  EXPECT_THROW(price(bsde::sample_book(100, 1)), Cancelled);
}

TEST_P(Pricing, RefusesABadContractByItsPlace) {
  std::vector<Contract> book = bsde::sample_book(3, 1);
  book[2].borrow_rate = -1;
  EXPECT_THAT([&] { price(book); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(
                                        "contract 2 (counted from 0): borrow_rate")));
  EXPECT_TRUE(price({}).empty());
}

TEST_P(Pricing, TheCrossCheckFindsAWrongPrice) {
  const std::vector<Contract> book = bsde::sample_book(15, 2);
  std::vector<Quote> quotes = price(book, {.tolerance = 1e-3});
  EXPECT_FALSE(bsde::cross_check(context(), book, quotes, Method::theta, 15));
  quotes[7].price += 0.2;
  EXPECT_EQ(bsde::cross_check(context(), book, quotes, Method::theta, 15).value().contract, 7);
}

}  // namespace
}  // namespace yoke::test

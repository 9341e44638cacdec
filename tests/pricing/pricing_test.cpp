#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "closed_forms.hpp"
#include "finite_differences.hpp"
#include "known_prices.hpp"
#include "pricing/cross_check.hpp"
#include "pricing/pricer.hpp"
#include "pricing/sample_book.hpp"
#include "support/devices.hpp"
#include "yoke/error.hpp"

namespace yoke::test {
namespace {

using Method = PricingOptions::Method;

class Pricing : public OnDevice {
 protected:
  std::vector<Quote> price(const std::vector<Contract>& book, const PricingOptions& options = {}) {
    return pricing::price(context(), book, options);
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
  for (std::size_t k = 0; k < book.size(); ++k) {
    EXPECT_NEAR(quotes[k].price, references[k].price,
                quotes[k].error + references[k].uncertainty + 1e-6)
        << k;
  }
}

TEST_P(Pricing, BothMethodsAgreeOnEveryKindOfContract) {
  std::vector<Contract> book = pricing::sample_book(60, 3);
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
  const Contract touch{Payoff::digital_call, Exercise::american, 100, 110, 1, 0.2, 0.05};
  EXPECT_NEAR(price_one(touch).price, first_passage(touch), 1e-12);
  // A dividend yield below zero lets the hedge switch rates, so this one needs a grid.
  Contract on_a_grid = touch;
  on_a_grid.dividend = -1e-12;
  on_a_grid.borrow_rate = touch.rate + 1e-12;
  const Quote quote = price_one(on_a_grid, {.tolerance = 1e-6});
  EXPECT_EQ(quote.method, Quote::Method::theta);
  EXPECT_NEAR(quote.price, first_passage(touch), quote.error);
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
    EXPECT_NEAR(quote.price, exact, quote.error + 1e-9) << exact;
    EXPECT_LE(quote.error, 1e-4) << exact;
  }
}

TEST_P(Pricing, AWorthlessContractHasAPriceOfZero) {
  const Quote quote =
      price_one({Payoff::call, Exercise::american, 10, 100, 0.1, 0.2, 0.05, {}, 0.01});
  EXPECT_THAT((std::array{quote.price, quote.delta, quote.gamma}), testing::Each(0));
}

TEST_P(Pricing, LowAndHighVolatilitiesArePricedAsTheyAre) {
  constexpr Exercise american = Exercise::american;
  const std::vector<Contract> book{
      {Payoff::digital_call, american, 99.99, 100, 5, 0.003, 0.02, {}, 0.42},
      {Payoff::digital_call, american, 99.9, 100, 5, 0.02, 0.02, {}, 0.42},
      {Payoff::put, american, 100, 100, 30, 0.01, 0.4},
      {Payoff::put, american, 100, 100, 1, 40, 0.05}};
  // All four are decided long before maturity, so they are worth their perpetual options.
  const std::array exact{0.000137837, 0.135057973, 0.004598206, perpetual_american(book[3])};
  const std::vector<Quote> quotes = price(book);
  for (std::size_t k = 0; k < book.size(); ++k) {
    EXPECT_NEAR(quotes[k].price, exact[k], quotes[k].error + 1e-9) << k;
    EXPECT_NEAR(perpetual_american(book[k]), exact[k], 1e-9) << k;
  }
}

TEST_P(Pricing, GammaVanishesWithTheVolatility) {
  const Quote quote =
      price_one({Payoff::call, Exercise::american, 100, 80, 0.5, 1e-5, 0.04, {}, 0.01});
  EXPECT_NEAR(quote.price, 100 * std::exp(-0.005) - 80 * std::exp(-0.02), quote.error);
  EXPECT_NEAR(quote.delta, std::exp(-0.005), 1e-5);
  EXPECT_NEAR(quote.gamma, 0, 1e-7);
}

TEST_P(Pricing, GreeksAreRightBesideTheExerciseBoundary) {
  // The boundary is at 80.875. The figures are differences of QuantLib's QdFp prices.
  const auto put_at = [&](double spot, bool greeks = true) {
    return price_one({Payoff::put, Exercise::american, spot, 100, 1, 0.2, 0.05},
                     {.greeks = greeks});
  };
  const Quote held = put_at(81);
  EXPECT_NEAR(held.gamma, 0.0381, 1e-4);
  EXPECT_NEAR(held.vega, 0.575, 3e-3);
  EXPECT_NEAR(held.rho, -0.729, 3e-3);
  EXPECT_NEAR(held.theta, -0.021, 1e-3);
  EXPECT_NEAR(put_at(81, false).gamma, 0.0381, 1e-4);
  EXPECT_NEAR(put_at(81.2).theta, -0.055, 1e-3);
  const Quote exercised = put_at(80.8);
  EXPECT_EQ(exercised.delta, -1);
  EXPECT_THAT((std::array{exercised.gamma, exercised.vega, exercised.theta, exercised.rho}),
              testing::Each(0));
  EXPECT_THAT(context().ledger().steps(),
              testing::Contains(testing::Field(&Step::name, "finite differences")));
}

TEST_P(Pricing, ASpotThatMissesTheStrikeByRoundingIsPricedAsOnIt) {
  // The stock collapses, and at a negative rate it pays to wait for the digital's 1.
  for (const double spot : {100.0, std::nextafter(100.0, 0.0), std::nextafter(100.0, 200.0)}) {
    const Quote quote =
        price_one({Payoff::digital_put, Exercise::american, spot, 100, 1, 100, -0.05});
    EXPECT_NEAR(quote.price, std::exp(0.05), quote.error);
  }
}

TEST_P(Pricing, AGreekThatDoesNotExistOrWasNotAskedForIsEmpty) {
  const Quote at_the_kink = price_one({Payoff::call, Exercise::european, 100, 100, 0, 0.2, 0.05});
  EXPECT_EQ(at_the_kink.price, 0);
  EXPECT_THAT((std::array{at_the_kink.delta, at_the_kink.gamma}), testing::Each(testing::IsNan()));
  const Quote plain = price_one({Payoff::call, Exercise::european, 100, 100, 1, 0.2, 0.05});
  EXPECT_THAT((std::array{plain.vega, plain.theta, plain.rho}), testing::Each(testing::IsNan()));
}

TEST_P(Pricing, TheDefaultToleranceIsRelativeButAGivenOneIsNot) {
  const Contract large{Payoff::put, Exercise::bermudan, 36e6, 40e6, 1, 0.2, 0.06, {}, 0, 2};
  const Quote quote = price_one(large);
  EXPECT_GT(quote.error, 1e-4);
  EXPECT_LE(quote.error, 1e-6 * quote.price);
  EXPECT_THROW(price_one(large, {.tolerance = 1e-4}), PricingError);
}

TEST_P(Pricing, APriceAboveItsToleranceThrowsWithTheOthers) {
  std::vector<Contract> book(2, {Payoff::put, Exercise::european, 36, 40, 1, 0.2, 0.06});
  book[1].spot = book[1].strike = 1e12;
  try {
    price(book, {.tolerance = 1e-9});
    ADD_FAILURE() << "no double holds the second price to 1e-9";
  } catch (const PricingError& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("contract 1 (counted from 0): the price's error"));
    EXPECT_NEAR(error.quotes().at(0).price, 3.8443077916, 1e-9);
    EXPECT_THAT((std::array{error.quotes().at(1).price, error.quotes().at(1).delta}),
                testing::Each(testing::IsNan()));
    EXPECT_GT(error.quotes().at(1).error, 1e-9);
  }
}

TEST_P(Pricing, AnAmericanIsNeverBelowItsEuropeanOrItsPayoff) {
  std::vector<Contract> book = pricing::sample_book(200, 5);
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
  // With all but no dividend the American call is the European one, but is priced on grids.
  const double density = std::exp(-0.35 * 0.35 / 2) / std::sqrt(2 * std::acos(-1));
  const double owed = 100 * std::exp(-0.05) * 0.5 * std::erfc(-0.15 / std::numbers::sqrt2);
  for (const Exercise exercise : {Exercise::european, Exercise::american}) {
    const Quote quote =
        price_one({Payoff::call, exercise, 100, 100, 1, 0.2, 0.05, {}, 1e-9}, {.greeks = true});
    EXPECT_NEAR(quote.gamma, density / 20, 1e-5);
    EXPECT_NEAR(quote.vega, 100 * density, 1e-2);
    EXPECT_NEAR(quote.theta, -10 * density - 0.05 * owed, 1e-2);
    EXPECT_NEAR(quote.rho, owed, 1e-2);
  }
}

TEST_P(Pricing, AMemoryLimitChangesNoPrice) {
  const std::vector<Contract> book = pricing::sample_book(300, 9);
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
  EXPECT_THROW(price(pricing::sample_book(100, 1)), Cancelled);
}

TEST_P(Pricing, RefusesABadContractByItsPlace) {
  std::vector<Contract> book = pricing::sample_book(3, 1);
  book[2].borrow_rate = -1;
  EXPECT_THAT([&] { price(book); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(
                                        "contract 2 (counted from 0): borrow_rate")));
  EXPECT_TRUE(price({}).empty());
}

TEST_P(Pricing, TheCrossCheckFindsEachWrongPriceWhicheverMethodGaveIt) {
  std::vector<Contract> book = pricing::sample_book(15, 2);
  book[3] = {Payoff::put, Exercise::american, 81, 100, 1, 0.2, 0.05};
  book[4].maturity = 0;
  std::vector<Quote> quotes = price(book);
  ASSERT_EQ(quotes[3].method, Quote::Method::boundary_iteration);
  quotes[5].method = Quote::Method::finite_differences;  // so that the sweeps check it
  EXPECT_EQ(pricing::cross_check(context(), book, quotes, 15).confirmed, 15);
  for (const int k : {3, 4, 5, 7}) quotes[k].price += 0.05;
  const pricing::CrossCheck check = pricing::cross_check(context(), book, quotes, 15);
  const auto is_of = [](Index k) { return testing::Field(&pricing::Contradiction::contract, k); };
  EXPECT_THAT(check.contradictions, testing::ElementsAre(is_of(3), is_of(4), is_of(5), is_of(7)));
  EXPECT_EQ(check.confirmed, 11);
}

TEST_P(Pricing, TheHostTakesALargeBooksFewLongSweepsAndChangesNoPrice) {
  if (GetParam() == "cpu") GTEST_SKIP() << "this is for GPUs";
  const std::vector<Contract> book = pricing::sample_book(6000, 3);
  ContextState cpu({.device = "cpu"});
  const std::vector<Quote> expected = pricing::price(cpu, book, {1e-3});
  const std::vector<Quote> found = price(book, {1e-3});
  for (std::size_t k = 0; k < book.size(); ++k)
    ASSERT_NEAR(found[k].price, expected[k].price, 1e-7);
  std::map<std::string, double> flops;
  for (const Step& step : context().ledger().steps()) {
    if (step.name == "sweep") flops[step.device] = step.flops;
  }
  EXPECT_GT(flops["cpu"], 0);
  EXPECT_GT(flops["cuda:0"], 4 * flops["cpu"]);
}

}  // namespace
}  // namespace yoke::test

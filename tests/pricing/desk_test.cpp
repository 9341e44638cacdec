// Curves, cash dividends, barriers and listed dates.

#include <gmock/gmock.h>

#include "closed_forms.hpp"
#include "desk_book.hpp"
#include "known_prices.hpp"
#include "pricing/cross_check.hpp"
#include "pricing/implicit/finite_differences.hpp"
#include "pricing/plan.hpp"
#include "pricing/pricer.hpp"
#include "support/devices.hpp"

namespace yoke::test {
namespace {

using BarrierType = Contract::BarrierType;

Contract in_market(Contract contract, Market market) {
  contract.market = std::make_shared<const Market>(std::move(market));
  return contract;
}

Contract with_barrier(Contract contract, BarrierType type, double level, double rebate = 0) {
  contract.barrier_type = type;
  contract.barrier = level;
  contract.rebate = rebate;
  return contract;
}

class Desk : public OnDevice {
 protected:
  std::vector<Quote> price(const std::vector<Contract>& book, const PricingOptions& options = {}) {
    return pricing::price(context(), book, options);
  }

  Quote quote(const Contract& contract, const PricingOptions& options = {}) {
    return price({contract}, options).front();
  }

  void expect_same(const Contract& first, const Contract& second) {
    const std::vector<Quote> quotes = price({first, second});
    EXPECT_NEAR(quotes[0].price, quotes[1].price, quotes[0].error + quotes[1].error);
  }
};
YOKE_ON_EVERY_DEVICE(Desk);

TEST_P(Desk, MatchesPublishedValues) {
  using enum Contract::Payoff;
  using enum Contract::Exercise;
  const Market paying{.dividends = {{0.25, 2}, {0.75, 2}}};
  // Each is QuantLib's, with half of its last digit.
  const std::tuple<Contract, double, double> known[] = {
      {{put, american, 36, 40, 1, 0.2, 0.06}, 4.4866744, 5e-8},
      {{call, american, 100, 100, 3, 0.4, 0.03, {}, 0.07}, 20.793330, 5e-7},
      {{put, american, 100, 100, 30, 0.2, 0.05}, 12.20213, 5e-6},
      {{put, american, 100, 100, 5, 0.08, -0.005, {}, -0.01}, 6.30537, 5e-6},
      {in_market({call, european, 100, 100, 1, 0.3, 0.05}, paying), 12.1263, 5e-5},
      {in_market({call, american, 100, 100, 1, 0.3, 0.05}, paying), 12.2358, 5e-5},
      {in_market({put, american, 100, 100, 1, 0.3, 0.05}, paying), 11.5301, 5e-5},
      {in_market({put, american, 100, 100, 2, 0.25}, {.rates = {{1, 0.01}, {2, 0.04}}}), 11.7523,
       5e-5},
      {in_market({put, american, 100, 100, 2, 0.25}, {.rates = {{1, 0.04}}}), 10.8798, 5e-5},
      {with_barrier({call, european, 100, 100, 1, 0.25, 0.05, {}, 0.02}, BarrierType::down_and_out,
                    90),
       8.1388105, 5e-8}};
  for (const auto& [contract, value, rounding] : known) {
    const Quote found = quote(contract);
    EXPECT_NEAR(found.price, value, found.error + rounding);
    EXPECT_NE(found.method, Quote::Method::finite_differences) << value;
  }
  EXPECT_THAT(
      context().ledger().steps(),
      testing::Contains(testing::AllOf(testing::Field(&Step::name, "sweep"),
                                       testing::Field(&Step::device, device().info().id()))));
}

TEST_P(Desk, AThousandContractsAreWithinTheToleranceOfQuantLib) {
  struct Reference {
    double price;
    double uncertainty;
  };
  static constexpr Reference references[] = {
#include "quantlib_prices.inc"
  };
  const std::vector<Quote> quotes = price(quantlib_book());
  ASSERT_EQ(quotes.size(), std::size(references));
  for (std::size_t k = 0; k < quotes.size(); ++k) {
    const auto [price, uncertainty] = references[k];
    EXPECT_NEAR(quotes[k].price, price, 1e-4 + uncertainty) << k;
    // Its formulas and QdFp are exact enough to test the stated error too.
    if (k % 10 > 4) continue;
    EXPECT_NEAR(quotes[k].price, price, quotes[k].error + 5e-7) << k;
  }
}

TEST_P(Desk, SweepsAndFiniteDifferencesAgreeOnEveryKindUnderTwoRates) {
  DeskBook desk(3);
  std::vector<Contract> book;
  for (int k = 0; k < 36; ++k) {
    Contract& contract = book.emplace_back(desk.vanilla(static_cast<Exercise>(k % 3)));
    if (k % 4 != 0) desk.add_barrier(contract);
    desk.add_second_rate(contract);
  }
  static const std::vector<pricing::Figure> references = [&] {
    std::vector<pricing::Figure> prices;
    for (const Contract& contract : book) {
      pricing::Schedule schedule;
      pricing::Estimate estimate;
      pricing::implicit::complete(pricing::terms_of(contract, {}, schedule),
                                  {3e-4, pricing::Wanted::price}, estimate, 1e6);
      prices.push_back(estimate.price);
    }
    return prices;
  }();
  const std::vector<Quote> quotes = price(book, {.tolerance = 1e-3});
  EXPECT_GE(std::ranges::count(quotes, Quote::Method::theta, &Quote::method), 34);
  for (std::size_t k = 0; k < book.size(); ++k) {
    EXPECT_LT(references[k].error, 2e-2) << k;
    EXPECT_NEAR(quotes[k].price, references[k].value, quotes[k].error + references[k].error) << k;
  }
  EXPECT_THAT(pricing::cross_check(context(), book, quotes, 8).contradictions, testing::IsEmpty());
}

TEST_P(Desk, TwoRatesLieOutsideBothSingleRates) {
  const Market::Curve low{{0.5, 0.01}, {1, 0.02}};
  const Market::Curve high{{0.5, 0.05}, {1, 0.07}};
  const auto under = [&](Payoff payoff, const Market::Curve& rates,
                         const Market::Curve& borrow_rates) {
    return in_market({payoff, Exercise::american, 100, 100, 1, 0.3},
                     {.rates = rates, .borrow_rates = borrow_rates, .dividends = {{0.4, 3}}});
  };
  // A barrier that is never reached hides from the pricer that these hedges have one sign.
  expect_same(with_barrier(under(Payoff::call, low, high), BarrierType::up_and_out, 1e4),
              under(Payoff::call, high, {}));
  expect_same(with_barrier(under(Payoff::put, low, high), BarrierType::up_and_out, 1e4),
              under(Payoff::put, low, {}));
  Contract straddle = under(Payoff::straddle, low, high);
  const auto [least, most] = std::minmax({quote(under(Payoff::straddle, low, {})).price,
                                          quote(under(Payoff::straddle, high, {})).price});
  EXPECT_GT(quote(straddle).price, most + 0.1);
  straddle.is_short = true;
  EXPECT_LT(quote(straddle).price, least - 0.1);
}

TEST_P(Desk, AKnockInAndItsKnockOutAddUp) {
  DeskBook desk(5);
  for (const auto& [out, in, level] :
       {std::tuple(BarrierType::down_and_out, BarrierType::down_and_in, 88.0),
        {BarrierType::up_and_out, BarrierType::up_and_in, 115.0}}) {
    const Contract vanilla = desk.vanilla(Exercise::european);
    const std::vector<Quote> parts =
        price({with_barrier(vanilla, out, level), with_barrier(vanilla, in, level), vanilla});
    EXPECT_NEAR(parts[0].price + parts[1].price, parts[2].price, 3e-4);
  }
}

TEST_P(Desk, AnAmericanKnockInIsTheAmericanAtItsFirstPassage) {
  // Haug (2001): with the barrier at or below the strike, a down-and-in call is a reflected call.
  const Contract call{Payoff::call, Exercise::american, 100, 100, 1, 0.3, 0.03, {}, 0.08};
  Contract reflected = call;
  reflected.spot = 90.0 * 90 / 100;
  const double factor = std::pow(100 / 90.0, 1 - 2 * (0.03 - 0.08) / 0.09);
  EXPECT_NEAR(quote(with_barrier(call, BarrierType::down_and_in, 90)).price,
              factor * quote(reflected, {1e-6}).price, 1e-4);
}

TEST_P(Desk, ARebateIsAnAmericanDigital) {
  const Contract worthless{Payoff::call, Exercise::european, 100, 200, 1, 0.2, 0.05};
  const Contract touch{Payoff::digital_call, Exercise::american, 100, 110, 1, 0.2, 0.05};
  EXPECT_NEAR(quote(with_barrier(worthless, BarrierType::up_and_out, 110, 3)).price,
              3 * first_passage(touch), 1e-4);
}

TEST_P(Desk, ATouchedBarrierLeavesTheRebateOrTheOption) {
  const Contract put{Payoff::put, Exercise::american, 90, 100, 1, 0.2, 0.05};
  const Quote out = quote(with_barrier(put, BarrierType::down_and_out, 90, 2));
  EXPECT_EQ(out.price, 2);
  EXPECT_EQ(out.delta, 0);
  EXPECT_EQ(quote(with_barrier(put, BarrierType::down_and_in, 95, 2)).price, quote(put).price);
}

TEST_P(Desk, ListedDatesAreEvenDatesAndMayIncludeToday) {
  for (const Payoff payoff : {Payoff::put, Payoff::call_spread}) {
    const Contract even{payoff, Exercise::bermudan, 36, 40, 1, 0.2, 0.06, 0.08, 0, 4, 45};
    Contract listed = even;
    listed.exercise_dates = {0.25, 0.5, 0.75};
    expect_same(even, listed);
  }
  Contract deep{Payoff::put, Exercise::bermudan, 20, 40, 1, 0.2, 0.06};
  deep.exercise_dates = {0.5};
  EXPECT_NEAR(quote(deep).price, 40 * std::exp(-0.03) - 20, 2e-4);
  deep.exercise_dates = {0, 0.5};
  EXPECT_EQ(quote(deep).price, 20);
}

TEST_P(Desk, ADividendOnTheLastDayOrTheFirstMovesTheStrikeOrTheSpot) {
  const Contract call{Payoff::call, Exercise::european, 100, 95, 0.5, 0.3, 0.05};
  Contract moved = call;
  moved.strike += 4;
  expect_same(in_market(call, {.dividends = {{0.5, 4}, {0.6, 50}}}), moved);
  moved = call;
  moved.spot -= 4;
  expect_same(in_market(call, {.dividends = {{1e-9, 4}}}), moved);
}

TEST_P(Desk, DividendsCannotTakeTheStockBelowZero) {
  const Contract put = in_market({Payoff::put, Exercise::european, 10, 20, 1, 0.3, 0.05},
                                 {.dividends = {{0.1, 9}, {0.2, 9}, {0.3, 9}}});
  EXPECT_NEAR(quote(put).price, 20 * std::exp(-0.05), 1e-4);
}

TEST_P(Desk, APeriodWithoutVolatilityIsPriced) {
  // All the variance comes in the first half, and at no interest the second changes nothing.
  const Contract straddle{Payoff::straddle, Exercise::european, 100, 100, 0.5, 0.3};
  Contract longer =
      in_market(straddle, {.volatilities = {{0.5, 0.3}, {2, 0.15}}, .dividends = {{1, 1e-9}}});
  longer.maturity = 2;
  expect_same(straddle, longer);
}

TEST_P(Desk, GreeksAreDifferencesOfPrices) {
  const Market market{.rates = {{0.5, 0.02}, {2, 0.04}},
                      .volatilities = {{0.5, 0.35}, {2, 0.28}},
                      .dividends = {{0.3, 2}, {0.8, 2}}};
  const Contract put{Payoff::put, Exercise::american, 100, 105, 1};
  Contract european = put;
  european.exercise = Exercise::european;
  Market without_dividends = market;
  without_dividends.dividends.clear();
  for (const auto& [contract, curves] :
       {std::pair(put, market),
        {with_barrier(european, BarrierType::down_and_in, 80, 1), market},
        {european, without_dividends}}) {
    const auto slope = [&, &base = contract, &own = curves](double step, auto move) {
      std::vector<Contract> sides;
      for (const double by : {step, -step}) {
        Contract moved = base;
        Market changed = own;
        move(moved, changed, by);
        sides.push_back(in_market(moved, changed));
      }
      const std::vector<Quote> quotes = price(sides);
      return (quotes[0].price - quotes[1].price) / (2 * step);
    };
    const auto shift = [](Market::Curve Market::* curve) {
      return [curve](Contract&, Market& changed, double by) {
        for (Market::Pillar& pillar : changed.*curve) pillar.value += by;
      };
    };
    // Time passes along the same forward curves.
    const auto wait = [](Contract& moved, Market& changed, double by) {
      moved.maturity -= by;
      for (auto& [time, rate] : changed.rates) rate = (rate * time - 0.02 * by) / (time - by);
      for (auto& [time, vol] : changed.volatilities)
        vol = std::sqrt((vol * vol * time - 0.35 * 0.35 * by) / (time - by));
      for (const auto list : {&Market::rates, &Market::volatilities, &Market::dividends}) {
        for (Market::Pillar& pillar : changed.*list) pillar.time -= by;
      }
    };
    const Quote found = quote(in_market(contract, curves), {.greeks = true});
    const auto expect = [](double greek, double exact) {
      EXPECT_NEAR(greek, exact, 0.01 * std::abs(exact));
    };
    expect(found.delta, slope(0.5, [](Contract& moved, Market&, double by) { moved.spot += by; }));
    expect(found.vega, slope(0.005, shift(&Market::volatilities)));
    expect(found.rho, slope(0.003, shift(&Market::rates)));
    expect(found.theta, slope(0.01, wait));
  }
}

TEST_P(Desk, SweepsFindGreeksBesideTheExerciseBoundary) {
  // The put's boundary is at 80.875, and the straddle's call is worthless there.
  for (const double spot : {80.8, 81.0, 81.5}) {
    const Contract put{Payoff::put, Exercise::american, spot, 100, 1, 0.2, 0.05};
    const Quote exact = quote(put);
    ASSERT_EQ(exact.method, Quote::Method::boundary_iteration);
    for (const Contract& swept : {in_market(put, {.dividends = {{0.9, 1e-9}}}),
                                  with_barrier(put, BarrierType::up_and_out, 400)}) {
      const Quote found = quote(swept);
      EXPECT_NEAR(found.price, exact.price, found.error + exact.error) << spot;
      EXPECT_NEAR(found.delta, exact.delta, 1e-3) << spot;
      EXPECT_NEAR(found.gamma, exact.gamma, 0.01 * exact.gamma) << spot;
    }
  }
  EXPECT_THAT(context().ledger().steps(),
              testing::Each(testing::Field(&Step::name, testing::Ne("finite differences"))));
}

TEST_P(Desk, ImpossibleTermsAreNamed) {
  const Contract put{Payoff::put, Exercise::bermudan, 100, 100, 2, 0.2, 0.05, {}, 0, 4};
  Contract late = put;
  late.exercise_dates = {1, 3};
  const std::pair<Contract, const char*> cases[] = {
      {in_market(put, {.volatilities = {{1, 0.4}, {2, 0.2}}}), "the total variance falls"},
      {in_market(put, {.rates = {{0.5, 0.01}, {1, 0.02}}}), "rates end at 1 years"},
      {in_market(put, {.rates = {{2, 0.01}, {1, 0.02}}}), "times must rise"},
      {in_market(put, {.borrow_rates = {{1, 0.08}, {2, 0.06}}}), "from 1 years on"},
      {in_market(put, {.dividends = {{1, -2}}}), "dividends has -2"},
      {with_barrier(put, BarrierType::none, 90), "needs a barrier_type"},
      {with_barrier(put, BarrierType::up_and_in, NAN), "barrier is nan"},
      {late, "exercise date is at 3 years"}};
  for (const auto& [contract, message] : cases) {
    EXPECT_THAT(([&, &one = contract] { quote(one); }),
                testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace yoke::test

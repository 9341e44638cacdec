#include "pricing/implied.hpp"

#include <gmock/gmock.h>

#include "desk_book.hpp"
#include "known_prices.hpp"
#include "support/devices.hpp"

namespace yoke::test {
namespace {

class Implied : public OnDevice {
 protected:
  std::vector<ImpliedVolatility> imply(const std::vector<Contract>& book,
                                       const std::vector<double>& prices) {
    return pricing::implied_volatilities(pricing::pricer_for(context(), book, {}, 1), book, prices,
                                         {});
  }

  ImpliedVolatility imply_one(const Contract& contract, double price) {
    return imply({contract}, {price}).front();
  }
};
YOKE_ON_EVERY_DEVICE(Implied);

TEST_P(Implied, GivesBackPublishedVolatilities) {
  const ImpliedVolatility remote =
      imply_one({Payoff::call, Exercise::european, 100, 150, 0.25}, 0.01);
  EXPECT_NEAR(remote.volatility, 0.28161694, 1e-8);
  EXPECT_LE(remote.error, 1e-5);
  for (KnownPrice put : longstaff_schwartz_puts(Exercise::american)) {
    const double volatility = std::exchange(put.contract.volatility, 0);
    const ImpliedVolatility found = imply_one(put.contract, put.price);
    EXPECT_NEAR(found.volatility, volatility, found.error + 1e-8);
    EXPECT_LE(found.error, 1e-4);
  }
}

TEST_P(Implied, InvertsPricesWithDividendsAndTwoRates) {
  DeskBook desk(9);
  std::vector<Contract> book;
  for (int k = 0; k < 18; ++k) {
    Contract& contract = book.emplace_back(desk.vanilla(static_cast<Exercise>(k % 3)));
    if (k % 2 == 0) desk.add_second_rate(contract);
    contract.payoff = static_cast<Payoff>(k / 3 % 3);
    contract.strike = 0.7 * contract.spot + 0.3 * contract.strike;
  }
  // The curve of volatilities is only a start.
  std::vector<Contract> flat = book;
  for (int k = 0; Contract& contract : flat) {
    Market market = *contract.market;
    market.volatilities = {{1, 0.15 + 0.04 * k++}};
    contract.market = std::make_shared<const Market>(market);
  }
  const std::vector<Quote> quotes = pricing::price(context(), flat, {});
  std::vector<double> prices(quotes.size());
  std::ranges::transform(quotes, prices.begin(), &Quote::price);
  for (int k = 0; const ImpliedVolatility& found : imply(book, prices)) {
    EXPECT_NEAR(found.volatility, 0.15 + 0.04 * k, found.error + 1e-5) << k << found.fault;
    EXPECT_LE(found.error, 1e-4) << k;
    ++k;
  }
}

TEST_P(Implied, APriceThatNoVolatilityGivesHasTheReason) {
  const Contract put{Payoff::put, Exercise::american, 30, 40, 1, 0, 0.06};
  Contract expiring = put;
  expiring.maturity = 0;
  const Contract digital{Payoff::digital_call, Exercise::european, 100, 130, 1};
  const std::tuple<Contract, double, const char*> cases[] = {
      {put, 9.5, "is below 10, which is the price without volatility"},
      {put, 10, "determines no volatility"},
      {put, 41, "is above any price"},
      {put, NAN, "is not a number"},
      {expiring, 10, "expires today"},
      {digital, 0.5, "is above any price at volatilities from 1% to 400%"},
      {digital, 0.2, "give a volatility to choose"}};
  for (const auto& [contract, price, reason] : cases) {
    const ImpliedVolatility found = imply_one(contract, price);
    EXPECT_THAT(found.fault, testing::HasSubstr(reason));
    EXPECT_THAT(found.volatility, testing::IsNan());
  }
}

TEST_P(Implied, TheContractsOwnVolatilityChoosesAmongSeveral) {
  // The digital is worth N(-ln(1.3) / v - v / 2), so the two roots multiply to 2 ln(1.3).
  Contract digital{Payoff::digital_call, Exercise::european, 100, 130, 1, 0.3};
  const double low = imply_one(digital, 0.2).volatility;
  digital.volatility = 1.5;
  EXPECT_NEAR(low * imply_one(digital, 0.2).volatility, 2 * std::log(1.3), 1e-5);
  EXPECT_LT(low, 0.5);
}

}  // namespace
}  // namespace yoke::test

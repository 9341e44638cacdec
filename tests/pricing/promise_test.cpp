// Seeded contracts, ordinary and extreme: each price is right within its error or refused, each
// Greek is right or empty, and no ordinary contract lacks a figure.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <functional>

#include "bsde/book/cross_check.hpp"
#include "bsde/book/pricer.hpp"
#include "closed_forms.hpp"
#include "finite_differences.hpp"
#include "known_prices.hpp"
#include "support/devices.hpp"

namespace yoke::test {
namespace {

using Formula = std::function<double(const Contract&)>;

std::string describe(const Contract& c) {
  return fmt::format(
      "payoff {}, exercise {}, spot {}, strikes {} and {}, maturity {}, volatility {}, rates {} "
      "and "
      "{}, dividend {}",
      static_cast<int>(c.payoff), static_cast<int>(c.exercise), c.spot, c.strike, c.strike2,
      c.maturity, c.volatility, c.rate, c.borrow_rate.value_or(c.rate), c.dividend);
}

/// Expects each Greek that the quote has to agree with differences of `formula`. `width` is the
/// distance in log price over which the value changes.
void expect_greeks(const Contract& contract, const Quote& quote, const Formula& formula,
                   double width) {
  const double price = formula(contract);
  const auto expect = [&](const char* name, double greek, double Contract::* term, double scale,
                          int order) {
    Contract up = contract;
    Contract down = contract;
    const double step = 1e-3 * scale;
    up.*term += step;
    down.*term -= step;
    const double exact = order == 1 ? (formula(up) - formula(down)) / (2 * step)
                                    : (formula(up) - 2 * price + formula(down)) / (step * step);
    if (std::isnan(greek)) return;
    const double size =
        contract.payoff >= Payoff::digital_call ? 1 : contract.spot * std::max(width, 0.01);
    const double near_zero = (1e-4 * size + 1e-8 * std::abs(price)) / std::pow(scale, order);
    EXPECT_NEAR(greek, exact, 5e-3 * std::abs(exact) + near_zero) << name;
  };
  expect("delta", quote.delta, &Contract::spot, width * contract.spot, 1);
  expect("gamma", quote.gamma, &Contract::spot, width * contract.spot, 2);
  expect("vega", quote.vega, &Contract::volatility, contract.volatility, 1);
  expect("theta", -quote.theta, &Contract::maturity, contract.maturity * std::min(10 * width, 1.0),
         1);
  expect("rho", quote.rho, &Contract::rate, width / std::max(contract.maturity, 1.0), 1);
}

class Promise : public OnDevice {
 protected:
  double between(double least, double most) {
    return least + (most - least) * 0x1p-53 * static_cast<double>(random_() >> 11);
  }

  double log_between(double least, double most) {
    return std::exp(between(std::log(least), std::log(most)));
  }

  /// A book under one rate, whose contracts `change` has made extreme.
  std::vector<Contract> book_of(Index count, const std::function<void(Contract&, int)>& change) {
    std::vector<Contract> book = bsde::sample_book(count, random_());
    for (int k = 0; Contract& contract : book) {
      contract.borrow_rate.reset();
      change(contract, k++);
    }
    return book;
  }

  /// Expects each price to lie within its error of `formula`, which is itself off by up to `slack`.
  /// At most `max_refused` may be missing.
  std::vector<Quote> expect_prices(const std::vector<Contract>& book, const PricingOptions& options,
                                   const Formula& formula, double slack, int max_refused) {
    const std::vector<Quote> quotes = bsde::price_on(context(), device(), book, options);
    int refused = 0;
    for (std::size_t k = 0; k < book.size(); ++k) {
      if (std::isnan(quotes[k].price)) {
        EXPECT_LE(++refused, max_refused) << describe(book[k]);
        continue;
      }
      EXPECT_NEAR(quotes[k].price, formula(book[k]), quotes[k].error + slack) << describe(book[k]);
      EXPECT_LE(quotes[k].error, options.tolerance.for_price(quotes[k].price));
    }
    return quotes;
  }

 private:
  SplitMix random_{19};
};
YOKE_ON_EVERY_DEVICE(Promise);

double width_of(const Contract& contract) {
  return std::min(contract.volatility * std::sqrt(contract.maturity), 1.0);
}

TEST_P(Promise, EuropeansOfAnySizeAreBlackAndScholess) {
  const std::vector<Contract> book = book_of(500, [&](Contract& c, int) {
    c.exercise = Exercise::european;
    c.spot = log_between(1e-6, 1e8);
    c.maturity = log_between(1e-4, 100);
    c.volatility = log_between(1e-4, 20);
    c.rate = between(-0.1, 0.19);
    c.strike = c.spot * std::exp(between(-3, 3) * width_of(c));
    c.strike2 = c.strike * between(0.9, 1.5);
  });
  const std::vector<Quote> quotes = expect_prices(book, {.greeks = true}, black_scholes, 1e-15, 0);
  for (std::size_t k = 0; k < book.size(); ++k) {
    SCOPED_TRACE(describe(book[k]));
    expect_greeks(book[k], quotes[k], black_scholes, width_of(book[k]));
  }
}

TEST_P(Promise, GridsAtAnyVolatilityGiveBlackAndScholessPrices) {
  // The rates differ by too little to matter, but enough to rule out the formula.
  const std::vector<Contract> book = book_of(45, [&](Contract& c, int k) {
    c.payoff = std::array{Payoff::straddle, Payoff::call_spread, Payoff::digital_call}[k % 3];
    c.exercise = Exercise::european;
    c.volatility = log_between(1e-6, 50);
    c.borrow_rate = c.rate + 1e-14;
    c.strike = c.spot * std::exp((c.rate - c.dividend) * c.maturity + between(-2, 2) * width_of(c));
    c.strike2 = c.strike * between(1.01, 1.5);
  });
  expect_prices(book, {}, black_scholes, 1e-7, 0);
}

TEST_P(Promise, AmericanDigitalsAreWorthTheirFirstPassage) {
  const std::vector<Contract> book = book_of(12, [&](Contract& c, int k) {
    c.payoff = k % 2 == 0 ? Payoff::digital_call : Payoff::digital_put;
    c.exercise = Exercise::american;
    c.volatility = log_between(2e-3, 5);
    c.dividend = between(-0.1, 0.2);
    c.strike = c.spot * std::exp((k % 2 == 0 ? 1 : -1) * log_between(0.01, 2) * width_of(c));
  });
  const std::vector<Quote> quotes = expect_prices(book, {.greeks = true}, first_passage, 1e-9, 0);
  for (std::size_t k = 0; k < book.size(); ++k) {
    SCOPED_TRACE(describe(book[k]));
    expect_greeks(book[k], quotes[k], first_passage, 0.1 * width_of(book[k]));
  }
}

TEST_P(Promise, AmericansThatAreDecidedEarlyAreWorthThePerpetualOption) {
  const auto layer_of = [](const Contract& c) {
    return std::min(0.5 * c.volatility * c.volatility / std::abs(c.rate - c.dividend), 1.0);
  };
  const std::vector<Contract> book = book_of(12, [&](Contract& c, int k) {
    c.payoff = k % 2 == 0 ? Payoff::put : Payoff::call;
    c.exercise = Exercise::american;
    c.maturity = between(10, 30);
    c.volatility = k % 4 < 2 ? log_between(2e-3, 0.03) : log_between(5, 50);
    (k % 2 == 0 ? c.rate : c.dividend) = between(0.2, 0.6);
    c.strike = c.spot * std::exp(between(-1.5, 1.5) * layer_of(c));
  });
  const std::vector<Quote> quotes =
      expect_prices(book, {.greeks = true}, perpetual_american, 1e-12, 0);
  for (std::size_t k = 0; k < book.size(); ++k) {
    SCOPED_TRACE(describe(book[k]));
    expect_greeks(book[k], quotes[k], perpetual_american, layer_of(book[k]));
  }
}

TEST_P(Promise, WithoutVolatilityTheBestTimeToExerciseIsKnown) {
  const std::vector<Contract> book = book_of(36, [&](Contract& c, int k) {
    c.exercise = static_cast<Exercise>(k % 3);
    c.dates_per_year = 4;
    c.volatility = k % 2 == 0 ? 0 : 1e-11;
    c.rate = between(-0.02, 0.1);
  });
  expect_prices(book, {}, without_volatility, 1e-8, 1);
}

TEST_P(Promise, OrdinaryContractsGetEveryFigureAndNoFalseAlarm) {
  std::vector<Contract> book = mixed_book(240, 19);
  for (std::size_t k = 1; k < book.size(); k += 6) {
    book[k].exercise = Exercise::bermudan;
    book[k].dates_per_year = 12;
  }
  const std::vector<Quote> quotes = bsde::price(context(), book, {.greeks = true});
  for (std::size_t k = 0; k < book.size(); ++k) {
    const Quote& q = quotes[k];
    EXPECT_TRUE(std::isfinite(q.delta + q.gamma + q.vega + q.theta + q.rho)) << describe(book[k]);
  }
  EXPECT_EQ(bsde::cross_check(context(), book, quotes, 240).confirmed, 240);
}

TEST_P(Promise, GreeksUnderTwoRatesAreDifferencesOfIndependentPrices) {
  const std::vector<Contract> book = bsde::sample_book(12, 4);
  const std::vector<Quote> quotes = bsde::price(context(), book, {.greeks = true});
  const auto slope = [](const Contract& contract, auto move) {
    constexpr double step = 1e-3;
    std::array sides{contract, contract};
    move(sides[0], step);
    move(sides[1], -step);
    return (reference_price(sides[0], 4).price - reference_price(sides[1], 4).price) / (2 * step);
  };
  for (std::size_t k = 0; k < book.size(); ++k) {
    const double near_zero = book[k].payoff >= Payoff::digital_call ? 2e-3 : 0.1;
    const auto expect = [&](double greek, double exact) {
      EXPECT_NEAR(greek, exact, 0.01 * std::abs(exact) + near_zero) << describe(book[k]);
    };
    expect(quotes[k].vega, slope(book[k], [](Contract& c, double by) { c.volatility += by; }));
    expect(quotes[k].theta,
           slope(book[k], [](Contract& c, double by) { c.maturity -= 10 * by; }) / 10);
    expect(quotes[k].rho, slope(book[k], [](Contract& c, double by) {
             c.rate += by;
             *c.borrow_rate += by;
           }));
  }
}

}  // namespace
}  // namespace yoke::test

#pragma once

// Contracts whose prices are known from formulas, from the literature, or from other programs.

#include <array>
#include <cmath>
#include <vector>

#include "pricing/sample_book.hpp"

namespace yoke::test {

using Payoff = Contract::Payoff;
using Exercise = Contract::Exercise;

struct KnownPrice {
  const char* name;
  Contract contract;
  double price;
  double z;  ///< volatility * spot * delta, or NaN
  double allowed;
};

/// The spread is Gobet, Lemor and Warin's; the straddles are Forsyth and Labahn's.
inline std::vector<KnownPrice> known_europeans() {
  constexpr Exercise european = Exercise::european;
  return {{"call with dividends",
           {Payoff::call, european, 100, 100, 0.33, 0.2, 0.03, {}, 0.04},
           4.3671389026,
           10.0950059466,
           3e-6},
          {"call",
           {Payoff::call, european, 100, 100, 0.1, 0.25, 0.1},
           3.6599684533,
           14.1482307047,
           3e-6},
          {"two-rate call",
           {Payoff::call, european, 100, 100, 0.5, 0.2, 0.04, 0.06},
           7.1558960561,
           12.2270258921,
           3e-6},
          {"two-rate spread",
           {Payoff::call_spread, european, 100, 95, 0.25, 0.2, 0.01, 0.06, 0, 0, 105, 2},
           2.9584536,
           0.55326,
           3e-6},
          {"long straddle",
           {Payoff::straddle, european, 100, 100, 1, 0.3, 0.03, 0.05},
           24.07039,
           NAN,
           1e-5},
          {"short straddle",
           {Payoff::straddle, european, 100, 100, 1, 0.3, 0.03, 0.05, 0, 0, 0, 1, true},
           23.10929,
           NAN,
           1e-5}};
}

/// The 20 puts of Longstaff and Schwartz's table 1. The American prices are QuantLib's QdFp
/// engine's at high precision; the Bermudan ones, at 50 dates a year, are from convolution on a
/// fine grid.
inline std::vector<KnownPrice> longstaff_schwartz_puts(Exercise exercise) {
  constexpr std::array american{4.4866744, 4.8483040, 7.1089803, 8.5141849, 3.2571965,
                                3.7513808, 6.1545898, 7.6749057, 2.3195743, 2.8899513,
                                5.3182938, 6.9234576, 1.6211553, 2.2167239, 4.5881601,
                                6.2502362, 1.1129621, 1.6933304, 3.9527849, 5.6467313};
  constexpr std::array bermudan{4.47781, 4.84023, 7.10127, 8.50678, 3.25012, 3.74476, 6.14759,
                                7.66803, 2.31407, 2.88456, 5.31197, 6.91707, 1.61698, 2.21236,
                                4.58247, 6.24431, 1.10987, 1.68983, 3.94769, 5.64124};
  std::vector<KnownPrice> puts;
  for (const double spot : {36, 38, 40, 42, 44}) {
    for (const double volatility : {0.2, 0.4}) {
      for (const double maturity : {1, 2}) {
        const double price = (exercise == Exercise::american ? american : bermudan)[puts.size()];
        puts.push_back({"put",
                        {Payoff::put, exercise, spot, 40, maturity, volatility, 0.06, {}, 0, 50},
                        price,
                        NAN,
                        1e-4});
      }
    }
  }
  return puts;
}

inline std::vector<Contract> contracts_of(const std::vector<KnownPrice>& known) {
  std::vector<Contract> book;
  book.reserve(known.size());
  for (const KnownPrice& one : known) book.push_back(one.contract);
  return book;
}

/// All payoffs; a third are American, and a third, some of those among them, have two rates.
inline std::vector<Contract> mixed_book(Index count, std::uint64_t seed) {
  std::vector<Contract> book = pricing::sample_book(count, seed);
  for (Index k = 0; k < count; ++k) {
    book[k].exercise = k % 3 == 0 ? Exercise::american : Exercise::european;
    if (k / 3 % 3 != 0) book[k].borrow_rate.reset();
  }
  return book;
}

}  // namespace yoke::test

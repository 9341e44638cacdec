#pragma once

#include <cstdint>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/random.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

/// A seeded book of all payoffs, long and short, under two rates. Every other one is American.
inline std::vector<Contract> sample_book(Index count, std::uint64_t seed) {
  SplitMix random(seed);
  const auto between = [&](double least, double most) {
    return least + (most - least) * 0x1p-53 * static_cast<double>(random() >> 11);
  };
  std::vector<Contract> book(count);
  for (Index k = 0; k < count; ++k) {
    Contract& contract = book[k];
    contract.payoff = static_cast<Contract::Payoff>(random.below(6));
    contract.exercise = k % 2 == 0 ? Contract::Exercise::european : Contract::Exercise::american;
    contract.spot = 100;
    contract.strike = between(75, 125);
    contract.strike2 = contract.strike + between(5, 25);
    contract.weight2 = random.below(2) == 0 ? 1 : 2;
    contract.maturity = between(0.1, 2);
    contract.volatility = between(0.1, 0.5);
    contract.rate = between(0, 0.06);
    contract.borrow_rate = contract.rate + between(0.005, 0.05);
    contract.dividend = between(0, 0.04);
    contract.is_short = random.below(3) == 0;
  }
  return book;
}

}  // namespace yoke::pricing

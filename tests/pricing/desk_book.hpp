#pragma once

// Seeded contracts with curves, cash dividends, barriers and listed dates. All times are whole
// days.

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "pricing/sample_book.hpp"

namespace yoke::test {

class DeskBook {
 public:
  explicit DeskBook(std::uint64_t seed) : random_(seed) {}

  /// A call or a put under one rate, with curves and with up to four dividends a year.
  Contract vanilla(Contract::Exercise exercise) {
    const int days = whole(20, 1095);
    Contract contract{.payoff = whole(0, 1) == 0 ? Contract::Payoff::call : Contract::Payoff::put,
                      .exercise = exercise,
                      .spot = 100,
                      .strike = between(70, 130),
                      .maturity = days / 365.0};
    Market market;
    market.rates = rate_curve(-0.005, 0.08);
    if (whole(0, 2) == 0) market.yields = rate_curve(0, 0.04);
    market.volatilities = volatility_curve();
    const int gap = 91 * whole(1, 4);
    const double amount = between(0.1, 0.02 * gap);
    for (int day = whole(1, gap); day <= days; day += gap)
      market.dividends.push_back({day / 365.0, amount});
    contract.market = std::make_shared<const Market>(std::move(market));
    if (exercise != Contract::Exercise::bermudan) return contract;
    std::set<int> dates{days};
    for (int count = whole(1, 12); count > 0; --count) dates.insert(whole(1, days));
    for (const int day : dates) contract.exercise_dates.push_back(day / 365.0);
    return contract;
  }

  void add_barrier(Contract& contract) {
    contract.barrier_type = static_cast<Contract::BarrierType>(whole(1, 4));
    const bool is_up = static_cast<int>(contract.barrier_type) % 2 == 0;
    contract.barrier = contract.spot * std::exp((is_up ? 1 : -1) * between(0.01, 0.4));
    contract.rebate = whole(0, 1) == 0 ? 0 : between(0, 5);
  }

  /// The first pillars' values at all times, and no cash dividends.
  static void flatten(Contract& contract) {
    const Market& market = *contract.market;
    contract.rate = market.rates.front().value;
    contract.dividend = market.yields.empty() ? 0 : market.yields.front().value;
    contract.volatility = market.volatilities.front().value;
    contract.market.reset();
  }

  /// Any payoff, long or short, under two rates.
  void add_second_rate(Contract& contract) {
    contract.payoff = static_cast<Contract::Payoff>(whole(0, 5));
    contract.strike2 = contract.strike + between(5, 25);
    contract.weight2 = whole(1, 2);
    contract.is_short = whole(0, 2) == 0;
    const double spread = between(0.005, 0.04);
    if (!contract.market) {
      contract.borrow_rate = contract.rate + spread;
      return;
    }
    Market market = *contract.market;
    market.borrow_rates = market.rates;
    for (auto& [time, rate] : market.borrow_rates) rate += spread * (0.5 + 0.25 * time);
    contract.market = std::make_shared<const Market>(std::move(market));
  }

 private:
  static constexpr int pillar_days[] = {30, 91, 182, 365, 730, 1095};

  double between(double least, double most) {
    return least + (most - least) * 0x1p-53 * static_cast<double>(random_() >> 11);
  }

  int whole(int least, int most) {
    return least + static_cast<int>(random_.below(most - least + 1));
  }

  /// From forward rates that wander.
  Market::Curve rate_curve(double least, double most) {
    Market::Curve curve;
    double forward = between(least, most);
    for (double time = 0, sum = 0; const int day : pillar_days) {
      sum += forward * (day / 365.0 - std::exchange(time, day / 365.0));
      curve.push_back({time, sum / time});
      forward = std::clamp(forward + between(-0.015, 0.015), least, most);
    }
    return curve;
  }

  Market::Curve volatility_curve() {
    Market::Curve curve;
    double forward = between(0.12, 0.5);
    for (double time = 0, sum = 0; const int day : pillar_days) {
      sum += forward * forward * (day / 365.0 - std::exchange(time, day / 365.0));
      curve.push_back({time, std::sqrt(sum / time)});
      forward = std::clamp(forward * between(0.75, 1.25), 0.1, 0.6);
    }
    return curve;
  }

  SplitMix random_;
};

/// The contracts of quantlib_prices.inc: those that QuantLib has an engine for, in equal shares.
inline std::vector<Contract> quantlib_book() {
  using enum Contract::Exercise;
  DeskBook desk(2028);
  std::vector<Contract> book;
  for (int k = 0; k < 1000; ++k) {
    constexpr std::array exercises{american, american, european, european, european,
                                   european, american, american, bermudan, european};
    const int kind = k % 10;
    Contract& contract = book.emplace_back(desk.vanilla(exercises[kind]));
    if (kind < 4) DeskBook::flatten(contract);
    if (kind == 2 || kind == 3 || kind == 9) desk.add_barrier(contract);
    if (kind != 4 && kind != 9) continue;
    Market market = *contract.market;
    market.dividends.clear();
    contract.market = std::make_shared<const Market>(std::move(market));
  }
  return book;
}

}  // namespace yoke::test

#include "pricing/market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace yoke::pricing {
namespace {

using Pillar = Market::Pillar;
using Pillars = std::span<const Pillar>;

/// Times that are closer than this, three seconds, are the same.
constexpr double same_time = 1e-7;
constexpr double week = 7 / 365.0;
constexpr double max_rate = 10;

struct NamedCurve {
  const char* name;
  Market::Curve Market::* pillars;
};

constexpr std::array<NamedCurve, 4> curves{{{"rates", &Market::rates},
                                            {"borrow_rates", &Market::borrow_rates},
                                            {"yields", &Market::yields},
                                            {"volatilities", &Market::volatilities}}};

/// The part of a curve between two pillars. The first starts today, and the last has no end.
struct Segment {
  Segment(Pillars curve, double flat, double time) : start{0, flat}, end{1, flat} {
    if (curve.empty()) return;
    const auto after =
        std::ranges::upper_bound(curve.first(curve.size() - 1), time, {}, &Pillar::time);
    end = *after;
    start = &*after == curve.data() ? Pillar{0, end.value} : after[-1];
  }

  /// The slope of value * time. It is exact if both ends have the same value.
  [[nodiscard]] double forward() const { return slope(start.value, end.value); }

  [[nodiscard]] double forward_variance() const {
    return slope(start.value * start.value, end.value * end.value);
  }

  [[nodiscard]] double slope(double first, double second) const {
    return second + (second - first) * start.time / (end.time - start.time);
  }

  Pillar start;
  Pillar end;
};

std::string fault_of_list(const char* name, Pillars pillars, double least, double most) {
  if (std::ssize(pillars) > max_dates) {
    return fmt::format("{} has {} entries, and may have {}", name, pillars.size(), max_dates);
  }
  for (double last = 0; const auto& [time, value] : pillars) {
    if (!(time > last && time <= max_maturity)) {
      return fmt::format(
          "{} has the time {:g} after {:g}; times must rise from 0, up to {:g} years", name, time,
          last, max_maturity);
    }
    if (!(value >= least && value <= most)) {
      return fmt::format("{} has {:g} at {:g} years; it must be from {:g} to {:g}", name, value,
                         time, least, most);
    }
    last = time;
  }
  return {};
}

std::string fault_of_forwards(const NamedCurve& curve, Pillars pillars) {
  const bool is_volatility = curve.pillars == &Market::volatilities;
  for (std::size_t k = 1; k < pillars.size(); ++k) {
    const Segment segment(pillars, 0, pillars[k - 1].time);
    const auto [start, end] = segment;
    if (is_volatility && segment.forward_variance() < -1e-12) {
      return fmt::format(
          "volatilities has {:g} at {:g} years and {:g} at {:g}, so the total variance falls; the "
          "second must be at least {:.4g}",
          start.value, start.time, end.value, end.time,
          start.value * std::sqrt(start.time / end.time));
    }
    if (!is_volatility && std::abs(segment.forward()) > max_rate) {
      return fmt::format(
          "{} has a forward rate of {:.4g} from {:g} to {:g} years; the limit is {:g}", curve.name,
          segment.forward(), start.time, end.time, max_rate);
    }
  }
  return {};
}

/// Where the forward rate for borrowing is below that for lending, before `until`.
std::string fault_of_spread(const Market& market, double rate, std::optional<double> borrow_rate,
                            double until) {
  if (market.borrow_rates.empty() && !borrow_rate) return {};
  const auto fault_from = [&](double time) {
    const double lent = Segment(market.rates, rate, time).forward();
    const double borrowed = Segment(market.borrow_rates, borrow_rate.value_or(0), time).forward();
    if (borrowed >= lent - 1e-12) return std::string();
    return fmt::format(
        "from {:g} years on, the forward rate for borrowing is {:.4g}, which is below the {:.4g} "
        "for lending",
        time, borrowed, lent);
  };
  std::string fault = fault_from(0);
  for (const Pillars pillars : {Pillars(market.rates), Pillars(market.borrow_rates)}) {
    for (const Pillar& pillar : pillars) {
      if (fault.empty() && pillar.time < until) fault = fault_from(pillar.time);
    }
  }
  return fault;
}

/// A lone pillar is often meant as a flat curve, but a month's quote says nothing of ten years.
bool is_far_beyond(const Pillar& pillar, double maturity) {
  return maturity > std::max(5 * pillar.time, pillar.time + 1) + week;
}

struct Moment {
  double time;
  Event event;
};

/// The times at which a period may end, in order, with maturity last.
std::vector<Moment> moments_of(const Contract& contract, const Market& market) {
  std::vector<Moment> moments{{contract.maturity, {}}};
  const auto add = [&](double time, Event event) {
    if (time < contract.maturity + same_time) moments.push_back({time, event});
  };
  const auto add_date = [&](double time) {
    if (time > 0 && time < contract.maturity - same_time) add(time, {0, true});
  };
  for (const NamedCurve& curve : curves) {
    for (const Pillar& pillar : market.*curve.pillars) add(pillar.time, {});
  }
  const bool is_american = contract.exercise == Contract::Exercise::american;
  for (const auto& [time, amount] : market.dividends)
    add(time, {amount, is_american && amount > 0});
  if (contract.exercise == Contract::Exercise::bermudan) {
    std::ranges::for_each(contract.exercise_dates, add_date);
    const int dates = contract.exercise_dates.empty() ? even_dates(contract) : 0;
    for (int k = 1; k < dates; ++k) add_date(contract.maturity * k / dates);
  }
  std::ranges::sort(moments, {}, &Moment::time);
  auto kept = moments.begin();
  for (auto next = kept + 1; next != moments.end(); ++next) {
    if (next->time - kept->time > same_time) {
      *++kept = *next;
    } else {
      kept->event.dividend += next->event.dividend;
      kept->event.is_exercise_date |= next->event.is_exercise_date;
    }
  }
  kept->time = contract.maturity;
  moments.erase(kept + 1, moments.end());
  return moments;
}

Period period_at(const Contract& contract, const Market& market, double time) {
  const double rate = Segment(market.rates, contract.rate, time).forward();
  const double borrow_rate =
      Segment(market.borrow_rates, contract.borrow_rate.value_or(rate), time).forward();
  const double half_spread = borrow_rate - rate > 1e-15 ? 0.5 * (borrow_rate - rate) : 0;
  const Segment volatility(market.volatilities, contract.volatility, time);
  return {.volatility = std::sqrt(std::max(volatility.forward_variance(), 0.0)),
          .rate = rate + half_spread,
          .half_spread = half_spread,
          .dividend = Segment(market.yields, contract.dividend, time).forward(),
          .vega_weight = volatility.forward()};
}

bool continues(const Period& first, const Period& second) {
  return !first.end.happens() && first.volatility == second.volatility &&
         first.rate == second.rate && first.half_spread == second.half_spread &&
         first.dividend == second.dividend && first.vega_weight == second.vega_weight;
}

}  // namespace

std::string fault_of(const Market& market) {
  std::string fault = fault_of_list("dividends", market.dividends, 0, 1e12);
  for (const NamedCurve& curve : curves) {
    const bool is_volatility = curve.pillars == &Market::volatilities;
    const Pillars pillars = market.*curve.pillars;
    if (fault.empty()) {
      fault = fault_of_list(curve.name, pillars, is_volatility ? 0 : -max_rate,
                            is_volatility ? 100 : max_rate);
    }
    if (fault.empty()) fault = fault_of_forwards(curve, pillars);
  }
  if (!fault.empty() || market.rates.empty() || market.borrow_rates.empty()) return fault;
  const auto end_of = [](Pillars curve) {
    return curve.size() == 1 ? max_maturity : curve.back().time;
  };
  return fault_of_spread(market, 0, {},
                         std::min(end_of(market.rates), end_of(market.borrow_rates)));
}

std::string fault_of_market(const Contract& contract) {
  const Market& market = *contract.market;
  for (const NamedCurve& curve : curves) {
    const Pillars pillars = market.*curve.pillars;
    if (pillars.size() > 1 && pillars.back().time + week < contract.maturity) {
      return fmt::format("the market's {} end at {:g} years, before the maturity of {:g}",
                         curve.name, pillars.back().time, contract.maturity);
    }
    if (pillars.size() == 1 && is_far_beyond(pillars.front(), contract.maturity)) {
      return fmt::format(
          "the market's {} have one pillar, at {:g} years, far before the maturity of {:g}; for a "
          "flat curve write a bare number",
          curve.name, pillars.front().time, contract.maturity);
    }
    const auto is_too_large = [&](const Pillar& pillar) {
      const double time = pillars.size() == 1 ? contract.maturity : pillar.time;
      return std::abs(pillar.value) * std::min(time, contract.maturity) > 20;
    };
    if (curve.pillars != &Market::volatilities && std::ranges::any_of(pillars, is_too_large)) {
      return fmt::format("the market's {} times the maturity exceed 20", curve.name);
    }
  }
  return fault_of_spread(market, contract.rate, contract.borrow_rate, contract.maturity);
}

int even_dates(const Contract& contract) {
  return static_cast<int>(std::max(1.0, std::round(contract.maturity * contract.dates_per_year)));
}

std::vector<Period> periods_of(const Contract& contract) {
  static const Market flat;
  const Market& market = contract.market ? *contract.market : flat;
  const std::vector<Moment> moments = moments_of(contract, market);
  std::vector<Period> periods;
  periods.reserve(moments.size());
  for (double start = 0; const auto& [end, event] : moments) {
    const Period period = period_at(contract, market, 0.5 * (start + end));
    if (periods.empty() || !continues(periods.back(), period)) periods.push_back(period);
    periods.back().length += end - start;
    periods.back().end = event;
    start = end;
  }
  return periods;
}

double mean_volatility(const Contract& contract) {
  if (!contract.market || contract.market->volatilities.empty()) return contract.volatility;
  const Segment last(contract.market->volatilities, 0, contract.maturity);
  if (last.start.time == 0) return last.end.value;
  const double variance = last.start.value * last.start.value * last.start.time +
                          last.forward_variance() * (contract.maturity - last.start.time);
  return std::sqrt(variance / contract.maturity);
}

}  // namespace yoke::pricing

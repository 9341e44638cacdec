#include "pricing/positions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "pricing/plan.hpp"
#include "yoke/error.hpp"

namespace yoke::pricing {
namespace {

void require_positions(std::span<const Contract> book, std::span<const Position> positions) {
  if (positions.size() != book.size()) {
    throw InputError(
        fmt::format("there are {} positions for {} contracts", positions.size(), book.size()));
  }
  for (std::size_t k = 0; k < book.size(); ++k) {
    if (positions[k].size >= 0 && std::isfinite(positions[k].size)) continue;
    throw InputError(fmt::format(
        "position {} (counted from 0): its size is {}; it must be finite, and its sign is the "
        "contract's is_short",
        k, positions[k].size));
  }
}

/// The grids converge badly over a period that has almost no variance. So no forward volatility is
/// shocked to below a fifth of the volatility v at the pillar that ends its period, which is where
/// v^2 time = variance + (v / 5)^2 length. One that is lower already is not lowered further.
std::shared_ptr<const Market> shocked_market(Market market, double shock) {
  constexpr double least_share = 0.2;
  double start = 0;
  double variance = 0;
  double unshocked = 0;
  for (auto& [time, volatility] : market.volatilities) {
    const double length = time - std::exchange(start, time);
    const double before = std::exchange(unshocked, volatility * volatility * time);
    const double least = std::min(variance / (time - least_share * least_share * length),
                                  (variance + std::max(unshocked - before, 0.0)) / time);
    volatility = std::max(volatility + shock, std::sqrt(least));
    variance = volatility * volatility * time;
  }
  return std::make_shared<const Market>(std::move(market));
}

/// The totals of the prices alone.
std::vector<Total> shocked_totals(const Pricer& pricer, std::span<const Contract> book,
                                  std::span<const Position> positions, double spot_shock,
                                  double volatility_shock, const Request& request) {
  std::unordered_map<const Market*, std::shared_ptr<const Market>> markets;
  std::vector<Contract> shocked;
  std::vector<std::size_t> places;
  for (std::size_t k = 0; k < book.size(); ++k) {
    if (positions[k].size == 0) continue;
    Contract contract = with_shocked_spot(book[k], spot_shock);
    contract.volatility = std::max(contract.volatility + volatility_shock, 0.0);
    if (contract.market && volatility_shock != 0) {
      std::shared_ptr<const Market>& market = markets[contract.market.get()];
      if (!market) market = shocked_market(*contract.market, volatility_shock);
      contract.market = market;
    }
    if (!fault_of(contract).empty()) continue;
    shocked.push_back(std::move(contract));
    places.push_back(k);
  }
  std::vector<Quote> quotes(book.size());
  for (std::size_t k = 0; const Quote& quote : pricer(shocked, request))
    quotes[places[k++]] = quote;
  return pricing::totals(book, positions, quotes);
}

}  // namespace

std::vector<Total> totals(std::span<const Contract> book, std::span<const Position> positions,
                          std::span<const Quote> quotes) {
  require_positions(book, positions);
  if (quotes.size() != book.size())
    throw InputError(
        fmt::format("there are {} quotes for {} contracts", quotes.size(), book.size()));
  std::vector<Total> sums;
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t k = 0; k < book.size(); ++k) {
    const auto& [underlying, size] = positions[k];
    const auto [place, is_new] = places.try_emplace(underlying, sums.size());
    if (is_new) sums.push_back({underlying});
    Total& sum = sums[place->second];
    ++sum.positions;
    if (size == 0) continue;
    const Quote& quote = quotes[k];
    const double units = book[k].is_short ? -size : size;
    sum.value += units * quote.price;
    sum.delta += units * quote.delta;
    sum.gamma += units * quote.gamma;
    sum.error += std::isnan(quote.price) ? Quote::empty : size * quote.error;
    sum.vega += units * quote.vega;
    sum.theta += units * quote.theta;
    sum.rho += units * quote.rho;
  }
  return sums;
}

void require_valid(const Shocks& shocks) {
  static constexpr std::size_t max_shocks = 101;
  const auto require = [](const char* name, std::span<const double> values, double above,
                          double most) {
    if (values.empty() || values.size() > max_shocks) {
      throw InputError(fmt::format("there are {} {} shocks; there must be from 1 to {}",
                                   values.size(), name, max_shocks));
    }
    for (const double shock : values) {
      if (shock > above && shock <= most) continue;
      throw InputError(fmt::format("a {} shock is {:g}%; it must be above {:g}%, and at most {:g}%",
                                   name, 100 * shock, 100 * above, 100 * most));
    }
  };
  require("spot", shocks.spot, -1, 4);
  require("volatility", shocks.volatility, -1, 1);
}

std::vector<Scenario> ladder(const Pricer& pricer, std::span<const Contract> book,
                             std::span<const Position> positions, const Shocks& shocks,
                             const PricingOptions& options) {
  require_positions(book, positions);
  const Request request = Request(options).for_prices(options.tolerance);
  const std::vector<Total> today = shocked_totals(pricer, book, positions, 0, 0, request);
  const std::size_t count = shocks.spot.size() * shocks.volatility.size();
  std::vector<Scenario> scenarios(today.size() * count);
  for (std::size_t k = 0; k < count; ++k) {
    const double spot = shocks.spot[k % shocks.spot.size()];
    const double volatility = shocks.volatility[k / shocks.spot.size()];
    const bool is_today = spot == 0 && volatility == 0;
    const std::vector<Total> sums =
        is_today ? today : shocked_totals(pricer, book, positions, spot, volatility, request);
    for (std::size_t u = 0; u < sums.size(); ++u) {
      scenarios[u * count + k] = {sums[u].underlying,
                                  spot,
                                  volatility,
                                  sums[u].value,
                                  sums[u].value - today[u].value,
                                  sums[u].error + (is_today ? 0 : today[u].error)};
    }
  }
  return scenarios;
}

}  // namespace yoke::pricing

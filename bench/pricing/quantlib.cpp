// compare-quantlib: Longstaff and Schwartz's 20 American puts, on one core. Each of QuantLib's
// engines is set against yoke at the loosest tolerance that gives no larger an error.

#include <fmt/format.h>

#include <functional>
#include <ql/exercise.hpp>
#include <ql/instruments/vanillaoption.hpp>
#include <ql/pricingengines/vanilla/fdblackscholesvanillaengine.hpp>
#include <ql/pricingengines/vanilla/qdfpamericanengine.hpp>
#include <ql/quotes/simplequote.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual365fixed.hpp>
#include <ql/version.hpp>

#include "core/arithmetic.hpp"
#include "core/stopwatch.hpp"
#include "pricing/known_prices.hpp"

namespace yoke::bench {
namespace {

namespace ql = QuantLib;

using Process = ql::ext::shared_ptr<ql::GeneralizedBlackScholesProcess>;
using MakeEngine = std::function<ql::ext::shared_ptr<ql::PricingEngine>(const Process&)>;

const std::vector<test::KnownPrice> puts = test::longstaff_schwartz_puts(test::Exercise::american);

struct Result {
  double worst_error = 0;
  double seconds_each = INFINITY;
};

/// `price_all` returns the prices of `puts`. The time is the best of five, by the wall's clock:
/// the process's CPU time would include the BLAS's threads, which spin for a while after loading.
template <class PriceAll>
Result measure(PriceAll price_all) {
  Result result;
  for (int run = 0; run < 5; ++run) {
    const Stopwatch clock;
    const std::vector<double> prices = price_all();
    const double seconds = clock.seconds();
    result.seconds_each = std::min(result.seconds_each, seconds / real_product(puts.size()));
    for (std::size_t k = 0; k < puts.size(); ++k) {
      result.worst_error = std::max(result.worst_error, std::abs(prices[k] - puts[k].price));
    }
  }
  return result;
}

double peer_price(const Contract& put, const MakeEngine& make_engine) {
  const ql::Date today = ql::Settings::instance().evaluationDate();
  const auto curve = [&](double rate) {
    return ql::Handle<ql::YieldTermStructure>(
        ql::ext::make_shared<ql::FlatForward>(today, rate, ql::Actual365Fixed()));
  };
  const auto process = ql::ext::make_shared<ql::BlackScholesMertonProcess>(
      ql::Handle<ql::Quote>(ql::ext::make_shared<ql::SimpleQuote>(put.spot)), curve(0),
      curve(put.rate),
      ql::Handle<ql::BlackVolTermStructure>(ql::ext::make_shared<ql::BlackConstantVol>(
          today, ql::NullCalendar(), put.volatility, ql::Actual365Fixed())));
  ql::VanillaOption option(
      ql::ext::make_shared<ql::PlainVanillaPayoff>(ql::Option::Put, put.strike),
      ql::ext::make_shared<ql::AmericanExercise>(today,
                                                 today + static_cast<int>(365 * put.maturity)));
  option.setPricingEngine(make_engine(process));
  return option.NPV();
}

void compare(const std::string& name, const MakeEngine& make_engine) {
  const Result peer = measure([&] {
    std::vector<double> prices(puts.size());
    std::ranges::transform(puts, prices.begin(),
                           [&](auto& put) { return peer_price(put.contract, make_engine); });
    return prices;
  });
  Context context({.device = "cpu", .threads = 1});
  const std::vector<Contract> book = test::contracts_of(puts);
  Result ours{INFINITY};
  for (int halvings = 0; halvings < 16 && ours.worst_error > peer.worst_error; ++halvings) {
    ours = measure([&] {
      std::vector<double> prices;
      for (const Quote& quote : price(context, book, {std::ldexp(1e-2, -halvings)}))
        prices.push_back(quote.price);
      return prices;
    });
  }
  fmt::print("| {} | {:.1e} | {:.3g} | {:.1e} | {:.3g} | {:.3g} |\n", name, peer.worst_error,
             1e3 * peer.seconds_each, ours.worst_error, 1e3 * ours.seconds_each,
             peer.seconds_each / ours.seconds_each);
}

void run() {
  fmt::print(
      "| QuantLib {} | worst error | ms each | yoke's worst error | ms each | ratio "
      "|\n|---|---|---|---|---|---|\n",
      QL_VERSION);
  // The engine's error is of first order in time, so more steps than nodes suit it best.
  for (const auto& [steps, nodes] : {std::pair(200, 100), {800, 200}, {3200, 400}}) {
    compare(fmt::format("finite differences, {} steps x {} nodes", steps, nodes),
            [steps = steps, nodes = nodes](const Process& process) {
              return ql::ext::make_shared<ql::FdBlackScholesVanillaEngine>(process, steps, nodes);
            });
  }
  for (const auto& [name, scheme] :
       {std::pair("QdFp, fast", ql::QdFpAmericanEngine::fastScheme()),
        {"QdFp, accurate", ql::QdFpAmericanEngine::accurateScheme()}}) {
    compare(name, [scheme = scheme](const Process& process) {
      return ql::ext::make_shared<ql::QdFpAmericanEngine>(process, scheme);
    });
  }
}

}  // namespace
}  // namespace yoke::bench

int main() {
  yoke::bench::run();
}

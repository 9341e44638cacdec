#include "quantlib_option.hpp"

#include <cmath>
#include <ql/exercise.hpp>
#include <ql/instruments/barrieroption.hpp>
#include <ql/instruments/vanillaoption.hpp>
#include <ql/methods/finitedifferences/meshers/fdmblackscholesmesher.hpp>
#include <ql/methods/finitedifferences/meshers/fdmmeshercomposite.hpp>
#include <ql/methods/finitedifferences/solvers/fdmblackscholessolver.hpp>
#include <ql/methods/finitedifferences/stepconditions/fdmstepconditioncomposite.hpp>
#include <ql/methods/finitedifferences/utilities/fdminnervaluecalculator.hpp>
#include <ql/pricingengines/barrier/analyticbarrierengine.hpp>
#include <ql/pricingengines/barrier/fdblackscholesbarrierengine.hpp>
#include <ql/pricingengines/vanilla/analyticeuropeanengine.hpp>
#include <ql/pricingengines/vanilla/fdblackscholesvanillaengine.hpp>
#include <ql/pricingengines/vanilla/qdfpamericanengine.hpp>
#include <ql/quotes/simplequote.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/volatility/equityfx/blackvariancecurve.hpp>
#include <ql/termstructures/yield/discountcurve.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual365fixed.hpp>
#include <ql/version.hpp>

namespace yoke::bench {
namespace {

namespace ql = QuantLib;
using ql::ext::shared_ptr;
using Kind = QuantLibEngine::Kind;
using Process = shared_ptr<ql::GeneralizedBlackScholesProcess>;

ql::Date date_at(double years) {
  return ql::Date(ql::Settings::instance().evaluationDate()) + std::lround(365 * years);
}

ql::Handle<ql::YieldTermStructure> yield_curve(const Market::Curve& pillars, double flat) {
  using Handle = ql::Handle<ql::YieldTermStructure>;
  if (pillars.empty())
    return Handle(ql::ext::make_shared<ql::FlatForward>(date_at(0), flat, ql::Actual365Fixed()));
  std::vector<ql::Date> dates{date_at(0)};
  std::vector<double> discounts{1};
  for (const auto& [time, rate] : pillars) {
    dates.push_back(date_at(time));
    discounts.push_back(std::exp(-rate * time));
  }
  return Handle(ql::ext::make_shared<ql::DiscountCurve>(dates, discounts, ql::Actual365Fixed()));
}

ql::Handle<ql::BlackVolTermStructure> volatility_curve(const Market::Curve& pillars, double flat) {
  using Handle = ql::Handle<ql::BlackVolTermStructure>;
  if (pillars.empty()) {
    return Handle(ql::ext::make_shared<ql::BlackConstantVol>(date_at(0), ql::NullCalendar(), flat,
                                                             ql::Actual365Fixed()));
  }
  std::vector<ql::Date> dates;
  std::vector<double> volatilities;
  for (const auto& [time, volatility] : pillars) {
    dates.push_back(date_at(time));
    volatilities.push_back(volatility);
  }
  return Handle(ql::ext::make_shared<ql::BlackVarianceCurve>(date_at(0), dates, volatilities,
                                                             ql::Actual365Fixed()));
}

shared_ptr<ql::Exercise> exercise_of(const Contract& contract) {
  const ql::Date expiry = date_at(contract.maturity);
  if (contract.exercise == Contract::Exercise::european)
    return ql::ext::make_shared<ql::EuropeanExercise>(expiry);
  if (contract.exercise == Contract::Exercise::american)
    return ql::ext::make_shared<ql::AmericanExercise>(date_at(0), expiry);
  std::vector<ql::Date> dates;
  for (const double time : contract.exercise_dates) dates.push_back(date_at(time));
  return ql::ext::make_shared<ql::BermudanExercise>(dates);
}

ql::DividendSchedule dividends_of(const Market& market) {
  std::vector<ql::Date> dates;
  std::vector<double> amounts;
  for (const auto& [time, amount] : market.dividends) {
    dates.push_back(date_at(time));
    amounts.push_back(amount);
  }
  return ql::DividendVector(dates, amounts);
}

/// What `FdBlackScholesVanillaEngine` does, on a grid that reaches further down.
double price_on_wide_grid(const Contract& contract, const Process& process,
                          const shared_ptr<ql::Payoff>& payoff, const QuantLibEngine& engine) {
  const ql::DividendSchedule dividends = dividends_of(*contract.market);
  const double deviation =
      std::sqrt(process->blackVolatility()->blackVariance(contract.maturity, contract.strike));
  double left = contract.spot * std::exp(-5 * deviation);
  for (const auto& dividend : dividends) left -= dividend->amount();
  const auto mesher =
      ql::ext::make_shared<ql::FdmMesherComposite>(ql::ext::make_shared<ql::FdmBlackScholesMesher>(
          engine.nodes, process, contract.maturity, contract.strike,
          std::log(std::min(std::max(left, 0.1), 0.9 * contract.strike)), ql::Null<double>(), 1e-4,
          1.5, std::pair(contract.strike, 0.1), dividends));
  const auto inner = ql::ext::make_shared<ql::FdmLogInnerValue>(payoff, mesher, 0);
  const auto conditions = ql::FdmStepConditionComposite::vanillaComposite(
      dividends, exercise_of(contract), mesher, inner, date_at(0), ql::Actual365Fixed());
  const ql::FdmSolverDesc description{mesher,
                                      {},
                                      conditions,
                                      inner,
                                      contract.maturity,
                                      ql::Size(engine.steps),
                                      ql::Size(engine.damping_steps)};
  return ql::FdmBlackScholesSolver(ql::Handle(process), contract.strike, description)
      .valueAt(contract.spot);
}

shared_ptr<ql::PricingEngine> vanilla_engine(const Process& process, const Market& market,
                                             const QuantLibEngine& engine) {
  using QdFp = ql::QdFpAmericanEngine;
  if (engine.kind == Kind::formula)
    return ql::ext::make_shared<ql::AnalyticEuropeanEngine>(process);
  if (engine.kind != Kind::finite_differences) {
    return ql::ext::make_shared<QdFp>(process, engine.kind == Kind::qdfp_fast ? QdFp::fastScheme()
                                               : engine.kind == Kind::qdfp_accurate
                                                   ? QdFp::accurateScheme()
                                                   : QdFp::highPrecisionScheme());
  }
  return ql::ext::make_shared<ql::FdBlackScholesVanillaEngine>(
      process, dividends_of(market), engine.steps, engine.nodes, engine.damping_steps);
}

shared_ptr<ql::PricingEngine> barrier_engine(const Process& process, const QuantLibEngine& engine) {
  if (engine.kind == Kind::formula) return ql::ext::make_shared<ql::AnalyticBarrierEngine>(process);
  return ql::ext::make_shared<ql::FdBlackScholesBarrierEngine>(process, engine.steps, engine.nodes,
                                                               engine.damping_steps);
}

}  // namespace

std::function<double()> quantlib_option(const Contract& contract, const QuantLibEngine& engine) {
  const Market market = contract.market ? *contract.market : Market();
  const Process process = ql::ext::make_shared<ql::BlackScholesMertonProcess>(
      ql::Handle<ql::Quote>(ql::ext::make_shared<ql::SimpleQuote>(contract.spot)),
      yield_curve(market.yields, contract.dividend), yield_curve(market.rates, contract.rate),
      volatility_curve(market.volatilities, contract.volatility));
  const auto payoff = ql::ext::make_shared<ql::PlainVanillaPayoff>(
      contract.payoff == Contract::Payoff::call ? ql::Option::Call : ql::Option::Put,
      contract.strike);
  if (engine.is_wide) return [=] { return price_on_wide_grid(contract, process, payoff, engine); };
  shared_ptr<ql::Instrument> option;
  if (contract.barrier_type == Contract::BarrierType::none) {
    option = ql::ext::make_shared<ql::VanillaOption>(payoff, exercise_of(contract));
    option->setPricingEngine(vanilla_engine(process, market, engine));
  } else {
    constexpr std::array types{ql::Barrier::DownOut, ql::Barrier::UpOut, ql::Barrier::DownIn,
                               ql::Barrier::UpIn};
    option = ql::ext::make_shared<ql::BarrierOption>(
        types[static_cast<int>(contract.barrier_type) - 1], contract.barrier, contract.rebate,
        payoff, exercise_of(contract));
    option->setPricingEngine(barrier_engine(process, engine));
  }
  return [option] {
    option->recalculate();
    return option->NPV();
  };
}

const char* quantlib_version() {
  return QL_VERSION;
}

}  // namespace yoke::bench

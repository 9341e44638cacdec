#include <fmt/format.h>

#include <algorithm>

#include "check/workloads.hpp"
#include "device/bit_flip.hpp"
#include "pricing/cross_check.hpp"
#include "pricing/plan.hpp"
#include "pricing/pricer.hpp"
#include "pricing/refinement.hpp"
#include "pricing/sample_book.hpp"

namespace yoke::check {
namespace {

/// All the device's sweeps so far.
Step sweeps_of(const CheckContext& check) {
  for (const Step& step : check.context.ledger().steps()) {
    if (step.name == "sweep" && step.device == check.device.info().id()) return step;
  }
  return {};
}

/// The sweeps' price when a bit of the strike flips in the device's memory.
double price_with_fault(const CheckContext& check, const Contract& contract,
                        const PricingOptions& options) {
  const auto flip = [&](pricing::Terms* terms) {
    device::flip_bit(check.context, check.device, &terms->claim.strike);
  };
  pricing::Schedule schedule;
  pricing::Terms terms = pricing::terms_of(contract, options, schedule);
  pricing::plan_sweeps(terms, options.tolerance, schedule);
  pricing::Estimate found;
  pricing::refine_in_rounds(check.context, check.device, {&terms, 1}, {options.tolerance},
                            {&found, 1}, {.tamper = flip});
  return found.price.value;
}

}  // namespace

Measurement run_pricing(const CheckContext& check) {
  const device::DeviceInfo& info = check.device.info();
  const double wanted = info.is_host() ? 3000.0 * info.units : 100'000;
  const auto count = static_cast<Index>(std::max(wanted * check.settings.scale, 16.0));
  std::vector<Contract> book = pricing::sample_book(count, 1);
  // The first contract is always cross-checked, so make it an American straddle, which has no
  // closed form.
  book[0].payoff = Contract::Payoff::straddle;
  book[0].exercise = Contract::Exercise::american;
  const PricingOptions options{.tolerance = 1e-3};

  Measurement measurement{.detail = fmt::format("{} options, two rates", count),
                          .unit = "option/s",
                          .work = static_cast<double>(count)};
  std::vector<Quote> quotes;
  // Time only the sweeps: the host's planning between them says nothing about the GPU.
  check.repeat("price", measurement, [&] {
    const Step before = sweeps_of(check);
    quotes = pricing::price_on(check.context, check.device, book, options);
    const Step after = sweeps_of(check);
    measurement.flops = after.flops - before.flops;
    return after.seconds - before.seconds;
  });
  if (check.settings.inject_fault)
    quotes.front().price = price_with_fault(check, book.front(), options);
  // Where sweeps do not converge the host takes over, which must not hide a faulty device.
  const auto on_host =
      std::ranges::count(quotes, Quote::Method::finite_differences, &Quote::method);
  const auto is_priced = [](const Quote& quote) { return std::isfinite(quote.price); };
  measurement.verified =
      on_host <= 2 + count / 20 && std::ranges::all_of(quotes, is_priced) &&
      pricing::cross_check(check.context, book, quotes, 200).contradictions.empty();
  return measurement;
}

}  // namespace yoke::check

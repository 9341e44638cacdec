#include <fmt/format.h>

#include <algorithm>

#include "bsde/book/cross_check.hpp"
#include "bsde/book/plan.hpp"
#include "bsde/book/pricer.hpp"
#include "bsde/book/refinement.hpp"
#include "bsde/book/sample_book.hpp"
#include "check/workloads.hpp"
#include "device/bit_flip.hpp"

namespace yoke::check {
namespace {

/// All the device's sweeps so far.
Step sweeps_of(const Rig& rig) {
  for (const Step& step : rig.context.ledger().steps()) {
    if (step.name == "sweep" && step.device == rig.device.info().id()) return step;
  }
  return {};
}

/// The sweeps' price when a bit of the strike flips in the device's memory.
double price_with_fault(const Rig& rig, const Contract& contract, const PricingOptions& options) {
  const auto flip = [&](bsde::Terms* terms) {
    device::flip_bit(rig.context, rig.device, &terms->claim.strike);
  };
  bsde::Terms terms = bsde::terms_of(contract, options);
  terms.reach = bsde::reach_for(terms, options.tolerance);
  return bsde::refine_in_rounds(rig.context, rig.device, {&terms, 1}, {options.tolerance}, 0, 1,
                                flip)
      .front()
      .price.value;
}

}  // namespace

Measurement run_pricing(const Rig& rig) {
  const device::DeviceInfo& info = rig.device.info();
  const double wanted = info.is_host() ? 3000.0 * info.units : 100'000;
  const auto count = static_cast<Index>(std::max(wanted * rig.settings.scale, 16.0));
  std::vector<Contract> book = bsde::sample_book(count, 1);
  // The first is always priced again. So let it be an American straddle, which has no closed form.
  book[0].payoff = Contract::Payoff::straddle;
  book[0].exercise = Contract::Exercise::american;
  const PricingOptions options{.tolerance = 1e-3};

  Measurement line{.detail = fmt::format("{} options, two rates", count),
                   .unit = "option/s",
                   .work = static_cast<double>(count)};
  std::vector<Quote> quotes;
  // Between a GPU's sweeps the host plans the next, which says nothing of the card.
  rig.repeat("price", line, [&] {
    const Step before = sweeps_of(rig);
    quotes = bsde::price_on(rig.context, rig.device, book, options);
    const Step after = sweeps_of(rig);
    line.flops = after.flops - before.flops;
    return after.seconds - before.seconds;
  });
  if (rig.settings.inject_fault)
    quotes.front().price = price_with_fault(rig, book.front(), options);
  // Where sweeps do not converge the host takes over, which must not hide a faulty device.
  const auto on_host =
      std::ranges::count(quotes, Quote::Method::finite_differences, &Quote::method);
  const auto is_priced = [](const Quote& quote) { return std::isfinite(quote.price); };
  line.verified = on_host <= 2 + count / 20 && std::ranges::all_of(quotes, is_priced) &&
                  bsde::cross_check(rig.context, book, quotes, 200).contradictions.empty();
  return line;
}

}  // namespace yoke::check

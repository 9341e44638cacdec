// time-pricing DEVICE [GROUP...]: the pricer's accuracy and speed, each beside its target.
// The groups are accuracy, estimates, book and refinement.

#include <map>
#include <ranges>

#include "../target_table.hpp"
#include "core/parallel.hpp"
#include "pricing/desk_book.hpp"
#include "pricing/finite_differences.hpp"
#include "pricing/known_prices.hpp"
#include "pricing/pricer.hpp"

namespace yoke::bench {
namespace {

using test::KnownPrice;

class Targets : public TargetTable {
 public:
  using TargetTable::TargetTable;

  void accuracy() {
    for (const KnownPrice& known : test::known_europeans()) {
      const Contract& contract = known.contract;
      const Quote quote = pricing::price(context_, {&contract, 1}, {1e-6}).front();
      at_most(fmt::format("{}: error", known.name), std::abs(quote.price - known.price),
              known.allowed);
      const double z = contract.volatility * contract.spot * quote.delta;
      if (!std::isnan(known.z)) at_most("  in Z", std::abs(z - known.z), 2e-4);
    }
    for (const test::Exercise exercise : {test::Exercise::american, test::Exercise::bermudan}) {
      const std::vector<KnownPrice> puts = test::longstaff_schwartz_puts(exercise);
      const std::vector<Quote> quotes = pricing::price(context_, test::contracts_of(puts), {});
      double worst = 0;
      for (std::size_t k = 0; k < puts.size(); ++k)
        worst = std::max(worst, std::abs(quotes[k].price - puts[k].price));
      at_most(fmt::format("20 {} puts: worst error",
                          exercise == test::Exercise::american ? "American" : "Bermudan"),
              worst, 1e-4);
    }
  }

  /// A distance counts only beyond the finite differences' own uncertainty.
  void estimates() {
    const std::vector<Contract> book = test::mixed_book(1000, 2);
    std::vector<test::ReferencePrice> references(book.size());
    for_each_task(std::ssize(book), threads(),
                  [&](Index k, int) { references[k] = test::reference_price(book[k], 16); });
    for (const double tolerance : {1e-3, 1e-4}) {
      const std::vector<Quote> quotes = pricing::price(context_, book, {tolerance});
      double covered = 0;
      double worst = 0;
      double uncertainty = 0;
      for (std::size_t k = 0; k < book.size(); ++k) {
        const double distance = std::abs(quotes[k].price - references[k].price);
        covered += distance <= quotes[k].error + references[k].uncertainty ? 0.1 : 0;
        if (quotes[k].error <= tolerance) worst = std::max(worst, distance / tolerance);
        uncertainty += references[k].uncertainty / 1000;
      }
      at_least(fmt::format("1000 contracts at {:.0e}: % within their estimate", tolerance), covered,
               95);
      at_most("  worst error, in tolerances", worst, 3);
      note("  mean uncertainty of the references", uncertainty);
    }
  }

  void book() {
    std::vector<Contract> contracts = pricing::sample_book(100'000, 1);
    const auto rate = [&] {
      const auto price = [&] { pricing::price(context_, contracts, {1e-3}); };
      return real_product(contracts.size()) / best_seconds(price);
    };
    const auto against_target = [&](const char* name) {
      if (is_host()) return note(name, rate());
      at_least(name, rate(), 3e6);
    };
    against_target("100,000 two-rate contracts at 1e-3: contracts/s");
    for (Contract& contract : contracts) {
      const bool is_spread = static_cast<int>(contract.payoff) % 2 == 1;
      contract.payoff = is_spread ? test::Payoff::call_spread : test::Payoff::straddle;
    }
    note("  only straddles and spreads, which switch rates", rate());
    if (!is_host()) {
      contracts = pricing::sample_book(1'000'000, 2);
      against_target("1,000,000 of the first kind");
    }
    test::DeskBook desk(1);
    contracts.resize(30'000);
    for (int k = 0; Contract& contract : contracts)
      contract = desk.vanilla(test::Exercise(k++ % 3));
    note("30,000 calls and puts with curves and dividends", rate());
    contracts.resize(3000);
    for (Contract& contract : contracts) desk.add_barrier(contract);
    note("  3,000 of them with barriers", rate());
  }

  void refinement() {
    if (!is_host()) return;
    const auto& units = pricing::cpu::vector_units();
    const std::map<std::string, double> wanted{{"AVX2", 3}, {"AVX-512", 5}};
    ContextState one({.device = "cpu", .threads = 1});
    for (const auto& [tolerance, count] : {std::pair(1e-3, Index{2000}), {1e-4, 500}}) {
      const std::vector<Contract> contracts = pricing::sample_book(count, 1);
      double scalar = 0;
      double best = 0;
      for (const pricing::cpu::VectorUnit& unit : std::views::reverse(units)) {
        best = real_product(count) / best_seconds([&] {
                 pricing::price_on(one, one.host(), contracts, PricingOptions{tolerance}, unit);
               });
        if (scalar == 0) scalar = best;
        note(fmt::format("at {:.0e}, one core, {}: contracts/s", tolerance, unit.name), best);
        if (wanted.contains(unit.name))
          at_least("  over scalar", best / scalar, wanted.at(unit.name));
      }
      std::vector<Contract> more;
      for (int k = 0; k < 2 * threads(); ++k)
        more.insert(more.end(), contracts.begin(), contracts.end());
      const double all =
          real_product(more.size()) / best_seconds([&] {
            pricing::price_on(context_, context_.host(), more, PricingOptions{tolerance});
          });
      note(fmt::format("{} cores: contracts/s", threads()), all);
      at_least("  over one", all / best, 0.75 * threads());
    }
  }
};

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  using yoke::bench::Targets;
  return yoke::bench::run_groups<Targets>({argv, argv + argc},
                                          {{"accuracy", &Targets::accuracy},
                                           {"estimates", &Targets::estimates},
                                           {"book", &Targets::book},
                                           {"refinement", &Targets::refinement}});
}

// time-pricing DEVICE [GROUP...]: the pricers' accuracy and speed, each beside its target.
// The groups are accuracy, estimates, book, ladder, exercise and picard. The default is all that
// suit the device. The exit status is 1 if a target is missed.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "bsde/book/pricer.hpp"
#include "bsde/equation/methods.hpp"
#include "bsde/known_equations.hpp"
#include "core/parallel.hpp"
#include "pricing/finite_differences.hpp"
#include "pricing/known_prices.hpp"
#include "yoke/error.hpp"

namespace yoke::bench {
namespace {

using test::KnownEquation;
using test::KnownPrice;

class Targets {
 public:
  explicit Targets(const std::string& device)
      : context_({.device = device}), device_(context_.place({})) {
    fmt::print("{}, {} threads\n\n| case | measured | target | |\n|---|---|---|---|\n",
               device_.info().name, threads());
  }

  [[nodiscard]] bool is_host() const { return device_.info().is_host(); }
  [[nodiscard]] bool all_met() const { return all_met_; }

  void accuracy() {
    for (const KnownPrice& known : test::known_europeans()) {
      const Contract& contract = known.contract;
      const Quote quote = bsde::price(context_, {&contract, 1}, {1e-6}).front();
      at_most(fmt::format("{}: error", known.name), std::abs(quote.price - known.price),
              known.allowed);
      const double z = contract.volatility * contract.spot * quote.delta;
      if (!std::isnan(known.z)) at_most("  in Z", std::abs(z - known.z), 2e-4);
    }
    for (const test::Exercise exercise : {test::Exercise::american, test::Exercise::bermudan}) {
      const std::vector<KnownPrice> puts = test::longstaff_schwartz_puts(exercise);
      const std::vector<Quote> quotes = bsde::price(context_, test::contracts_of(puts), {});
      double worst = 0;
      for (std::size_t k = 0; k < puts.size(); ++k)
        worst = std::max(worst, std::abs(quotes[k].price - puts[k].price));
      at_most(fmt::format("20 {} puts: worst error",
                          exercise == test::Exercise::american ? "American" : "Bermudan"),
              worst, 1e-4);
    }
    for (const double drift : {0.05, 0.3}) {
      const KnownEquation known = test::two_rate_spread(drift);
      at_most(fmt::format("{} by formulas, drift {}: error", known.name, drift),
              std::abs(bsde::solve(context_, known.equation, {1e-6}).y0 - known.y0), 3e-6);
    }
    for (const auto& [name, equation, y0, z0] : test::smooth_equations()) {
      const BsdeSolution coarse = bsde::solve(context_, equation, {.steps = 128});
      const BsdeSolution fine = bsde::solve(context_, equation, {.steps = 256});
      at_least(fmt::format("{} equation: order in Y", name),
               std::log2((coarse.y0 - y0) / (fine.y0 - y0)), 1.9);
      at_least("  in Z", std::log2((coarse.z0[0] - z0) / (fine.z0[0] - z0)), 1.9);
    }
  }

  /// A distance counts only beyond the finite differences' own uncertainty.
  void estimates() {
    const std::vector<Contract> book = test::mixed_book(1000, 2);
    std::vector<test::ReferencePrice> references(book.size());
    for_each_task(std::ssize(book), threads(),
                  [&](Index k, int) { references[k] = test::reference_price(book[k], 16); });
    for (const double tolerance : {1e-3, 1e-4}) {
      const std::vector<Quote> quotes = bsde::price(context_, book, {tolerance});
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
      at_most("  worst error without a warning, in tolerances", worst, 3);
      note("  warnings", real_product(std::ranges::count_if(
                             quotes, [&](auto& quote) { return quote.error > tolerance; })));
      note("  mean uncertainty of the references", uncertainty);
    }
  }

  void book() {
    std::vector<Contract> contracts = bsde::sample_book(100'000, 1);
    const auto price = [&] { bsde::price(context_, contracts, {1e-3}); };
    timed("100,000 two-rate contracts at 1e-3: s", best_seconds(price), 0.3);
    for (Contract& contract : contracts) {
      const bool is_spread = static_cast<int>(contract.payoff) % 2 == 1;
      contract.payoff = is_spread ? test::Payoff::call_spread : test::Payoff::straddle;
    }
    note("  only straddles and spreads, which switch rates: s", best_seconds(price));
  }

  void ladder() {
    const auto& units = bsde::cpu::vector_units();
    const std::map<std::string, double> wanted{{"AVX2", 3}, {"AVX-512", 5}};
    ContextState one({.device = "cpu", .threads = 1});
    for (const auto& [tolerance, count] : {std::pair(1e-3, Index{2000}), {1e-4, 500}}) {
      const std::vector<Contract> contracts = bsde::sample_book(count, 1);
      double scalar = 0;
      double best = 0;
      for (const bsde::cpu::VectorUnit& unit : std::views::reverse(units)) {
        best = real_product(count) /
               best_seconds([&] { bsde::price_on(one, one.host(), contracts, {tolerance}, unit); });
        if (scalar == 0) scalar = best;
        note(fmt::format("at {:.0e}, one core, {}: contracts/s", tolerance, unit.name), best);
        if (wanted.contains(unit.name))
          at_least("  over scalar", best / scalar, wanted.at(unit.name));
      }
      std::vector<Contract> more;
      for (int k = 0; k < 2 * threads(); ++k)
        more.insert(more.end(), contracts.begin(), contracts.end());
      const double all = real_product(more.size()) / best_seconds([&] {
                           bsde::price_on(context_, context_.host(), more, {tolerance});
                         });
      note(fmt::format("{} cores: contracts/s", threads()), all);
      at_least("  over one", all / best, 0.75 * threads());
    }
  }

  void exercise() {
    std::vector<KnownEquation> cases{test::max_call(2), test::max_call(5),
                                     test::bermudan_geometric_call()};
    if (!is_host())
      cases.insert(cases.end(),
                   {test::american_geometric_call(7), test::american_geometric_call(100)});
    for (const KnownEquation& known : cases) {
      const Stopwatch clock;
      const BsdeSolution solution = bsde::solve(context_, known.equation, {});
      at_most(fmt::format("{}, d = {}: {:.4f} +- {:.4f}, % off", known.name,
                          known.equation.dimension, solution.y0, solution.error),
              100 * std::abs(solution.y0 / known.y0 - 1), 0.3);
      timed("  s", clock.seconds(), known.equation.dimension == 5 ? 1 : 0);
      note_compilation();
    }
  }

  void picard() {
    const int seeds = is_host() ? 1 : 5;
    for (const auto& [known, percent, seconds] :
         {std::tuple(test::default_risk(), 0.1, 2.0),
          {test::two_rate_basket(), is_host() ? 2 : 0.4, 10.0}}) {
      for (int seed = 1; seed <= seeds; ++seed) {
        const Stopwatch clock;
        const double tolerance = percent / 100 * known.y0;
        const BsdeSolution solution =
            bsde::solve(context_, known.equation, {tolerance, static_cast<std::uint64_t>(seed)});
        at_most(fmt::format("{}, seed {}: {:.4f} +- {:.4f}, off by", known.name, seed, solution.y0,
                            solution.error),
                std::abs(solution.y0 - known.y0), std::min(tolerance, solution.error));
        timed("  s", clock.seconds(), seconds);
        if (seed == 1) note_compilation();
      }
      context_.ledger().clear();
    }
  }

 private:
  int threads() { return context_.host().info().units; }

  template <class Work>
  static double best_seconds(Work work) {
    double best = INFINITY;
    for (int k = 0; k < 3; ++k) {
      const Stopwatch clock;
      work();
      best = std::min(best, clock.seconds());
    }
    return best;
  }

  void note_compilation() {
    for (const Step& step : context_.ledger().steps()) {
      if (step.name == "compile") note("  of which compiling", step.seconds);
    }
    context_.ledger().clear();
  }

  static void note(std::string_view name, double value) {
    fmt::print("| {} | {:.5g} | | |\n", name, value);
  }

  void row(std::string_view name, double value, const char* relation, double target, bool is_met) {
    fmt::print("| {} | {:.3g} | {} {:.3g} | {} |\n", name, value, relation, target,
               is_met ? "met" : "MISSED");
    std::fflush(stdout);
    all_met_ = all_met_ && is_met;
  }

  void at_most(std::string_view name, double value, double most) {
    row(name, value, "<=", most, value <= most);
  }
  void at_least(std::string_view name, double value, double least) {
    row(name, value, ">=", least, value >= least);
  }

  /// Times have targets only on a GPU.
  void timed(std::string_view name, double seconds, double most) {
    if (is_host() || most == 0) return note(name, seconds);
    at_most(name, seconds, most);
  }

  ContextState context_;
  device::Device& device_;
  bool all_met_ = true;
};

int run(const std::string& device, std::vector<std::string> names) {
  const std::map<std::string, void (Targets::*)()> groups{
      {"accuracy", &Targets::accuracy}, {"estimates", &Targets::estimates},
      {"book", &Targets::book},         {"ladder", &Targets::ladder},
      {"exercise", &Targets::exercise}, {"picard", &Targets::picard}};
  Targets targets(device);
  if (names.empty()) {
    names = {"accuracy", "book", "exercise", "picard"};
    if (targets.is_host()) names.insert(names.begin() + 1, {"estimates", "ladder"});
  }
  for (const std::string& name : names) {
    if (!groups.contains(name)) throw InputError("there is no group " + name);
    (targets.*groups.at(name))();
  }
  return targets.all_met() ? 0 : 1;
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) try {
  if (argc < 2) throw yoke::InputError("usage: time-pricing cpu|cuda [GROUP...]");
  return yoke::bench::run(argv[1], {argv + 2, argv + argc});
} catch (const yoke::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}

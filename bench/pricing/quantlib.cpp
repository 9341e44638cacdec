// compare-quantlib: American options on one core. Each of QuantLib's engines is set against yoke at
// the loosest tolerance that gives no larger an error.
//
// compare-quantlib references: prints tests/pricing/quantlib_prices.inc, in some minutes.

#include <fmt/format.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/stopwatch.hpp"
#include "pricing/desk_book.hpp"
#include "pricing/known_prices.hpp"
#include "quantlib_option.hpp"

namespace yoke::bench {
namespace {

using Kind = QuantLibEngine::Kind;

struct Reference {
  double price = 0;
  double uncertainty = 0;
};

/// Fits the grids' errors to two powers of their spacing. The uncertainty is what the second adds,
/// or for an American option what a coarser start changes.
Reference extrapolate(const Contract& contract) {
  const int days = static_cast<int>(std::lround(365 * contract.maturity));
  const int steps = days * (1 + 200 / days);  // so that each pillar ends a step
  const bool is_wide = contract.payoff == test::Payoff::put && !contract.market->dividends.empty();
  const auto on_grid = [&](int fineness) {
    return quantlib_option(
        contract, {Kind::finite_differences, fineness * steps, fineness * 400, 1, is_wide})();
  };
  const std::array grids{on_grid(1), on_grid(2), on_grid(4)};
  const double rough = grids[1] + (grids[1] - grids[0]) / 3;
  const double fine = grids[2] + (grids[2] - grids[1]) / 3;
  if (contract.exercise != test::Exercise::american) return {fine, std::abs(fine - rough)};
  // Exercise at the steps alone adds an error of first order.
  const double finer = on_grid(8);
  const double finest = finer + (finer - grids[2]) / 3;
  return {2 * finest - fine, std::abs((2 * finest - fine) - (2 * fine - rough))};
}

Reference reference_of(const Contract& contract) {
  const bool is_american = contract.exercise == test::Exercise::american;
  const bool is_vanilla = contract.barrier_type == Contract::BarrierType::none;
  if (!contract.market && is_american)
    return {quantlib_option(contract, {Kind::qdfp_precise})(), 1e-7};
  const bool has_formula = !contract.market || (contract.exercise == test::Exercise::european &&
                                                is_vanilla && contract.market->dividends.empty());
  return has_formula ? Reference{quantlib_option(contract, {})(), 1e-9} : extrapolate(contract);
}

void print_references() {
  fmt::print(
      "// QuantLib {}'s price of each contract of `quantlib_book`, and its uncertainty.\n"
      "// `compare-quantlib references` prints this file.\n"
      "// NOLINTBEGIN(modernize-use-std-numbers)\n",
      quantlib_version());
  for (const Contract& contract : test::quantlib_book()) {
    const Reference reference = reference_of(contract);
    fmt::print("{{{:.9f}, {:.1e}}},\n", reference.price, reference.uncertainty);
    std::fflush(stdout);
  }
  fmt::print("// NOLINTEND(modernize-use-std-numbers)\n");
}

struct Result {
  double worst_error = 0;
  double seconds_each = INFINITY;
};

/// `price_all` returns the book's prices. The time is the best of the runs in 0.2 s, and of three
/// at least, by the wall's clock: the process's CPU time would include the BLAS's threads, which
/// spin for a while after loading.
template <class PriceAll>
Result measure(std::span<const double> exact, PriceAll price_all) {
  Result result;
  const Stopwatch total;
  for (int run = 0; run < 3 || total.seconds() < 0.2; ++run) {
    const Stopwatch clock;
    const std::vector<double> prices = price_all();
    result.seconds_each =
        std::min(result.seconds_each, clock.seconds() / real_product(exact.size()));
    for (std::size_t k = 0; k < exact.size(); ++k)
      result.worst_error = std::max(result.worst_error, std::abs(prices[k] - exact[k]));
  }
  return result;
}

class Comparison {
 public:
  Comparison(const std::string& title, std::vector<Contract> book) : book_(std::move(book)) {
    // No grid of QuantLib's is accurate enough to measure its own errors.
    for (const Contract& contract : book_) {
      exact_.push_back(contract.market ? price(context_, {&contract, 1}, {3e-5}).front().price
                                       : reference_of(contract).price);
    }
    fmt::print(
        "\n| {}: QuantLib {} | worst error | us each | yoke's worst error | us each | ratio |\n"
        "|---|---|---|---|---|---|\n",
        title, quantlib_version());
  }

  void add(const std::string& name, const QuantLibEngine& engine) {
    std::vector<std::function<double()>> options;
    for (const Contract& contract : book_) options.push_back(quantlib_option(contract, engine));
    const Result peer = measure(exact_, [&] {
      std::vector<double> prices(options.size());
      std::ranges::transform(options, prices.begin(), [](auto& option) { return option(); });
      return prices;
    });
    Result ours{INFINITY};
    for (int halvings = 0; halvings < 20 && ours.worst_error > peer.worst_error; ++halvings) {
      ours = measure(exact_, [&] {
        std::vector<double> prices;
        for (const Quote& quote : price(context_, book_, {std::ldexp(0.1, -halvings)}))
          prices.push_back(quote.price);
        return prices;
      });
    }
    fmt::print("| {} | {:.1e} | {:.4g} | {:.1e} | {:.3g} | {:.3g} |\n", name, peer.worst_error,
               1e6 * peer.seconds_each, ours.worst_error, 1e6 * ours.seconds_each,
               peer.seconds_each / ours.seconds_each);
  }

 private:
  Context context_{{.device = "cpu", .threads = 1}};
  std::vector<Contract> book_;
  std::vector<double> exact_;
};

std::vector<Contract> seeded_americans(bool is_flat) {
  test::DeskBook desk(7);
  std::vector<Contract> book;
  while (book.size() < 20) {
    Contract contract = desk.vanilla(test::Exercise::american);
    if (is_flat) test::DeskBook::flatten(contract);
    // Without a yield, a call has no early exercise to price.
    if (!is_flat || contract.payoff == test::Payoff::put || contract.dividend > 0)
      book.push_back(contract);
  }
  return book;
}

void compare_all() {
  const std::vector<Contract> puts =
      test::contracts_of(test::longstaff_schwartz_puts(test::Exercise::american));
  for (const auto& [title, book] : {std::pair("Longstaff and Schwartz's puts", puts),
                                    {"calls and puts with yields", seeded_americans(true)}}) {
    Comparison plain(title, book);
    plain.add("QdFp, fast", {Kind::qdfp_fast});
    plain.add("QdFp, accurate", {Kind::qdfp_accurate});
  }
  Comparison desk("with dividends and curves", seeded_americans(false));
  // The engine's error is of first order in time, so more steps than nodes suit it best.
  for (const auto& [steps, nodes] : {std::pair(200, 200), {800, 400}, {3200, 800}}) {
    desk.add(fmt::format("finite differences, {} steps x {} nodes", steps, nodes),
             {Kind::finite_differences, steps, nodes});
  }
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "references") {
    yoke::bench::print_references();
  } else {
    yoke::bench::compare_all();
  }
}

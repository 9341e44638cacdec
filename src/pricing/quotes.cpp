#include "pricing/quotes.hpp"

#include <fmt/format.h>

#include "core/parallel.hpp"
#include "pricing/closed_form.hpp"
#include "pricing/grid.hpp"
#include "pricing/implicit/finite_differences.hpp"
#include "pricing/plan.hpp"

namespace yoke::pricing {
namespace {

/// Raises a price to a lower bound of the true one.
void raise_to(Figure& price, const Figure& bound) {
  if (!(price.value < bound.value)) return;
  price = {bound.value, std::max(price.error, bound.error)};
}

class Quoter {
 public:
  Quoter(const PricingOptions& options, const Solvers& solvers, int threads)
      : options_(options),
        goal_{options.tolerance, options.greeks ? Wanted::all_greeks : Wanted::delta_and_gamma},
        solvers_(solvers),
        threads_(threads) {}

  [[nodiscard]] std::vector<Quote> run(std::span<const Contract> book) const {
    std::vector<Terms> terms(book.size());
    for_each_index(std::ssize(book), threads_,
                   [&](Index k) { terms[k] = terms_of(book[k], options_); });
    std::vector<Estimate> estimates = solve(terms, 0.9);
    complete(terms, estimates);
    raise_to_europeans(book, terms, estimates);
    std::vector<Quote> quotes(book.size());
    for_each_index(std::ssize(book), threads_,
                   [&](Index k) { quotes[k] = quote_of(terms[k], estimates[k]); });
    return quotes;
  }

 private:
  /// By closed forms and sweeps.
  [[nodiscard]] std::vector<Estimate> solve(std::span<const Terms> book, double share) const {
    std::vector<Estimate> estimates(book.size());
    std::vector<std::uint8_t> is_swept(book.size());
    for_each_index(std::ssize(book), threads_, [&](Index k) {
      const std::optional<Estimate> formula = closed_form(book[k]);
      if (formula) estimates[k] = *formula;
      is_swept[k] = !formula && can_sweep(book[k]) ? 1 : 0;
    });
    std::vector<Terms> swept;
    for (std::size_t k = 0; k < book.size(); ++k) {
      if (is_swept[k] != 0) swept.push_back(book[k]);
    }
    for_each_index(std::ssize(swept), threads_,
                   [&](Index k) { swept[k].reach = reach_for(swept[k], options_.tolerance); });
    const std::vector<Estimate> found = solvers_.sweep(swept, {options_.tolerance}, share);
    for (std::size_t k = 0, next = 0; k < book.size(); ++k) {
      if (is_swept[k] != 0) estimates[k] = found[next++];
    }
    return estimates;
  }

  /// Finite differences find what is missing. They cannot improve on a closed form.
  void complete(std::span<const Terms> book, std::span<Estimate> estimates) const {
    std::vector<Index> incomplete;
    for (Index k = 0; k < std::ssize(book); ++k) {
      const Estimate& estimate = estimates[k];
      if (estimate.method == Quote::Method::closed_form) continue;
      if (!Accuracy(book[k], goal_).accepts(estimate)) incomplete.push_back(k);
    }
    if (incomplete.empty()) return;
    solvers_.run_on_host(std::ssize(incomplete), [&](Index k) {
      return implicit::complete(book[incomplete[k]], goal_, estimates[incomplete[k]]);
    });
  }

  /// An option with early exercise is worth at least its European counterpart.
  void raise_to_europeans(std::span<const Contract> book, std::span<const Terms> terms,
                          std::span<Estimate> estimates) const {
    std::vector<Index> early;
    for (Index k = 0; k < std::ssize(book); ++k) {
      if (terms[k].dates != 1) early.push_back(k);
    }
    std::vector<Terms> european_terms(early.size());
    for_each_index(std::ssize(early), threads_, [&](Index k) {
      Contract european = book[early[k]];
      european.exercise = Contract::Exercise::european;
      european_terms[k] = terms_of(european, options_);
    });
    const std::vector<Estimate> europeans = solve(european_terms, 0.1);
    for_each_index(std::ssize(early), threads_, [&](Index k) {
      if (Accuracy(european_terms[k], goal_).accepts_price(europeans[k])) {
        raise_to(estimates[early[k]].price, europeans[k].price);
      }
    });
  }

  [[nodiscard]] Quote quote_of(const Terms& terms, Estimate estimate) const {
    if (terms.dates == Terms::american) raise_to(estimate.price, exercised(terms).price);
    if (terms.claim.is_never_negative()) raise_to(estimate.price, {0, 0});
    Quote quote = Accuracy(terms, goal_).quote(estimate);
    if (quote.method == Quote::Method::closed_form) return quote;
    // A grid's error is only an estimate, so double it, as far as the tolerance allows.
    if (!std::isnan(quote.price)) {
      quote.error = std::min(2 * quote.error, options_.tolerance.for_price(quote.price));
    }
    // Round negligible figures to zero: every sum has `negligible` added to it.
    for (const auto figure :
         {&Quote::price, &Quote::delta, &Quote::gamma, &Quote::vega, &Quote::theta, &Quote::rho}) {
      if (std::abs(quote.*figure) < 1e50 * negligible) quote.*figure = 0;
    }
    return quote;
  }

  const PricingOptions& options_;
  Goal goal_;
  const Solvers& solvers_;
  int threads_;
};

}  // namespace

std::vector<Quote> quotes_for(std::span<const Contract> book, const PricingOptions& options,
                              const Solvers& solvers, int threads) {
  return Quoter(options, solvers, threads).run(book);
}

std::string failure_of(const Quote& quote) {
  if (!std::isfinite(quote.error)) return "no grid within the limit of work resolves the contract";
  return fmt::format("the price's error is {:.1e} at best, which is above the tolerance",
                     quote.error);
}

}  // namespace yoke::pricing

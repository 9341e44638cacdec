#include "bsde/book/quotes.hpp"

#include <cfloat>

#include "bsde/book/plan.hpp"
#include "core/parallel.hpp"

namespace yoke::bsde {
namespace {

/// What the sums lose to aliasing and to their cut tails, and no finer grid wins back.
constexpr double relative_floor = 1e-8;

Quote quote_of(const Limit& limit, double spot) {
  return {limit.jet.value, limit.jet.slope / spot, limit.jet.curve / (spot * spot), limit.error};
}

Quote closed_form(const Terms& terms) {
  const Jet jet = terms.maturity == 0
                      ? terms.claim.at(terms.spot)
                      : BlackScholes(terms, terms.maturity).at(terms.spot, std::log(terms.spot));
  const double size = std::abs(jet.value) + std::abs(jet.slope) + terms.spot + terms.claim.strike;
  return quote_of({jet, 16 * DBL_EPSILON * size}, terms.spot);
}

/// Raises a quote to a known lower bound of the true price, which leaves its error no larger.
void raise_to(Quote& quote, const Quote& bound) {
  if (quote.price < bound.price) quote = {bound.price, bound.delta, bound.gamma, quote.error};
}

/// Black and Scholes's equation, with the dearer rate wherever it applies.
double theta_of(const Terms& terms, const Quote& quote) {
  const double stock = terms.spot * quote.delta;
  const double cash = stock - quote.price;
  const double deviation = terms.volatility * terms.spot;
  return terms.dividend * stock - terms.rate * cash - terms.half_spread * std::abs(cash) -
         0.5 * deviation * deviation * quote.gamma;
}

class Quoter {
 public:
  Quoter(const PricingOptions& options, const Refine& refine, int threads)
      : options_(options), refine_(refine), threads_(threads), share_(options.greeks ? 0.2 : 1) {}

  std::vector<Quote> run(std::span<const Contract> book) {
    std::vector<Quote> quotes = bounded(book);
    if (!options_.greeks) return quotes;
    differentiate(book, quotes, &Quote::vega, [](Contract& contract, double side) {
      contract.volatility = std::max(0.0, contract.volatility * (1 + 10 * side) + side / 100);
      return contract.volatility;
    });
    differentiate(book, quotes, &Quote::rho, [](Contract& contract, double side) {
      if (contract.borrow_rate) *contract.borrow_rate += side;
      return contract.rate += side;
    });
    for (std::size_t k = 0; k < book.size(); ++k) {
      // Where exercise is best, the equation would have the value grow: it stays as it is.
      const double theta = theta_of(terms_of(book[k], options_), quotes[k]);
      const bool is_american = book[k].exercise == Contract::Exercise::american;
      quotes[k].theta = is_american ? std::min(theta, 0.0) : theta;
    }
    return quotes;
  }

 private:
  /// A central difference. `bump` moves a parameter in proportion to `side`, and returns it.
  template <class Bump>
  void differentiate(std::span<const Contract> book, std::span<Quote> quotes, double Quote::* greek,
                     Bump bump) {
    std::vector<Contract> up(book.begin(), book.end());
    std::vector<Contract> down = up;
    std::vector<double> spans(book.size());
    for (std::size_t k = 0; k < book.size(); ++k) {
      const double side = needs_no_grid(terms_of(book[k], options_)) ? 1e-6 : 2e-3;
      spans[k] = bump(up[k], side) - bump(down[k], -side);
    }
    const std::vector<Quote> above = bounded(up);
    const std::vector<Quote> below = bounded(down);
    for (std::size_t k = 0; k < book.size(); ++k) {
      quotes[k].*greek = (above[k].price - below[k].price) / spans[k];
    }
  }

  /// The right to exercise is worth no less than leaving it unused, or than using it today.
  std::vector<Quote> bounded(std::span<const Contract> book) {
    std::vector<Terms> terms(book.size());
    for_each_index(std::ssize(book), threads_,
                   [&](Index k) { terms[k] = terms_of(book[k], options_); });
    std::vector<Quote> quotes = solve(terms, 0.9 * share_);

    std::vector<Index> early;
    for (Index k = 0; k < std::ssize(book); ++k) {
      if (terms[k].dates != 1) early.push_back(k);
    }
    std::vector<Terms> twins(early.size());
    for_each_index(std::ssize(early), threads_, [&](Index k) {
      Contract twin = book[early[k]];
      twin.exercise = Contract::Exercise::european;
      twins[k] = terms_of(twin, options_);
    });
    const std::vector<Quote> europeans = solve(twins, 0.1 * share_);
    for_each_index(std::ssize(early), threads_, [&](Index k) {
      const Terms& one = terms[early[k]];
      Quote& quote = quotes[early[k]];
      raise_to(quote, europeans[k]);
      if (one.dates == Terms::american) {
        raise_to(quote, quote_of({one.claim.at(one.spot)}, one.spot));
      }
    });
    return quotes;
  }

  /// A volatility that no grid resolves is replaced by the nearest that one does. A second solve,
  /// twice as far from the true one, then shows how much that matters.
  std::vector<Quote> solve(std::span<const Terms> book, double share) {
    std::vector<Index> owners;
    std::vector<Terms> on_grid;
    on_grid.reserve(book.size());
    for (Index k = 0; k < std::ssize(book); ++k) {
      if (needs_no_grid(book[k])) continue;
      const double volatility = resolvable_volatility(book[k]);
      const auto add = [&](double chosen) {
        owners.push_back(k);
        on_grid.emplace_back(book[k]).volatility = chosen;
      };
      add(volatility);
      if (volatility > book[k].volatility) add(2 * volatility);
      if (volatility < book[k].volatility) add(volatility / 2);
    }
    for_each_index(std::ssize(on_grid), threads_,
                   [&](Index k) { on_grid[k].reach = reach_for(on_grid[k], options_.tolerance); });
    const std::vector<Limit> limits = refine_(on_grid, share);

    std::vector<Quote> quotes(book.size());
    for_each_index(std::ssize(book), threads_, [&](Index k) {
      if (needs_no_grid(book[k])) quotes[k] = closed_form(book[k]);
    });
    for (std::size_t k = 0; k < limits.size(); ++k) {
      Quote& quote = quotes[owners[k]];
      if (k > 0 && owners[k] == owners[k - 1]) {
        quote.error += std::abs(limits[k].jet.value - quote.price);
        continue;
      }
      quote = quote_of(limits[k], on_grid[k].spot);
      // All that is left of a worthless contract is what the sums start from.
      if (std::abs(quote.price) < 1e20 * negligible) quote = {.error = quote.error};
      quote.error = std::max(quote.error, relative_floor * (std::abs(quote.price) + 0.1));
      if (on_grid[k].claim.is_never_negative()) raise_to(quote, {});
    }
    return quotes;
  }

  const PricingOptions& options_;
  const Refine& refine_;
  int threads_;
  double share_;  ///< of all the work, for one pass over the book
};

}  // namespace

std::vector<Quote> quotes_for(std::span<const Contract> book, const PricingOptions& options,
                              const Refine& refine, int threads) {
  return Quoter(options, refine, threads).run(book);
}

}  // namespace yoke::bsde

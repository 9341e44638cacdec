#include "pricing/quotes.hpp"

#include <fmt/format.h>

#include "core/array.hpp"
#include "pricing/boundary_iteration.hpp"
#include "pricing/chunks.hpp"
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

/// The figures of a Bermudan option that may also be exercised today.
Estimate with_exercise_today(const Terms& terms, const Estimate& held) {
  Estimate taken = exercised(terms);
  const double gain = taken.price.value - held.price.value;
  if (!(gain > -held.price.error) || taken.price.value == 0) return held;
  if (gain < held.price.error) {
    taken = {.price = {std::max(taken.price.value, held.price.value), held.price.error}};
  }
  taken.method = held.method;
  return taken;
}

bool has_schedules(std::span<const Contract> book, int threads) {
  std::atomic<bool> found = false;
  for_each_contract(std::ssize(book), threads, [&](Index k) {
    if (!found && !is_plain(book[k])) found = true;
  });
  return found;
}

/// The next method for a contract.
enum class Route : std::uint8_t { none, iterate, sweep, complete, done };

/// Entry k is contract k of the book, and entry k + size its European counterpart, if it has early
/// exercise. The contract is worth at least that.
class Quoter {
 public:
  Quoter(std::span<const Contract> book, const Request& request, const Solvers& solvers,
         int threads)
      : book_(book),
        size_(std::ssize(book)),
        options_{request.goal.tolerance, request.method},
        goal_(request.goal),
        solvers_(solvers),
        threads_(threads),
        terms_(2 * size_),
        schedules_(has_schedules(book, threads) ? 2 * size_ : 0),
        estimates_(2 * size_),
        routes_(2 * size_) {}

  void run(std::span<Quote> quotes) {
    for_each_contract(size_, threads_, [&](Index k) {
      start(k, book_[k]);
      if (terms_[k].dates == 1 || goal_.wanted == Wanted::price) return;
      Contract european = book_[k];
      european.exercise = Contract::Exercise::european;
      start(size_ + k, european);
    });
    to_iterate_ = on_route(Route::iterate, size_);
    sweep([&] { return iterate(); });
    while (iterate()) {
    }
    if (has_handed_over_) sweep({});
    complete();
    for_each_contract(size_, threads_, [&](Index k) { quotes[k] = quote_of(k); });
  }

 private:
  /// Plain contracts never write theirs.
  Schedule& schedule(Index k) { return schedules_.empty() ? no_schedule_ : schedules_[k]; }

  void start(Index k, const Contract& contract) {
    terms_[k] = terms_of(contract, options_, schedule(k));
    const std::optional<Estimate> formula = closed_form(terms_[k]);
    estimates_[k] = formula.value_or(Estimate());
    routes_[k] = formula                           ? Route::done
                 : can_iterate_boundary(terms_[k]) ? Route::iterate
                                                   : to_grids(k);
  }

  Route to_grids(Index k) {
    if (!can_sweep(terms_[k])) return Route::complete;
    plan_sweeps(terms_[k], goal_.tolerance, schedule(k));
    return Route::sweep;
  }

  [[nodiscard]] Array<Index> on_route(Route route, Index end) const {
    Array<Index> entries(end);
    Index count = 0;
    for (Index k = 0; k < end; ++k) {  // without a branch, which would often be mispredicted
      entries[count] = k;
      count += routes_[k] == route ? 1 : 0;
    }
    entries.resize(count);
    return entries;
  }

  void accept(Index k, const Estimate& estimate) {
    estimates_[k] = estimate;
    routes_[k] = Accuracy(terms_[k], goal_).accepts(estimate) ? Route::done : Route::complete;
  }

  /// The next few boundary iterations. Returns whether any are left.
  bool iterate() {
    constexpr Index grain = 16;
    const Index count = std::min(std::ssize(to_iterate_), 8 * grain * threads_);
    if (count == 0) return false;
    const std::span<const Index> entries = std::span(to_iterate_).last(count);
    solvers_.run_on_host(HostStep::boundary_iteration, ceil_div(count, grain), [&](Index chunk) {
      for (Index e = chunk * grain; e < std::min(count, (chunk + 1) * grain); ++e) {
        const Index k = entries[e];
        accept(k, iterate_boundary(terms_[k], goal_));
        if (routes_[k] == Route::done || Accuracy(terms_[k], goal_).accepts_price(estimates_[k]))
          continue;
        routes_[k] = to_grids(k);
        has_handed_over_ = true;
      }
      return 0;
    });
    to_iterate_.resize(to_iterate_.size() - count);
    return !to_iterate_.empty();
  }

  void sweep(const SpareWork& meanwhile) {
    const Array<Index> entries = on_route(Route::sweep, 2 * size_);
    if (entries.empty()) return;
    Array<Terms> swept(entries.size());
    Array<Estimate> found(entries.size());
    for_each_contract(std::ssize(swept), threads_, [&](Index e) { swept[e] = terms_[entries[e]]; });
    solvers_.sweep(swept, {goal_.tolerance, std::min(goal_.wanted, Wanted::delta_and_gamma)}, found,
                   meanwhile);
    for_each_contract(std::ssize(swept), threads_, [&](Index e) { accept(entries[e], found[e]); });
  }

  /// Finite differences find what is missing.
  void complete() {
    const Array<Index> entries = on_route(Route::complete, size_);
    if (entries.empty()) return;
    solvers_.run_on_host(HostStep::finite_differences, std::ssize(entries), [&](Index e) {
      return implicit::complete(terms_[entries[e]], goal_, estimates_[entries[e]]);
    });
  }

  [[nodiscard]] Quote quote_of(Index k) const {
    const Terms& terms = terms_[k];
    Estimate estimate = estimates_[k];
    const Index european = size_ + k;
    if (routes_[european] != Route::none &&
        Accuracy(terms_[european], goal_).accepts_price(estimates_[european])) {
      raise_to(estimate.price, estimates_[european].price);
    }
    if (terms.lists_today) estimate = with_exercise_today(terms, estimate);
    if (terms.is_exercisable_today() && !terms.barrier.is_touched_at(terms.spot))
      raise_to(estimate.price, exercised(terms).price);
    if (terms.claim.is_never_negative()) raise_to(estimate.price, {0, 0});
    Quote quote = Accuracy(terms, goal_).quote(estimate);
    if (quote.method == Quote::Method::closed_form) return quote;
    // A grid's error is only an estimate, so double it, as far as the tolerance allows.
    if (!std::isnan(quote.price)) {
      quote.error = std::min(2 * quote.error, goal_.tolerance.for_price(quote.price));
    }
    // Round negligible figures to zero: every sum has `negligible` added to it.
    for (const auto figure :
         {&Quote::price, &Quote::delta, &Quote::gamma, &Quote::vega, &Quote::theta, &Quote::rho}) {
      if (std::abs(quote.*figure) < 1e50 * negligible) quote.*figure = 0;
    }
    return quote;
  }

  std::span<const Contract> book_;
  Index size_;
  PricingOptions options_;
  Goal goal_;
  const Solvers& solvers_;
  int threads_;
  Array<Terms> terms_;
  std::vector<Schedule> schedules_;
  Schedule no_schedule_;
  Array<Estimate> estimates_;
  std::vector<Route> routes_;
  Array<Index> to_iterate_;
  std::atomic<bool> has_handed_over_ = false;  ///< from the boundary iteration to the grids
};

}  // namespace

void find_quotes(std::span<const Contract> book, const Request& request, const Solvers& solvers,
                 int threads, std::span<Quote> quotes) {
  Quoter(book, request, solvers, threads).run(quotes);
}

std::string failure_of(const Quote& quote) {
  if (!std::isfinite(quote.error)) return "no grid within the limit of work resolves the contract";
  return fmt::format("the price's error is {:.1e} at best, which is above the tolerance",
                     quote.error);
}

}  // namespace yoke::pricing

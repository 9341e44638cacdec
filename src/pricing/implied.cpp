#include "pricing/implied.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pricing/market.hpp"
#include "yoke/error.hpp"

namespace yoke::pricing {
namespace {

/// A volatility is sought to within the first, and refused if not found to within the second.
constexpr double wanted_error = 1e-5;
constexpr double max_error = 1e-3;

constexpr double max_volatility = 20;
constexpr int max_rounds = 60;
constexpr int max_precision = 4;  ///< powers of ten below the tolerance

/// The range that is scanned for a price that need not rise with the volatility.
constexpr double scan_from = 0.01;
constexpr double scan_to = 4;
constexpr int scan_points = 21;

/// A price at one volatility, less the market's.
struct Trial {
  double volatility = 0;
  double excess = 0;
  double error = 0;

  /// 0 if the error hides it.
  [[nodiscard]] int sign() const { return excess > error ? 1 : excess < -error ? -1 : 0; }
};

/// The search for one contract's volatility. The answer lies between two trials whose excesses have
/// opposite signs beyond their errors, so its own error is a bound.
class Search {
 public:
  Search(const Contract& contract, double market_price)
      : market_price_(market_price),
        own_(mean_volatility(contract)),
        rises_(contract.payoff <= Contract::Payoff::straddle &&
               contract.barrier_type == Contract::BarrierType::none) {
    if (!std::isfinite(market_price)) {
      fail("is not a number");
    } else if (contract.maturity == 0) {
      fail("tells nothing of the volatility, since the contract expires today");
    } else if (rises_) {
      wanted_ = {own_ >= 0.01 && own_ <= 2 ? own_ : 0.3};
    } else {
      scan(scan_from, scan_to, scan_points);
    }
  }

  /// The volatilities to try next; none once it is finished.
  [[nodiscard]] const std::vector<double>& wanted() const { return wanted_; }

  /// By how many powers of ten they need a tolerance below the book's.
  [[nodiscard]] int precision() const { return precision_; }

  [[nodiscard]] const ImpliedVolatility& result() const { return result_; }

  /// `quotes` has one for each wanted volatility.
  void take(std::span<const Quote> quotes) {
    bool has_progress = false;
    for (std::size_t k = 0; k < wanted_.size(); ++k) {
      if (std::isnan(quotes[k].price)) continue;
      const Trial trial{wanted_[k], quotes[k].price - market_price_, quotes[k].error};
      std::erase_if(trials_, [&](const Trial& old) { return old.volatility == trial.volatility; });
      trials_.insert(std::ranges::upper_bound(trials_, trial.volatility, {}, &Trial::volatility),
                     trial);
      has_progress = true;
    }
    wanted_.clear();
    const bool is_stuck = !has_progress || ++rounds_ == max_rounds;
    if (const std::vector<Bracket> found = brackets(); !found.empty()) {
      choose(found, is_stuck);
    } else if (trials_.empty()) {
      fail("cannot be tried: the contract has no price to the tolerance");
    } else if (is_stuck || !(rises_ ? extend() : rescan())) {
      explain_no_root();
    }
  }

 private:
  using Bracket = std::span<const Trial>;

  void fail(std::string_view why) {
    result_.fault = fmt::format("market_price {:.10g} {}", market_price_, why);
  }

  void scan(double from, double to, int points) {
    for (int k = 0; k < points; ++k)
      wanted_.push_back(from * std::pow(to / from, k / (points - 1.0)));
  }

  /// Each runs from a trial of one sign to the next of the other.
  [[nodiscard]] std::vector<Bracket> brackets() const {
    std::vector<Bracket> found;
    const Trial* last = nullptr;
    for (const Trial& trial : trials_) {
      if (trial.sign() == 0) continue;
      if (last != nullptr && last->sign() != trial.sign()) found.emplace_back(last, &trial + 1);
      last = &trial;
    }
    return found;
  }

  /// Goes beyond the trials of a price that rises, on the side that has none of the other sign.
  bool extend() {
    const Trial& lowest = trials_.front();
    const Trial& highest = trials_.back();
    if (highest.sign() <= 0 && highest.volatility < max_volatility) {
      wanted_ = {std::min(max_volatility, highest.volatility * (trials_.size() == 1 ? 1.4 : 2.5))};
    } else if (highest.sign() > 0 && lowest.volatility > 0) {
      wanted_ = {lowest.volatility < 0.02 ? 0
                                          : lowest.volatility / (trials_.size() == 1 ? 1.4 : 2.5)};
    } else if (highest.sign() > 0 && lowest.sign() == 0 && lowest.error > 1e-9 * market_price_ &&
               precision_ < max_precision) {
      precision_ += 2;
      wanted_ = {0};
    }
    return !wanted_.empty();
  }

  /// Two roots may lie between the trials around the nearest one.
  bool rescan() {
    const auto nearest = std::ranges::min_element(
        trials_, {}, [](const Trial& trial) { return std::abs(trial.excess); });
    if (rounds_ > 3 || nearest == trials_.begin() || nearest + 1 == trials_.end()) return false;
    scan(nearest[-1].volatility, nearest[1].volatility, 8);
    return true;
  }

  void explain_no_root() {
    const auto [least, most] = std::ranges::minmax(trials_, {}, &Trial::excess);
    const Trial& lowest = trials_.front();
    const Trial& highest = trials_.back();
    const auto price = [&](const Trial& trial) { return market_price_ + trial.excess; };
    const auto is_undecided = [](const Trial& trial) { return trial.sign() == 0; };
    const auto undecided = std::ranges::find_if(trials_, is_undecided);
    if (undecided != trials_.end()) {
      const auto last = std::ranges::find_if(trials_.rbegin(), trials_.rend(), is_undecided);
      fail(fmt::format(
          "determines no volatility: it is the price at {:.3g}%{}, where the price no "
          "longer changes",
          100 * undecided->volatility,
          &*last == &*undecided ? "" : fmt::format(" and at {:.3g}%", 100 * last->volatility)));
    } else if (rises_ && lowest.sign() > 0 && lowest.volatility == 0) {
      fail(fmt::format("is below {:.7g}, which is the price without volatility", price(lowest)));
    } else {
      fail(fmt::format(
          "is {} any price at volatilities from {:.3g}% to {:.4g}%, the {} being {:.7g}",
          least.sign() > 0 ? "below" : "above", rises_ ? 0 : 100 * lowest.volatility,
          100 * highest.volatility, least.sign() > 0 ? "least" : "greatest",
          price(least.sign() > 0 ? least : most)));
    }
  }

  /// By inverse quadratic interpolation through the three trials that are nearest to the price, if
  /// that stays in the bracket. Otherwise by the secant.
  [[nodiscard]] double root_in(Bracket bracket) const {
    const Trial* left = bracket.data();
    while (left[1].excess * bracket.front().excess > 0) ++left;
    const Trial* const right = left + 1;
    const double secant = std::lerp(left->volatility, right->volatility,
                                    left->excess / (left->excess - right->excess));
    const auto size = [&](const Trial* trial) { return std::abs(trial->excess); };
    const Trial* third = left != trials_.data() ? left - 1 : nullptr;
    if (right != &trials_.back() && (third == nullptr || size(right + 1) < size(third)))
      third = right + 1;
    if (third == nullptr) return secant;
    const auto slope = [](const Trial* a, const Trial* b) {
      return (b->volatility - a->volatility) / (b->excess - a->excess);
    };
    const double bend = (slope(right, third) - slope(left, right)) / (third->excess - left->excess);
    const double root = secant + bend * left->excess * right->excess;
    return root > left->volatility && root < right->volatility ? root : secant;
  }

  void choose(const std::vector<Bracket>& found, bool is_stuck) {
    if (found.size() > 1 && own_ == 0) {
      return fail(fmt::format(
          "is the price at volatilities of about {:.2g}% and {:.2g}%; give a volatility to choose "
          "the nearer",
          100 * root_in(found[0]), 100 * root_in(found[1])));
    }
    narrow(std::ranges::min(found, {}, [&](Bracket one) { return std::abs(root_in(one) - own_); }),
           is_stuck);
  }

  void narrow(Bracket bracket, bool is_stuck) {
    const Trial& low = bracket.front();
    const Trial& high = bracket.back();
    const double width = high.volatility - low.volatility;
    const double root = root_in(bracket);
    const double error = std::max(root - low.volatility, high.volatility - root);
    const Trial& nearest = *std::ranges::min_element(
        bracket, {}, [](const Trial& trial) { return std::abs(trial.excess); });
    // The distance at which a price's error no longer hides its sign.
    const double slope = std::abs(high.excess - low.excess) / width;
    const double blur = 2.5 * nearest.error / slope;
    const double step = std::max(blur * widening_, 0.5 * wanted_error);
    const bool is_tight = error <= std::max(wanted_error, 1.5 * step);
    if (is_stuck || (is_tight && (error <= max_error || precision_ == max_precision))) {
      return finish(root, error, low, high);
    }
    if (is_tight) {
      precision_ = std::min(max_precision, precision_ + 2);
      widening_ = 1;
      wanted_ = {root - 0.5 * max_error, root + 0.5 * max_error};
    } else if (std::abs(root - nearest.volatility) < 30 * step) {
      if (nearest.sign() == 0 && bracket.size() > 3) widening_ *= 2;
      wanted_ = {root - step, root + step};
    } else {
      // Bisection every other round, unless the excess is falling quickly.
      const bool is_slow = rounds_ % 2 == 0 && std::abs(nearest.excess) > 0.2 * last_excess_;
      wanted_ = {is_slow ? low.volatility + 0.5 * width : root};
    }
    last_excess_ = std::abs(nearest.excess);
    std::erase_if(wanted_,
                  [&](double one) { return one <= low.volatility || one >= high.volatility; });
    if (wanted_.empty()) finish(root, error, low, high);
  }

  void finish(double root, double error, const Trial& low, const Trial& high) {
    if (error <= max_error) {
      result_ = {root, error, {}};
      return;
    }
    fail(fmt::format("determines the volatility only to between {:.4g}% and {:.4g}%",
                     100 * low.volatility, 100 * high.volatility));
  }

  double market_price_;
  double own_;  ///< the contract's volatility
  bool rises_;  ///< whether the price rises with the volatility, as a convex payoff's does
  std::vector<Trial> trials_;  ///< in order of volatility
  std::vector<double> wanted_;
  int rounds_ = 0;
  int precision_ = 0;
  double widening_ = 1;
  double last_excess_ = std::numeric_limits<double>::infinity();
  ImpliedVolatility result_;
};

/// Makes one trial of each search that wants this precision. Returns whether there was any.
bool advance(const Pricer& pricer, std::span<const Contract> book, std::span<Search> searches,
             const Request& request, int precision) {
  std::vector<std::size_t> active;
  std::vector<Contract> trials;
  for (std::size_t k = 0; k < book.size(); ++k) {
    if (searches[k].wanted().empty() || searches[k].precision() != precision) continue;
    active.push_back(k);
    for (const double volatility : searches[k].wanted())
      trials.emplace_back(book[k]).volatility = volatility;
  }
  if (active.empty()) return false;
  Tolerance tolerance = request.goal.tolerance;
  if (precision > 0) tolerance /= std::pow(10.0, precision);
  const std::vector<Quote> quotes = pricer(trials, request.for_prices(tolerance));
  std::span<const Quote> rest = quotes;
  for (const std::size_t k : active) {
    const std::size_t count = searches[k].wanted().size();
    searches[k].take(rest.first(count));
    rest = rest.subspan(count);
  }
  return true;
}

Contract without_volatility_curve(Contract contract) {
  if (contract.market && !contract.market->volatilities.empty()) {
    Market market = *contract.market;
    market.volatilities.clear();
    contract.market = std::make_shared<const Market>(std::move(market));
  }
  return contract;
}

}  // namespace

std::vector<ImpliedVolatility> implied_volatilities(const Pricer& pricer,
                                                    std::span<const Contract> book,
                                                    std::span<const double> market_prices,
                                                    const PricingOptions& options) {
  if (market_prices.size() != book.size()) {
    throw InputError(fmt::format("there are {} market prices for {} contracts",
                                 market_prices.size(), book.size()));
  }
  // A part of the book at a time, since a scan multiplies its contracts.
  constexpr std::size_t max_at_once = 1 << 16;
  std::vector<ImpliedVolatility> results;
  for (std::size_t first = 0; first < book.size(); first += max_at_once) {
    std::vector<Search> searches;
    std::vector<Contract> flat;
    for (std::size_t k = first; k < std::min(book.size(), first + max_at_once); ++k) {
      searches.emplace_back(book[k], market_prices[k]);
      flat.push_back(without_volatility_curve(book[k]));
    }
    // A search's precision only rises.
    for (int precision = 0; precision <= max_precision; precision += 2) {
      while (advance(pricer, flat, searches, options, precision)) {
      }
    }
    for (const Search& search : searches) results.push_back(search.result());
  }
  return results;
}

}  // namespace yoke::pricing

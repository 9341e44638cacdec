#include "io/formats/book_row.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"
#include "io/amount.hpp"
#include "io/records.hpp"
#include "yoke/error.hpp"

namespace yoke::pricing {
namespace {

using enum Term;

/// The terms that `Markets::curves` replace.
constexpr std::array curve_terms{volatility, rate, borrow_rate, dividend};

/// Reads the cells of one row. Throws `InputError`.
class RowReader {
 public:
  RowReader(const Cells& cells, const Conventions& conventions)
      : cells_(cells), conventions_(conventions) {}

  [[nodiscard]] Contract read(RowDetails& details) const {
    Contract contract{
        .payoff = choice<Contract::Payoff>(
            payoff, {"call", "put", "straddle", "call_spread", "digital_call", "digital_put"}, 2),
        .exercise = choice<Contract::Exercise>(exercise, {"european", "american", "bermudan"}, 3)};
    read_market(contract, details);
    contract.strike = money(strike);
    read_times(contract);
    read_barrier(contract);
    if (contract.payoff == Contract::Payoff::call_spread) {
      contract.strike2 = money(strike2);
      if (has(weight2)) contract.weight2 = number(weight2);
    }
    const double units = factor(quantity);
    const double each = factor(multiplier);
    if (!(each > 0)) refuse(multiplier, "is not positive");
    if (!std::isfinite(units * each)) refuse(has(quantity) ? quantity : multiplier, "is too large");
    contract.is_short = units < 0;
    details.size = std::abs(units) * each;
    return contract;
  }

 private:
  /// A value in the row replaces the market's.
  void read_market(Contract& contract, RowDetails& details) const {
    static const Underlying no_market{{}, std::make_shared<const Market>()};
    const Markets* const markets = conventions_.markets;
    const std::string name = markets != nullptr ? at(underlying).spelled() : "";
    const Underlying& listed = markets != nullptr ? markets->find(name) : no_market;
    const auto is_from_row = [&](Term term, bool is_listed, bool is_needed) {
      if (has(term) && is_listed) details.replaced |= 1U << static_cast<int>(term);
      if (has(term) || is_listed || !is_needed) return has(term);
      if (markets == nullptr) return true;
      throw InputError(fmt::format("{} is missing, and the market gives none{}", name_of(term),
                                   name.empty() ? "" : " for " + quote(name)));
    };
    const Market& market = *listed.market;
    contract.spot =
        is_from_row(spot, listed.spot.has_value(), true) ? money(spot) : listed.spot.value_or(0);
    if (has(market_price)) details.market_price = money(market_price);
    details.has_volatility = has(volatility) || !market.volatilities.empty();
    if (is_from_row(volatility, !market.volatilities.empty(), !has(market_price)))
      contract.volatility = fraction(volatility, max_plain_volatility);
    if (is_from_row(rate, !market.rates.empty(), true))
      contract.rate = fraction(rate, max_plain_rate);
    if (is_from_row(borrow_rate, !market.borrow_rates.empty(), false))
      contract.borrow_rate = fraction(borrow_rate, max_plain_rate);
    if (is_from_row(dividend, !market.yields.empty(), false))
      contract.dividend = fraction(dividend, max_plain_rate);
    if (markets == nullptr) return;
    unsigned replaced = 0;
    for (std::size_t k = 0; k < curve_terms.size(); ++k)
      replaced |= (details.replaced >> static_cast<int>(curve_terms[k]) & 1) << k;
    contract.market = markets->without(listed, replaced);
  }

  /// Listed dates that have passed are dropped.
  void read_times(Contract& contract) const {
    const bool is_bermudan = contract.exercise == Contract::Exercise::bermudan;
    if (!is_bermudan || !has(exercise_dates)) {
      contract.maturity = years();
      if (is_bermudan) contract.dates_per_year = number(dates_per_year);
      return;
    }
    std::vector<double>& dates = contract.exercise_dates;
    const std::string listed = at(exercise_dates).spelled();
    std::pair<double, std::string_view> first{INFINITY, {}};
    for (const std::string_view time : listed_times(listed, conventions_.decimal_mark)) {
      try {
        dates.push_back(conventions_.calendar.years_to(time, conventions_.decimal_mark));
      } catch (const InputError& error) {
        throw InputError(fmt::format("the exercise date {} {}", quote(time), error.what()));
      }
      if (dates.back() > 0 && dates.back() < first.first) first = {dates.back(), time};
    }
    const bool has_maturity = has(maturity) || has(expiry);
    if (!has_maturity && suggests_days(first.second, conventions_.decimal_mark, first.first))
      refuse(exercise_dates,
             "must be years or dates, not days; if they are years, give the maturity too");
    if (dates.empty()) refuse(exercise_dates, "lists no date");
    std::ranges::sort(dates);
    dates.erase(std::ranges::unique(dates).begin(), dates.end());
    contract.maturity = has_maturity ? years() : dates.back();
    if (contract.maturity < 0) refuse(exercise_dates, "are all before the valuation date");
    std::erase_if(dates, [](double time) { return time < 0; });
    if (dates.empty()) dates = {contract.maturity};
  }

  void read_barrier(Contract& contract) const {
    if (has(barrier)) contract.barrier = money(barrier);
    if (has(rebate)) contract.rebate = money(rebate);
    if (!has(barrier_type)) return;
    std::string given = canonical_name(at(barrier_type).spelled());
    std::erase_if(given, [](char c) { return c == '_' || c == '&'; });
    if (const std::size_t at = given.find("and"); at != std::string::npos) given.erase(at, 3);
    constexpr std::array<std::string_view, 5> names{"none", "downout", "upout", "downin", "upin"};
    constexpr std::array<std::string_view, 5> initials{"", "do", "uo", "di", "ui"};
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (given != names[k] && given != initials[k]) continue;
      contract.barrier_type = static_cast<Contract::BarrierType>(k);
      if (k > 0) contract.barrier = money(barrier);
      return;
    }
    refuse(barrier_type, "is not one of down-and-out, up-and-out, down-and-in, up-and-in");
  }

  [[nodiscard]] const Cell& at(Term term) const { return cells_[static_cast<int>(term)]; }
  [[nodiscard]] bool has(Term term) const { return !at(term).empty(); }
  [[nodiscard]] double divisor(Term term) const {
    return conventions_.divisors[static_cast<int>(term)];
  }

  [[nodiscard]] const Cell& cell(Term term) const {
    if (!has(term)) throw InputError(fmt::format("{} is missing", name_of(term)));
    return at(term);
  }

  [[noreturn]] void refuse(Term term, std::string_view cause) const {
    throw InputError(fmt::format("{} {} {}", name_of(term), quote(cell(term).spelled()), cause));
  }

  /// The first `abbreviated` names may be given by their initials.
  template <class Enum>
  [[nodiscard]] Enum choice(Term term, std::initializer_list<std::string_view> names,
                            int abbreviated) const {
    const std::string given = canonical_name(cell(term).text);
    for (int k = 0; const std::string_view name : names) {
      if (given == name || (k < abbreviated && given == name.substr(0, 1))) return Enum(k);
      ++k;
    }
    refuse(term, fmt::format("is not one of {}", fmt::join(names, ", ")));
  }

  [[nodiscard]] io::Amount amount(Term term) const {
    if (!std::isnan(cell(term).number)) return {at(term).number};
    const std::optional<io::Amount> read =
        io::parse_amount(at(term).text, conventions_.decimal_mark);
    if (!read) refuse(term, "is not a number");
    if (read->is_ambiguous) refuse(term, io::ambiguous_mark);
    return *read;
  }

  [[nodiscard]] double number(Term term, bool may_be_money = false) const {
    const io::Amount read = amount(term);
    if (read.is_percent) refuse(term, "cannot be a percentage");
    if (read.is_money && !may_be_money) refuse(term, "cannot be an amount of money");
    return read.value;
  }

  [[nodiscard]] double money(Term term) const { return number(term, true); }

  /// Of the position's size. It is 1 in a book without the column, but a blank is not guessed.
  [[nodiscard]] double factor(Term term) const {
    return conventions_.has_column[static_cast<int>(term)] || has(term) ? money(term) : 1;
  }

  /// A number above `max` without a unit is ambiguous: it may be meant in percent.
  [[nodiscard]] double fraction(Term term, double max) const {
    const io::Amount read = amount(term);
    if (read.is_money) refuse(term, "is an amount of money; it must be a yearly rate, such as 2%");
    if (read.is_percent) return read.value / 100;
    if (divisor(term) != 0) return read.value / divisor(term);
    if (std::abs(read.value) <= max) return read.value;
    refuse(term, fmt::format("is ambiguous: write {:g}% or {:g}%{}", read.value, 100 * read.value,
                             conventions_.has_percent_flag ? ", or pass --percent" : ""));
  }

  [[nodiscard]] double years() const {
    const bool is_dated = has(expiry) && (conventions_.calendar.today || !has(maturity));
    if (!is_dated) return number(maturity) / std::max(divisor(maturity), 1.0);
    double left = 0;
    try {
      left = conventions_.calendar.years_to_date(at(expiry).spelled());
    } catch (const InputError& error) {
      refuse(expiry, error.what());
    }
    if (left < 0) refuse(expiry, "is before the valuation date");
    return left;
  }

  const Cells& cells_;
  const Conventions& conventions_;
};

}  // namespace

std::string canonical_name(std::string_view name) {
  std::string canonical = lower_case(io::trimmed(name));
  std::ranges::replace_if(canonical, [](char c) { return c == ' ' || c == '-'; }, '_');
  return canonical;
}

std::optional<Term> term_of(std::string_view name) {
  const auto* const found = std::ranges::find(term_names, name);
  if (found == term_names.end()) return std::nullopt;
  return static_cast<Term>(found - term_names.begin());
}

std::vector<std::string_view> missing_terms(const std::function<bool(Term)>& has_column,
                                            bool has_market) {
  std::vector<std::string_view> missing;
  const auto require = [&](Term term, bool has_other_source) {
    if (!has_column(term) && !has_other_source) missing.push_back(name_of(term));
  };
  require(payoff, false);
  require(exercise, false);
  require(spot, has_market);
  require(strike, false);
  require(volatility, has_market || has_column(market_price));
  require(rate, has_market);
  require(maturity, has_column(expiry) || has_column(exercise_dates));
  return missing;
}

std::string Cell::spelled() const {
  return std::isnan(number) ? std::string(text) : fmt::format("{}", number);
}

std::vector<std::string_view> listed_times(std::string_view cell, char decimal_mark) {
  // "March 31, 2027" has blanks and a comma of its own.
  const bool has_letters = std::ranges::any_of(cell, [](char c) { return c >= 'a' && c <= 'z'; });
  const bool has_blanks_within = cell.find_first_of(";|:") != std::string_view::npos ||
                                 (has_letters && cell.find('-') == std::string_view::npos);
  const std::string_view separators = has_blanks_within ? ";|" : decimal_mark == ',' ? " " : " ,";
  std::vector<std::string_view> times;
  while (!cell.empty()) {
    const std::size_t end = std::min(cell.find_first_of(separators), cell.size());
    if (const std::string_view time = io::trimmed(cell.substr(0, end)); !time.empty())
      times.push_back(time);
    cell.remove_prefix(std::min(end + 1, cell.size()));
  }
  return times;
}

Contract read_row(const Cells& cells, const Conventions& conventions, RowDetails& details) {
  return RowReader(cells, conventions).read(details);
}

void unify_names(std::span<Position> positions) {
  std::unordered_map<std::string, std::string> spellings;
  for (Position& position : positions) {
    position.underlying =
        spellings.try_emplace(lower_case(position.underlying), position.underlying).first->second;
  }
}

}  // namespace yoke::pricing

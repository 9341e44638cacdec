#pragma once

// From the cells of a book's row to its contract, for a file and for Python's columns alike.

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "io/formats/book_dates.hpp"
#include "io/formats/market_members.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

enum class Term : std::uint8_t {
  id,
  payoff,
  exercise,
  spot,
  strike,
  maturity,
  expiry,
  volatility,
  rate,
  borrow_rate,
  dividend,
  dates_per_year,
  quantity,
  strike2,
  weight2,
  underlying,
  barrier,
  barrier_type,
  rebate,
  exercise_dates,
  multiplier,
  market_price
};

inline constexpr auto term_names = std::to_array<std::string_view>(
    {"id",       "payoff",         "exercise",   "spot",        "strike",   "maturity",
     "expiry",   "volatility",     "rate",       "borrow_rate", "dividend", "dates_per_year",
     "quantity", "strike2",        "weight2",    "underlying",  "barrier",  "barrier_type",
     "rebate",   "exercise_dates", "multiplier", "market_price"});

constexpr std::string_view name_of(Term term) {
  return term_names[static_cast<int>(term)];
}

/// A column's name in lower case, with an underscore for each space or hyphen.
std::string canonical_name(std::string_view name);

/// The term that has this canonical name, if any.
std::optional<Term> term_of(std::string_view name);

/// The terms that every contract needs, and that neither a column nor the market can give.
std::vector<std::string_view> missing_terms(const std::function<bool(Term)>& has_column,
                                            bool has_market);

/// Text, or a number that needs no parsing.
struct Cell {
  std::string_view text;
  double number = NAN;

  [[nodiscard]] bool empty() const { return text.empty() && std::isnan(number); }
  [[nodiscard]] std::string spelled() const;
};

using Cells = std::array<Cell, term_names.size()>;

/// How all the rows of a book are to be read.
struct Conventions {
  char decimal_mark = 0;
  Calendar calendar;
  /// What each term's numbers are divided by, or 0 if the book does not say.
  std::array<double, term_names.size()> divisors{};
  std::array<bool, term_names.size()> has_column{};
  const Markets* markets = nullptr;
  bool has_percent_flag = true;  ///< for a message to suggest
};

/// The dates or years in a cell, between semicolons, bars, commas or blanks.
std::vector<std::string_view> listed_times(std::string_view cell, char decimal_mark);

/// What a row holds besides its contract.
struct RowDetails {
  double size = 1;  ///< as in `Position`
  double market_price = NAN;
  bool has_volatility = true;  ///< if not, the market price is to imply it
  /// The terms that both the row and the market give, as bits by `Term`. The row's count.
  std::uint32_t replaced = 0;
};

/// Throws `InputError` with the cause.
Contract read_row(const Cells& cells, const Conventions& conventions, RowDetails& details);

/// Gives underlyings whose names differ only in letter case the first's spelling.
void unify_names(std::span<Position> positions);

}  // namespace yoke::pricing

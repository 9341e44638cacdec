#pragma once

// Which column of a book gives which term of the contracts.

#include <cstdint>

#include "io/formats/book.hpp"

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
  weight2
};

inline constexpr std::array<std::string_view, 15> term_names = {
    "id",       "payoff",         "exercise",   "spot",    "strike",
    "maturity", "expiry",         "volatility", "rate",    "borrow_rate",
    "dividend", "dates_per_year", "quantity",   "strike2", "weight2"};

constexpr std::string_view name_of(Term term) {
  return term_names[static_cast<int>(term)];
}

/// The term that a cell of the header names, if any.
std::optional<Term> term_named(std::string_view heading, const BookOptions& options);

class BookColumns {
 public:
  /// Throws `InputError` if a term that every contract needs has no column, or one has two.
  BookColumns(const io::Header& header, const BookOptions& options, const io::Job& job);

  [[nodiscard]] std::optional<Index> of(Term term) const { return places_[static_cast<int>(term)]; }

  /// Empty if the term has no column.
  [[nodiscard]] std::string_view cell(const io::Record& record, Term term) const {
    const std::optional<Index> column = of(term);
    return column ? record[*column] : "";
  }

 private:
  std::array<std::optional<Index>, term_names.size()> places_;
};

/// The names of the columns that give no term. Throws `InputError` for one that looks as if it did,
/// has values, and was not ignored on purpose: leaving it out would silently give wrong prices.
std::vector<std::string> unread_columns(const Book& book, const BookColumns& columns,
                                        const BookOptions& options, const io::Job& job);

}  // namespace yoke::pricing

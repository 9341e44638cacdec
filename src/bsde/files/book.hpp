#pragma once

// A book of options as a table, and the same table with their prices.

#include <array>
#include <chrono>
#include <map>
#include <optional>
#include <set>

#include "bsde/files/table.hpp"
#include "yoke/pricing.hpp"

namespace yoke::bsde {

inline constexpr std::array<std::string_view, 15> book_columns = {
    "id",       "payoff",         "exercise",   "spot",    "strike",
    "maturity", "expiry",         "volatility", "rate",    "borrow_rate",
    "dividend", "dates_per_year", "quantity",   "strike2", "weight2"};

struct BookOptions {
  std::map<std::string, std::string> renamed;  ///< from a book's own column name to ours
  std::set<std::string> ignored;  ///< columns not to read, whatever their names suggest
  std::optional<std::chrono::sys_days> valuation_date;
  bool percent = false;  ///< whether volatilities, rates and yields without a % are in percent
};

/// Adds "Theirs=ours,..." to `options.renamed`. Throws `InputError`.
void add_renamings(BookOptions& options, std::string_view list);

/// Adds "Name,..." to `options.ignored`.
void add_ignored(BookOptions& options, std::string_view list);

struct BookRow {
  Record record;
  std::string id;
  Contract contract;
  std::string fault;  ///< why there is no contract; empty if there is one
};

struct Book {
  char delimiter = ',';
  char decimal_mark = '.';
  std::vector<std::string> header;
  std::vector<std::string> ignored_columns;
  std::vector<BookRow> rows;
};

/// Throws `InputError` if the text as a whole is not a book, or has a column that suggests a term
/// of the contract and is neither read nor ignored. A bad row only gets its `fault`.
Book parse_book(std::string_view bytes, const BookOptions& options);

/// The same for a table that is already in cells.
Book make_book(std::vector<std::string> header, std::vector<Record> records, char delimiter,
               const BookOptions& options);

/// The book in its own delimiter and decimal mark, with the results and a status after each row.
/// `quotes` are those of the rows without a fault.
std::string priced_book(const Book& book, std::span<const Quote> quotes,
                        const PricingOptions& options);

/// A result's name, and where a quote holds it.
using QuoteField = std::pair<const char*, double Quote::*>;
std::span<const QuoteField> quote_fields(bool greeks);

/// A result to 15 digits, or an error rounded up to two. Empty if the quote does not have it.
std::string field_text(const Quote& quote, double Quote::* field);

/// A column's name in lower case, with an underscore for each space or hyphen.
std::string canonical_name(std::string_view name);

}  // namespace yoke::bsde

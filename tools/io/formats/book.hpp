#pragma once

// A book of options as a table, and the same table with their prices.

#include <array>
#include <chrono>
#include <map>
#include <optional>
#include <set>

#include "io/formats/book_row.hpp"
#include "io/table.hpp"
#include "yoke/pricing.hpp"

namespace yoke::pricing {

inline constexpr std::size_t max_book_bytes = std::size_t{1} << 30;

/// The priced book has a cell for each column in each row, however short the row was.
inline constexpr Index max_book_columns = 1000;

struct BookOptions {
  io::TableOptions table;
  std::map<std::string, std::string> renamed;  ///< from a book's own column name to ours
  std::set<std::string> ignored;  ///< columns not to read, whatever their names suggest
  std::optional<std::chrono::sys_days> valuation_date;
  DateOrder date_order = DateOrder::unknown;
  bool percent = false;  ///< whether volatilities, rates and yields without a % are in percent
  std::shared_ptr<const Markets> markets;
  bool needs_positions = false;  ///< whether the rows will be added up
};

inline constexpr std::size_t max_market_bytes = std::size_t{64} << 20;

/// Reads a market file as JSON or YAML, for the books that have these options. It may give them
/// their valuation date. Throws `InputError`.
void add_market(BookOptions& options, std::string_view contents, bool is_named_yaml);

/// Adds "Theirs=ours,..." to `options.renamed`. Throws `InputError`.
void add_renamings(BookOptions& options, std::string_view list);

/// Adds "Name,..." to `options.ignored`. Throws `InputError`.
void add_ignored(BookOptions& options, std::string_view list);

struct Book {
  io::Records records;  ///< one for each row
  io::Header header;
  io::Header units;      ///< the row under the header that gives them, if there is one
  char delimiter = ',';  ///< for the output, as is the mark
  char decimal_mark = '.';
  std::optional<Index> id_column;
  std::optional<Index> underlying_column;
  bool has_market_prices = false;
  bool has_positions = false;
  std::vector<std::string> ignored_columns;
  std::vector<Contract> contracts;  ///< one for each row
  std::vector<RowDetails> details;  ///< likewise
  std::vector<std::string> faults;  ///< why a row has no contract or price; empty if it has

  [[nodiscard]] Index rows() const { return records.size(); }
  [[nodiscard]] std::string_view id(Index row) const {
    return id_column ? records[row][*id_column] : "";
  }
};

/// Throws `InputError` if the text as a whole is not a book, or has a column whose name suggests a
/// contract term and is neither read nor ignored. A bad row only gets its fault.
Book parse_book(std::string text, const BookOptions& options, const io::Job& job);

/// The same for a book that has only its records, header and units so far.
Book read_contracts(Book book, const BookOptions& options, const io::Job& job);

/// One for each row.
std::vector<Position> positions_of(const Book& book);

/// A result beside the quotes, with a value or NaN for each row.
struct ResultColumn {
  const char* name;
  std::vector<double> values;
  bool is_error = false;
};

/// The book in its own delimiter and decimal mark, with the results and a status after each row.
/// `quotes` has one for each row, and those beside a fault are not used.
std::string priced_book(const Book& book, std::span<const Quote> quotes,
                        const PricingOptions& options, const io::Job& job,
                        std::span<const ResultColumn> more = {});

/// A table in the book's delimiter and decimal mark, with the underlyings' names in its first
/// column.
std::string table_by_underlying(const Book& book, std::span<const std::string> names,
                                std::span<const ResultColumn> columns);

/// A result's name, and where a quote holds it.
using QuoteField = std::pair<const char*, double Quote::*>;
std::span<const QuoteField> quote_fields(bool greeks);

/// A result to 15 digits, or an error rounded up to two. Empty if the quote does not have it.
std::string field_text(const Quote& quote, double Quote::* field);
std::string result_text(double value, bool is_error);

}  // namespace yoke::pricing

// Reads a contract from each row of a book.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/pages.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/amount.hpp"
#include "io/formats/book.hpp"
#include "io/formats/book_columns.hpp"
#include "pricing/plan.hpp"
#include "yoke/error.hpp"

namespace yoke::pricing {
namespace {

using enum Term;

/// How many of a unit make one: a fraction, or a year.
struct Unit {
  std::string_view name;
  double per_one;
};

constexpr auto units_of_rates = std::to_array<Unit>({{"%", 100},
                                                     {"%_p.a.", 100},
                                                     {"percent", 100},
                                                     {"pct", 100},
                                                     {"bp", 1e4},
                                                     {"bps", 1e4},
                                                     {"decimal", 1},
                                                     {"fraction", 1}});
constexpr auto units_of_time = std::to_array<Unit>({{"years", 1},
                                                    {"year", 1},
                                                    {"yrs", 1},
                                                    {"yr", 1},
                                                    {"y", 1},
                                                    {"months", 12},
                                                    {"days", days_per_year}});

/// As given in a column's name or under it; empty if there is none.
std::string_view unit_of(const Book& book, Index column) {
  std::string_view given = io::split_heading(book.header[column]).unit;
  if (given.empty() && !book.units.empty()) {
    const io::Heading bracketed = io::split_heading(book.units[column]);
    given = bracketed.name.empty() ? bracketed.unit : book.units[column];
  }
  return given == "-" || given == "p.a." ? "" : given;
}

/// A strike in percent of the spot, or in cents beside dollars, would give wrong prices.
void require_one_currency(const Book& book, const BookColumns& columns, const io::Job& job) {
  std::string_view currency;
  for (const Term term : {spot, strike, strike2, barrier, rebate, market_price}) {
    const std::optional<Index> column = columns.of(term);
    const std::string_view given = column ? unit_of(book, *column) : "";
    if (given.empty()) continue;
    const std::string name = canonical_name(given);
    const bool is_share = name.find('%') != std::string::npos ||
                          std::ranges::count(units_of_rates, name, &Unit::name) > 0;
    if (is_share || (!currency.empty() && given != currency)) {
      job.reject(fmt::format("the {} has the unit {}; spots and strikes must be in one currency",
                             name_of(term), quote(given)));
    }
    currency = given;
  }
}

/// A unit that is not known would give wrong prices too.
double divisor_of(const Book& book, Index column, std::span<const Unit> known, const io::Job& job) {
  const std::string_view given = unit_of(book, column);
  if (given.empty()) return 0;
  const auto unit = std::ranges::find(known, canonical_name(given), &Unit::name);
  if (unit != known.end()) return unit->per_one;
  job.reject(fmt::format(
      "the column {} has the unit {}; it must be {}", quote(book.header[column]), quote(given),
      known.data() == units_of_time.data() ? "years, months or days" : "%, bp or decimal"));
}

/// The order that some dates show and none contradicts.
DateOrder find_date_order(const io::Records& records, const BookColumns& columns) {
  std::set<DateOrder> shown;
  for (Index k = 0; k < records.size(); ++k) {
    shown.insert(evident_date_order(columns.cell(records[k], expiry)));
    for (const std::string_view date : listed_times(columns.cell(records[k], exercise_dates), '.'))
      shown.insert(evident_date_order(date));
  }
  shown.erase(DateOrder::unknown);
  return shown.size() == 1 ? *shown.begin() : DateOrder::unknown;
}

Conventions find_conventions(const Book& book, const BookColumns& columns,
                             const BookOptions& options, const io::Job& job) {
  Conventions conventions{.calendar = {options.valuation_date, options.date_order},
                          .markets = options.markets.get()};
  for (std::size_t term = 0; term < term_names.size(); ++term)
    conventions.has_column[term] = columns.of(static_cast<Term>(term)).has_value();
  std::vector<Index> numeric;
  for (const Term term :
       {spot, strike, maturity, volatility, rate, borrow_rate, dividend, dates_per_year, quantity,
        strike2, weight2, barrier, rebate, multiplier, market_price}) {
    const std::optional<Index> column = columns.of(term);
    if (!column) continue;
    numeric.push_back(*column);
    double& divisor = conventions.divisors[static_cast<int>(term)];
    if (term == maturity) divisor = divisor_of(book, *column, units_of_time, job);
    if (term < volatility || term > dividend) continue;
    divisor = divisor_of(book, *column, units_of_rates, job);
    if (divisor == 0 && options.percent) divisor = 100;
  }
  conventions.decimal_mark = io::find_decimal_mark(book.records, numeric, options.table);
  if ((columns.of(expiry) || columns.of(exercise_dates)) &&
      options.date_order == DateOrder::unknown) {
    conventions.calendar.order = find_date_order(book.records, columns);
  }
  return conventions;
}

}  // namespace

Book read_contracts(Book book, const BookOptions& options, const io::Job& job) {
  const BookColumns columns(book.header, options, job);
  book.id_column = columns.of(id);
  book.underlying_column = columns.of(underlying);
  book.has_market_prices = columns.of(market_price).has_value();
  book.ignored_columns = unread_columns(book, columns, options, job);
  book.has_positions = gives_positions(book, columns, options, job);
  require_one_currency(book, columns, job);
  const Conventions conventions = find_conventions(book, columns, options, job);
  // Spreadsheets write semicolons where the comma is the decimal mark.
  const char usual_mark = book.records.delimiter() == ';' ? ',' : '.';
  book.decimal_mark = conventions.decimal_mark != 0 ? conventions.decimal_mark : usual_mark;
  book.delimiter = book.records.delimiter();
  if (book.delimiter == io::blanks_delimiter) book.delimiter = book.decimal_mark == ',' ? ';' : ',';

  const auto contract_in = [&](Index k) {
    const io::Record record = book.records[k];
    if (record.filled_size() > std::ssize(book.header)) {
      throw InputError(fmt::format("it has {} cells, but the header has {}", record.filled_size(),
                                   book.header.size()));
    }
    return read_row(columns.cells(record), conventions, book.details[k]);
  };
  // With its fault or its quote, the pricer's copies, and its line of the output.
  constexpr double bytes_per_row = 800;
  constexpr Index grain = 4096;
  const Index count = book.rows();
  job.require_memory(real_product(count, bytes_per_row), "the book");
  book.contracts = large_vector<Contract>(count, job.threads());
  book.details = large_vector<RowDetails>(count, job.threads());
  book.faults = large_vector<std::string>(count, job.threads());
  for_each_task(ceil_div(count, grain), job.threads(), [&](Index task, int) {
    job.poll();
    for (Index k = task * grain; k < std::min((task + 1) * grain, count); ++k) {
      try {
        book.contracts[k] = contract_in(k);
        book.faults[k] = fault_of(book.contracts[k]);
      } catch (const InputError& error) {
        book.faults[k] = error.what();
      }
    }
  });
  return book;
}

std::vector<Position> positions_of(const Book& book) {
  std::vector<Position> positions;
  positions.reserve(book.rows());
  for (Index row = 0; row < book.rows(); ++row) {
    positions.push_back(
        {std::string(book.underlying_column ? book.records[row][*book.underlying_column] : ""),
         book.details[row].size});
  }
  unify_names(positions);
  return positions;
}

}  // namespace yoke::pricing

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

constexpr double days_per_year = 365;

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

/// How all the rows of a book are to be read.
struct Conventions {
  char decimal_mark = 0;
  DateOrder date_order = DateOrder::unknown;
  /// What each term's numbers are divided by, or 0 if the book does not say.
  std::array<double, term_names.size()> divisors{};
};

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
  for (const Term term : {spot, strike, strike2}) {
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
DateOrder find_date_order(const io::Records& records, Index column) {
  DateOrder order = DateOrder::unknown;
  for (Index k = 0; k < records.size(); ++k) {
    const DateOrder shown = evident_date_order(records[k][column]);
    if (shown == DateOrder::unknown) continue;
    if (order != DateOrder::unknown && order != shown) return DateOrder::unknown;
    order = shown;
  }
  return order;
}

Conventions find_conventions(const Book& book, const BookColumns& columns,
                             const BookOptions& options, const io::Job& job) {
  Conventions conventions{.date_order = options.date_order};
  std::vector<Index> numeric;
  for (const Term term : {spot, strike, maturity, volatility, rate, borrow_rate, dividend,
                          dates_per_year, quantity, strike2, weight2}) {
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
  if (const auto dates = columns.of(expiry); dates && options.date_order == DateOrder::unknown) {
    conventions.date_order = find_date_order(book.records, *dates);
  }
  return conventions;
}

/// Reads the cells of one row. Throws `InputError`.
class RowReader {
 public:
  RowReader(const io::Record& record, const BookColumns& columns, const Conventions& conventions,
            const BookOptions& options)
      : record_(record), columns_(columns), conventions_(conventions), options_(options) {}

  [[nodiscard]] Contract contract() const {
    Contract contract{
        .payoff = choice<Contract::Payoff>(
            payoff, {"call", "put", "straddle", "call_spread", "digital_call", "digital_put"}, 2),
        .exercise = choice<Contract::Exercise>(exercise, {"european", "american", "bermudan"}, 3),
        .spot = money(spot),
        .strike = money(strike),
        .maturity = years(),
        .volatility = fraction(volatility, 5),
        .rate = fraction(rate, 0.99)};
    if (has(borrow_rate)) contract.borrow_rate = fraction(borrow_rate, 0.99);
    if (has(dividend)) contract.dividend = fraction(dividend, 0.99);
    if (has(quantity)) contract.is_short = money(quantity) < 0;
    if (contract.exercise == Contract::Exercise::bermudan) {
      contract.dates_per_year = number(dates_per_year);
    }
    if (contract.payoff == Contract::Payoff::call_spread) {
      contract.strike2 = money(strike2);
      if (has(weight2)) contract.weight2 = number(weight2);
    }
    return contract;
  }

 private:
  [[nodiscard]] bool has(Term term) const { return !columns_.cell(record_, term).empty(); }
  [[nodiscard]] double divisor(Term term) const {
    return conventions_.divisors[static_cast<int>(term)];
  }

  [[nodiscard]] std::string_view cell(Term term) const {
    const std::string_view text = columns_.cell(record_, term);
    if (text.empty()) throw InputError(fmt::format("{} is missing", name_of(term)));
    return text;
  }

  [[noreturn]] void refuse(Term term, std::string_view cause) const {
    throw InputError(fmt::format("{} {} {}", name_of(term), quote(cell(term)), cause));
  }

  /// The first `abbreviated` names may be given by their initials.
  template <class Enum>
  [[nodiscard]] Enum choice(Term term, std::initializer_list<std::string_view> names,
                            int abbreviated) const {
    const std::string given = canonical_name(cell(term));
    for (int k = 0; const std::string_view name : names) {
      if (given == name || (k < abbreviated && given == name.substr(0, 1))) return Enum(k);
      ++k;
    }
    refuse(term, fmt::format("is not one of {}", fmt::join(names, ", ")));
  }

  [[nodiscard]] io::Amount amount(Term term) const {
    const std::optional<io::Amount> read = io::parse_amount(cell(term), conventions_.decimal_mark);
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

  /// A number above `max` without a unit is ambiguous: it may be meant in percent.
  [[nodiscard]] double fraction(Term term, double max) const {
    const io::Amount read = amount(term);
    if (read.is_money) refuse(term, "is an amount of money; it must be a yearly rate, such as 2%");
    if (read.is_percent) return read.value / 100;
    if (divisor(term) != 0) return read.value / divisor(term);
    if (std::abs(read.value) <= max) return read.value;
    refuse(term, fmt::format("is ambiguous: write {:g}% or {:g}%, or pass --percent", read.value,
                             100 * read.value));
  }

  [[nodiscard]] double years() const {
    const bool is_dated = has(expiry) && (options_.valuation_date || !has(maturity));
    if (!is_dated) return number(maturity) / std::max(divisor(maturity), 1.0);
    if (!options_.valuation_date) refuse(expiry, "needs --valuation-date");
    std::chrono::days left{};
    try {
      left = parse_date(cell(expiry), conventions_.date_order) - *options_.valuation_date;
    } catch (const InputError& error) {
      refuse(expiry, error.what());
    }
    if (left.count() < 0) refuse(expiry, "is before the valuation date");
    return static_cast<double>(left.count()) / days_per_year;
  }

  const io::Record& record_;
  const BookColumns& columns_;
  const Conventions& conventions_;
  const BookOptions& options_;
};

}  // namespace

Book read_contracts(Book book, const BookOptions& options, const io::Job& job) {
  const BookColumns columns(book.header, options, job);
  book.id_column = columns.of(id);
  book.ignored_columns = unread_columns(book, columns, options, job);
  require_one_currency(book, columns, job);
  const Conventions conventions = find_conventions(book, columns, options, job);
  // Spreadsheets write semicolons where the comma is the decimal mark.
  const char usual_mark = book.records.delimiter() == ';' ? ',' : '.';
  book.decimal_mark = conventions.decimal_mark != 0 ? conventions.decimal_mark : usual_mark;
  book.delimiter = book.records.delimiter();
  if (book.delimiter == io::blanks_delimiter) book.delimiter = book.decimal_mark == ',' ? ';' : ',';

  const auto read_row = [&](Index k) {
    const io::Record record = book.records[k];
    if (record.filled_size() > std::ssize(book.header)) {
      throw InputError(fmt::format("it has {} cells, but the header has {}", record.filled_size(),
                                   book.header.size()));
    }
    return RowReader(record, columns, conventions, options).contract();
  };
  // With its fault or its quote, the pricer's copies, and its line of the output.
  constexpr double bytes_per_row = 600;
  constexpr Index grain = 4096;
  const Index count = book.rows();
  job.require_memory(real_product(count, bytes_per_row), "the book");
  book.contracts = large_vector<Contract>(count, job.threads());
  book.faults = large_vector<std::string>(count, job.threads());
  for_each_task(ceil_div(count, grain), job.threads(), [&](Index task, int) {
    job.poll();
    for (Index k = task * grain; k < std::min((task + 1) * grain, count); ++k) {
      try {
        book.contracts[k] = read_row(k);
        book.faults[k] = fault_of(book.contracts[k]);
      } catch (const InputError& error) {
        book.faults[k] = error.what();
      }
    }
  });
  return book;
}

}  // namespace yoke::pricing

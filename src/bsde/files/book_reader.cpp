#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "bsde/book/plan.hpp"
#include "bsde/files/book.hpp"
#include "bsde/files/book_terms.hpp"
#include "bsde/files/cells.hpp"
#include "io/lines.hpp"
#include "io/quote.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

using Columns = std::map<std::string_view, std::size_t>;

constexpr int most_title_rows = 50;
constexpr double days_per_year = 365;

/// Which of `book_columns` a cell of the header names; empty if none.
std::string_view column_named(std::string_view cell, const BookOptions& options) {
  std::string name = canonical_name(cell);
  if (options.ignored.contains(name)) return "";
  if (const auto own = options.renamed.find(name); own != options.renamed.end()) name = own->second;
  const auto* const found = std::ranges::find(book_columns, name);
  return found == book_columns.end() ? "" : *found;
}

void require_named_columns(const Book& book, const BookOptions& options) {
  const auto require = [&](const char* option, const std::string& name) {
    if (std::ranges::count(book.header, name, canonical_name) > 0) return;
    throw InputError(
        fmt::format("{} names the column {}, but there is none", option, io::quote(name)));
  };
  for (const auto& [own, ours] : options.renamed) require("--map", own);
  for (const std::string& name : options.ignored) {
    require("--ignore", name);
    if (options.renamed.contains(name)) {
      throw InputError(fmt::format("both --map and --ignore name the column {}", io::quote(name)));
    }
  }
}

Columns find_columns(Book& book, const BookOptions& options) {
  Columns columns;
  for (std::size_t k = 0; k < book.header.size(); ++k) {
    const std::string_view name = column_named(book.header[k], options);
    if (name.empty()) {
      if (!book.header[k].empty()) book.ignored_columns.push_back(book.header[k]);
    } else if (!columns.emplace(name, k).second) {
      throw InputError(fmt::format("two columns give the {}: {} and {}", name,
                                   io::quote(book.header[columns[name]]),
                                   io::quote(book.header[k])));
    }
  }
  require_named_columns(book, options);
  std::vector<std::string_view> missing;
  for (const char* name : {"payoff", "exercise", "spot", "strike", "volatility", "rate"}) {
    if (!columns.contains(name)) missing.emplace_back(name);
  }
  if (!columns.contains("maturity") && !columns.contains("expiry"))
    missing.emplace_back("maturity");
  if (!missing.empty()) {
    throw InputError(fmt::format("no column gives the {}; name one as in --map Yours={}",
                                 fmt::join(missing, ", "), missing.front()));
  }
  if (!columns.contains("maturity") && !options.valuation_date) {
    throw InputError("the book gives expiry dates, so it needs --valuation-date");
  }
  return columns;
}

/// Pricing a book without one of its terms would give the prices of other contracts.
void refuse_unread_terms(const Book& book, const std::vector<Record>& records,
                         const Columns& columns, const BookOptions& options) {
  std::vector<bool> is_filled(book.header.size());
  for (const Record& record : records) {
    for (std::size_t k = 0; k < std::min(record.cells.size(), is_filled.size()); ++k) {
      if (!record.cells[k].empty()) is_filled[k] = true;
    }
  }
  const auto has_column = [&](std::string_view name) { return columns.contains(name); };
  std::vector<std::string> unread;
  for (std::size_t k = 0; k < book.header.size(); ++k) {
    const std::string& name = book.header[k];
    const bool is_settled =
        !column_named(name, options).empty() || options.ignored.contains(canonical_name(name));
    if (is_filled[k] && !is_settled && suggests_a_term(name, has_column)) {
      unread.push_back(io::quote(name));
    }
  }
  if (unread.empty()) return;
  throw InputError(fmt::format(
      "columns that look like terms of the contract would not be used: {}; read one as in --map "
      "Yours=dividend, or price without it by --ignore {}",
      fmt::join(unread, ", "), unread.front()));
}

/// The mark that the numbers prove, or else the point if commas part the cells. Otherwise 0.
char find_decimal_mark(const std::vector<Record>& records, const Columns& columns, char delimiter) {
  bool has_point = false;
  bool has_comma = false;
  for (const auto& [name, k] : columns) {
    if (name == "id" || name == "expiry") continue;
    for (const Record& record : records) {
      const char mark = k < record.cells.size() ? evident_decimal_mark(record.cells[k]) : '\0';
      has_point = has_point || mark == '.';
      has_comma = has_comma || mark == ',';
    }
  }
  if (has_point != has_comma) return has_point ? '.' : ',';
  return !has_point && delimiter == ',' ? '.' : '\0';
}

/// Reads the cells of one row. Throws `InputError`.
class RowReader {
 public:
  RowReader(const Record& record, const Columns& columns, char decimal_mark,
            const BookOptions& options)
      : record_(record), columns_(columns), decimal_mark_(decimal_mark), options_(options) {}

  [[nodiscard]] std::string_view cell(std::string_view column) const {
    const auto found = columns_.find(column);
    if (found == columns_.end() || found->second >= record_.cells.size()) return {};
    return record_.cells[found->second];
  }

  [[nodiscard]] Contract contract() const {
    Contract contract{
        .payoff = choice<Contract::Payoff>(
            "payoff", {"call", "put", "straddle", "call_spread", "digital_call", "digital_put"}, 2),
        .exercise = choice<Contract::Exercise>("exercise", {"european", "american", "bermudan"}, 3),
        .spot = money("spot"),
        .strike = money("strike"),
        .maturity = maturity(),
        .volatility = fraction("volatility", 5),
        .rate = fraction("rate", 0.99)};
    if (has("borrow_rate")) contract.borrow_rate = fraction("borrow_rate", 0.99);
    if (has("dividend")) contract.dividend = fraction("dividend", 0.99);
    if (has("quantity")) contract.is_short = money("quantity") < 0;
    if (contract.exercise == Contract::Exercise::bermudan) {
      contract.dates_per_year = number("dates_per_year");
    }
    if (contract.payoff == Contract::Payoff::call_spread) {
      contract.strike2 = money("strike2");
      if (has("weight2")) contract.weight2 = number("weight2");
    }
    return contract;
  }

 private:
  [[nodiscard]] bool has(std::string_view column) const { return !cell(column).empty(); }

  template <class Parse>
  auto read(std::string_view column, Parse parse) const {
    if (!has(column)) throw InputError(fmt::format("{} is missing", column));
    try {
      return parse(cell(column));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} {} {}", column, io::quote(cell(column)), error.what()));
    }
  }

  /// The first `abbreviated` names may be given by their initials.
  template <class Enum>
  Enum choice(std::string_view column, std::initializer_list<std::string_view> names,
              int abbreviated) const {
    return read(column, [&](std::string_view text) {
      const std::string given = canonical_name(text);
      for (int k = 0; const std::string_view name : names) {
        if (given == name || (k < abbreviated && given == name.substr(0, 1))) return Enum(k);
        ++k;
      }
      throw InputError(fmt::format("is not one of {}", fmt::join(names, ", ")));
    });
  }

  [[nodiscard]] double number(std::string_view column, bool may_be_money = false) const {
    return read(column, [&](std::string_view text) {
      const Amount amount = parse_amount(text, decimal_mark_);
      if (amount.is_percent) throw InputError("cannot be a percentage");
      if (amount.is_money && !may_be_money) throw InputError("cannot be an amount of money");
      return amount.value;
    });
  }

  [[nodiscard]] double money(std::string_view column) const { return number(column, true); }

  /// A bare number above `most` could as well be meant in percent.
  [[nodiscard]] double fraction(std::string_view column, double most) const {
    return read(column, [&](std::string_view text) {
      const auto [value, is_percent, is_money] = parse_amount(text, decimal_mark_);
      if (is_money) throw InputError("is an amount of money; it must be a yearly rate, such as 2%");
      if (is_percent || options_.percent) return value / 100;
      if (std::abs(value) <= most) return value;
      throw InputError(
          fmt::format("is ambiguous: write {:g}% or {:g}%, or pass --percent", value, 100 * value));
    });
  }

  [[nodiscard]] double maturity() const {
    const bool is_dated = has("expiry") && (options_.valuation_date || !has("maturity"));
    if (!is_dated) return number("maturity");
    return read("expiry", [&](std::string_view text) {
      if (!options_.valuation_date) throw InputError("needs --valuation-date");
      const auto days = (parse_date(text) - *options_.valuation_date).count();
      if (days < 0) throw InputError("is before the valuation date");
      return static_cast<double>(days) / days_per_year;
    });
  }

  const Record& record_;
  const Columns& columns_;
  char decimal_mark_;
  const BookOptions& options_;
};

struct Layout {
  char delimiter = ',';
  Index header_line = 0;
  Index known_columns = 0;
};

/// The header is the line near the top, and its delimiter the one, that names the most columns.
Layout find_layout(std::string_view text, const BookOptions& options) {
  Layout best;
  const auto is_known = [&](const std::string& cell) {
    return !column_named(cell, options).empty();
  };
  for (const char delimiter : {',', ';', '\t', '|'}) {
    RecordReader reader(text, delimiter);
    Record record;
    try {
      for (int k = 0; k <= most_title_rows && reader.next(record); ++k) {
        const Index known = std::ranges::count_if(record.cells, is_known);
        if (known > best.known_columns) best = {delimiter, record.line, known};
      }
    } catch (const InputError&) {
      // The quotation marks do not fit this delimiter. If it is the right one, they are met again.
    }
  }
  if (best.known_columns > 0) return best;
  throw InputError(
      "no line names the columns; a book needs payoff, exercise, spot, strike, maturity, "
      "volatility and rate");
}

}  // namespace

std::string canonical_name(std::string_view name) {
  std::string canonical = io::lower_case(trimmed(name));
  std::ranges::replace_if(canonical, [](char c) { return c == ' ' || c == '-'; }, '_');
  return canonical;
}

void add_renamings(BookOptions& options, std::string_view list) {
  RecordReader reader(list, ',');
  for (Record pairs; reader.next(pairs);) {
    for (const std::string& pair : pairs.cells) {
      const std::size_t equals = pair.rfind('=');
      const std::string_view ours = column_named(pair.substr(equals + 1), {});
      if (equals == std::string::npos || ours.empty()) {
        throw InputError(fmt::format("--map has {}; it must be like Vol=volatility, with one of {}",
                                     io::quote(pair), fmt::join(book_columns, ", ")));
      }
      options.renamed[canonical_name(pair.substr(0, equals))] = ours;
    }
  }
}

void add_ignored(BookOptions& options, std::string_view list) {
  RecordReader reader(list, ',');
  for (Record names; reader.next(names);) {
    for (const std::string& name : names.cells) options.ignored.insert(canonical_name(name));
  }
}

Book make_book(std::vector<std::string> header, std::vector<Record> records, char delimiter,
               const BookOptions& options) {
  Book book{.delimiter = delimiter, .header = std::move(header)};
  const Columns columns = find_columns(book, options);
  refuse_unread_terms(book, records, columns, options);
  const char decimal_mark = find_decimal_mark(records, columns, delimiter);
  // Spreadsheets write semicolons where the comma is the decimal mark.
  const char usual_mark = delimiter == ';' ? ',' : '.';
  book.decimal_mark = decimal_mark != 0 ? decimal_mark : usual_mark;
  book.rows.reserve(records.size());
  for (Record& record : records) {
    BookRow& row = book.rows.emplace_back(BookRow{std::move(record)});
    std::vector<std::string>& cells = row.record.cells;
    while (cells.size() > book.header.size() && cells.back().empty()) cells.pop_back();
    const RowReader reader(row.record, columns, decimal_mark, options);
    row.id = reader.cell("id");
    try {
      if (cells.size() > book.header.size()) {
        throw InputError(fmt::format("it has {} cells, but the header has {}", cells.size(),
                                     book.header.size()));
      }
      row.contract = reader.contract();
      row.fault = fault_of(row.contract);
    } catch (const InputError& error) {
      row.fault = error.what();
    }
  }
  return book;
}

Book parse_book(std::string_view bytes, const BookOptions& options) {
  const std::string text = as_utf8(bytes);
  const Layout layout = find_layout(text, options);
  RecordReader reader(text, layout.delimiter);
  std::vector<std::string> header;
  std::vector<Record> records;
  for (Record record; reader.next(record);) {
    if (record.line == layout.header_line) header = record.cells;
    if (record.line > layout.header_line && record.cells != header) records.push_back(record);
  }
  return make_book(std::move(header), std::move(records), layout.delimiter, options);
}

}  // namespace yoke::bsde

// Finds a book's header, units and rows among the records of a table.

#include <fmt/format.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "io/formats/book.hpp"
#include "io/formats/book_columns.hpp"
#include "io/yaml.hpp"

namespace yoke::pricing {
namespace {

/// The record near the top that names the most terms.
Index find_header(const io::Records& records, const BookOptions& options, const io::Job& job) {
  Index best = 0;
  Index best_terms = 0;
  const auto is_term = [&](std::string_view cell) { return term_named(cell, options).has_value(); };
  for (Index k = 0; k < std::min(records.size(), io::sampled_lines); ++k) {
    if (records[k].filled_size() > max_book_columns) {
      job.reject(records[k].line(), fmt::format("it has {} columns, and a book may have {}",
                                                records[k].filled_size(), max_book_columns));
    }
    const io::Header header = io::header_of(records[k], records.delimiter());
    const Index terms = std::ranges::count_if(header, is_term);
    if (terms <= best_terms) continue;
    best = k;
    best_terms = terms;
  }
  if (best_terms > 0) return best;
  job.reject(
      "no line names the columns; a book needs payoff, exercise, spot, strike, maturity, "
      "volatility and rate");
}

/// Like "USD,USD,years,%,%" under the columns of numbers: some text there, and no figure.
bool gives_units(const io::Record& record, const BookColumns& columns) {
  using enum Term;
  int units = 0;
  for (const Term term : {spot, strike, maturity, volatility, rate, quantity, market_price}) {
    const std::string_view cell = columns.cell(record, term);
    if (std::ranges::any_of(cell, is_digit) || io::is_spreadsheet_error(cell)) return false;
    // One word under a price is more likely a gap in a contract.
    if (!cell.empty()) units += term < maturity ? 1 : 2;
  }
  const std::string kind = canonical_name(columns.cell(record, payoff));
  return units > 1 && kind != "c" && kind != "p" && kind != "straddle" &&
         kind.find("call") == std::string::npos && kind.find("put") == std::string::npos;
}

/// A contract may be named "Total" or "#1" too, but it has a payoff and an exercise.
bool is_total_or_note(const io::Record& record, const BookColumns& columns, char delimiter) {
  const std::string_view label = record.label();
  const auto lacks = [&](Term term) {
    const std::string_view cell = columns.cell(record, term);
    return cell.empty() || cell.data() == label.data();
  };
  if (record.is_comment()) {
    return delimiter == io::blanks_delimiter || (lacks(Term::spot) && lacks(Term::strike));
  }
  return lacks(Term::payoff) && lacks(Term::exercise) && io::is_total_label(label);
}

}  // namespace

void add_market(BookOptions& options, std::string_view contents, bool is_named_yaml) {
  constexpr io::JsonRules rules{.max_depth = 5, .max_values = 1 << 22, .allows_comments = true};
  Calendar calendar{options.valuation_date, options.date_order};
  options.markets = std::make_shared<const Markets>(
      io::parse_json_or_yaml(contents, is_named_yaml, rules), calendar);
  options.valuation_date = calendar.today;
}

Book parse_book(std::string text, const BookOptions& options, const io::Job& job) {
  const char delimiter = io::find_delimiter(text, options.table, [&](std::string_view cell) {
    return term_named(cell, options).has_value();
  });
  Book book{io::split_table(std::move(text), delimiter, options.table, job)};
  io::Records& records = book.records;
  Index last_heading = find_header(records, options, job);
  const Index named_width = std::min(records[last_heading].size(), max_book_columns);
  book.header = io::header_of(records[last_heading], delimiter);
  const BookColumns columns(book.header, options, job);
  if (last_heading + 1 < records.size() && !records[last_heading + 1].is_comment() &&
      gives_units(records[last_heading + 1], columns)) {
    book.units = io::header_of(records[++last_heading], delimiter);
  }

  const Index last_line = records[last_heading].line();
  records.erase_if([&](const io::Record& record) {
    return record.line() <= last_line || io::repeats(record, book.header) ||
           io::repeats(record, book.units) || is_total_or_note(record, columns, delimiter);
  });
  // Columns at the end that have no name count only if they have values.
  for (Index k = 0; k < records.size() && delimiter != io::blanks_delimiter; ++k) {
    const Index width = std::min(records[k].filled_size(), named_width);
    if (width > std::ssize(book.header)) book.header.resize(width);
  }
  if (!book.units.empty()) book.units.resize(book.header.size());
  return read_contracts(std::move(book), options, job);
}

}  // namespace yoke::pricing

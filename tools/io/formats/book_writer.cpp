#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/pages.hpp"
#include "io/formats/book.hpp"
#include "io/pipeline.hpp"

namespace yoke::pricing {
namespace {

/// The book's columns, and then the result columns. A book column with a result's name is renamed.
std::vector<std::string> priced_header(const Book& book, std::span<const QuoteField> fields) {
  std::vector<std::string> added;
  for (const QuoteField& field : fields) added.emplace_back(field.first);
  added.emplace_back("status");
  std::vector<std::string> header = book.header;
  for (std::string& name : header) {
    if (std::ranges::count(added, canonical_name(name)) > 0) name.insert(0, "input_");
  }
  header.insert(header.end(), added.begin(), added.end());
  return header;
}

constexpr Index max_field_bytes = 24;
using FieldDigits = std::array<char, max_field_bytes>;

/// Spells a result in `digits`, and returns the part that it takes.
std::span<char> spell_field(const Quote& quote, double Quote::* field, FieldDigits& digits) {
  double value = quote.*field + 0.0;  // which turns -0 into 0
  if (std::isnan(value)) return {};
  int precision = 15;
  if (field == &Quote::error && value >= 1e-300) {
    const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
    value = std::ceil(value / unit - 1e-9) * unit;
    precision = 2;
  }
  char* const first = digits.data();
  return {first,
          std::to_chars(first, first + digits.size(), value, std::chars_format::general, precision)
              .ptr};
}

/// Cells beyond the header are merged into its last column, so that none is lost or lands in a
/// result column.
void append_own_cells(std::string& text, const Book& book, Index row) {
  const io::Record record = book.records[row];
  const char delimiter = book.delimiter;
  const Index last = std::ssize(book.header) - 1;
  if (record.filled_size() <= last + 1) return io::append_cells(text, record, last + 1, delimiter);
  io::append_cells(text, record, last, delimiter);
  std::string rest(record[last]);
  for (Index k = last + 1, size = record.filled_size(); k < size; ++k) {
    (rest += delimiter) += record[k];
  }
  io::append_cell(text, rest, delimiter);
  text += delimiter;
}

void append_priced_row(std::string& text, const Book& book, Index row, const Quote& quote,
                       std::span<const QuoteField> fields) {
  const char delimiter = book.delimiter;
  const std::string& fault = book.faults[row];
  append_own_cells(text, book, row);
  for (const QuoteField& field : fields) {
    FieldDigits digits;
    const std::span<char> number =
        fault.empty() ? spell_field(quote, field.second, digits) : std::span<char>();
    if (book.decimal_mark == '.') {
      text.append(number.data(), number.size());
    } else {
      std::ranges::replace(number, '.', book.decimal_mark);
      io::append_cell(text, {number.data(), number.size()}, delimiter);
    }
    text += delimiter;
  }
  io::append_cell(text, fault.empty() ? "ok" : "error: " + fault, delimiter);
  text += '\n';
}

}  // namespace

std::string field_text(const Quote& quote, double Quote::* field) {
  FieldDigits digits;
  const std::span<char> number = spell_field(quote, field, digits);
  return {number.begin(), number.end()};
}

std::span<const QuoteField> quote_fields(bool greeks) {
  static constexpr std::array<QuoteField, 7> fields{{{"price", &Quote::price},
                                                     {"delta", &Quote::delta},
                                                     {"gamma", &Quote::gamma},
                                                     {"error", &Quote::error},
                                                     {"vega", &Quote::vega},
                                                     {"theta", &Quote::theta},
                                                     {"rho", &Quote::rho}}};
  return std::span(fields).first(greeks ? 7 : 4);
}

std::string priced_book(const Book& book, std::span<const Quote> quotes,
                        const PricingOptions& options, const io::Job& job) {
  const std::span<const QuoteField> fields = quote_fields(options.greeks);
  const char delimiter = book.delimiter;
  const Index count = book.rows();
  const Index added = std::ssize(book.header) + (std::ssize(fields) + 1) * max_field_bytes;
  const Index usual_bytes = book.records.text_bytes() + count * added;
  job.require_memory(static_cast<double>(usual_bytes), "the priced book");

  std::string text;
  text.reserve(usual_bytes);
  advise_huge_pages(text.data(), usual_bytes);
  io::append_record(text, priced_header(book, fields), delimiter);
  if (!book.units.empty()) io::append_record(text, book.units, delimiter);
  constexpr Index grain = 1024;
  io::append_in_parallel(job, text, count, grain, [&](Range rows, std::string& piece) {
    for (Index k = rows.begin; k < rows.end; ++k) {
      append_priced_row(piece, book, k, quotes[k], fields);
    }
  });
  return text;
}

}  // namespace yoke::pricing

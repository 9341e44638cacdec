#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/pages.hpp"
#include "io/formats/book.hpp"
#include "io/pipeline.hpp"

namespace yoke::pricing {
namespace {

/// The book's columns, and then the result columns. A book column with a result's name is renamed.
std::vector<std::string> priced_header(const Book& book, std::span<const QuoteField> fields,
                                       std::span<const ResultColumn> more) {
  std::vector<std::string> added;
  for (const QuoteField& field : fields) added.emplace_back(field.first);
  for (const ResultColumn& column : more) added.emplace_back(column.name);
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
std::span<char> spell_result(double value, bool is_error, FieldDigits& digits) {
  value += 0.0;  // which turns -0 into 0
  if (std::isnan(value)) return {};
  int precision = 15;
  if (is_error && value >= 1e-300) {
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

void append_result(std::string& text, const Book& book, double value, bool is_error) {
  FieldDigits digits;
  const std::span<char> number = spell_result(value, is_error, digits);
  if (book.decimal_mark == '.') {
    text.append(number.data(), number.size());
  } else {
    std::ranges::replace(number, '.', book.decimal_mark);
    io::append_cell(text, {number.data(), number.size()}, book.delimiter);
  }
  text += book.delimiter;
}

void append_priced_row(std::string& text, const Book& book, Index row, const Quote& quote,
                       std::span<const QuoteField> fields, std::span<const ResultColumn> more) {
  const char delimiter = book.delimiter;
  const std::string& fault = book.faults[row];
  append_own_cells(text, book, row);
  for (const auto& [name, field] : fields)
    append_result(text, book, fault.empty() ? quote.*field : NAN, field == &Quote::error);
  for (const ResultColumn& column : more)
    append_result(text, book, fault.empty() ? column.values[row] : NAN, column.is_error);
  io::append_cell(text, fault.empty() ? "ok" : "error: " + fault, delimiter);
  text += '\n';
}

}  // namespace

std::string result_text(double value, bool is_error) {
  FieldDigits digits;
  const std::span<char> number = spell_result(value, is_error, digits);
  return {number.begin(), number.end()};
}

std::string field_text(const Quote& quote, double Quote::* field) {
  return result_text(quote.*field, field == &Quote::error);
}

std::string table_by_underlying(const Book& book, std::span<const std::string> names,
                                std::span<const ResultColumn> columns) {
  std::vector<std::string> header{"underlying"};
  for (const ResultColumn& column : columns) header.emplace_back(column.name);
  std::string text;
  io::append_record(text, header, book.delimiter);
  for (std::size_t row = 0; row < names.size(); ++row) {
    io::append_cell(text, names[row], book.delimiter);
    text += book.delimiter;
    for (const ResultColumn& column : columns)
      append_result(text, book, column.values[row], column.is_error);
    text.back() = '\n';
  }
  return text;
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
                        const PricingOptions& options, const io::Job& job,
                        std::span<const ResultColumn> more) {
  const std::span<const QuoteField> fields = quote_fields(options.greeks);
  const char delimiter = book.delimiter;
  const Index count = book.rows();
  const Index added =
      std::ssize(book.header) + (std::ssize(fields) + std::ssize(more) + 1) * max_field_bytes;
  const Index usual_bytes = book.records.text_bytes() + count * added;
  job.require_memory(static_cast<double>(usual_bytes), "the priced book");

  std::string text;
  text.reserve(usual_bytes);
  advise_huge_pages(text.data(), usual_bytes);
  io::append_record(text, priced_header(book, fields, more), delimiter);
  if (!book.units.empty()) io::append_record(text, book.units, delimiter);
  constexpr Index grain = 1024;
  io::append_in_parallel(job, text, count, grain, [&](Range rows, std::string& piece) {
    for (Index k = rows.begin; k < rows.end; ++k) {
      append_priced_row(piece, book, k, quotes[k], fields, more);
    }
  });
  return text;
}

}  // namespace yoke::pricing

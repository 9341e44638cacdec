#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bsde/files/book.hpp"

namespace yoke::bsde {
namespace {

/// The book's columns, and then ours. A column of the book that has the name of one gives way.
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

}  // namespace

std::string field_text(const Quote& quote, double Quote::* field) {
  const double value = quote.*field + 0.0;  // which turns -0 into 0
  if (std::isnan(value)) return "";
  if (field != &Quote::error || value < 1e-300) return fmt::format("{:.15g}", value);
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  return fmt::format("{:.2g}", std::ceil(value / unit - 1e-9) * unit);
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
                        const PricingOptions& options) {
  const std::span<const QuoteField> fields = quote_fields(options.greeks);
  std::string text;
  append_record(text, priced_header(book, fields), book.delimiter);
  auto next = quotes.begin();
  for (const BookRow& row : book.rows) {
    std::vector<std::string> cells = row.record.cells;
    // Cells beyond the header share its last column, so that none is lost or stands for a result.
    for (std::size_t k = book.header.size(); k < cells.size(); ++k) {
      cells[book.header.size() - 1] += book.delimiter + cells[k];
    }
    cells.resize(book.header.size());
    if (row.fault.empty()) {
      const Quote& quote = *next++;
      for (const QuoteField& field : fields) {
        std::ranges::replace(cells.emplace_back(field_text(quote, field.second)), '.',
                             book.decimal_mark);
      }
      cells.emplace_back("ok");
    } else {
      cells.resize(cells.size() + fields.size());
      cells.push_back("error: " + row.fault);
    }
    append_record(text, cells, book.delimiter);
  }
  return text;
}

}  // namespace yoke::bsde

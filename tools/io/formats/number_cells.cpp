#include "io/formats/number_cells.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/amount.hpp"
#include "io/records.hpp"

namespace yoke::io {
namespace {

std::optional<double> parse_any_real(std::string_view cell, char decimal_mark) {
  if (const std::optional<Amount> amount = parse_amount(cell, decimal_mark)) {
    if (amount->is_ambiguous) return std::nullopt;
    return amount->is_percent ? amount->value / 100 : amount->value;
  }
  const double sign = scan_sign(cell) ? -1 : 1;
  const std::string name = lower_case(cell);
  if (name == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (name == "inf" || name == "infinity") return sign * std::numeric_limits<double>::infinity();
  return std::nullopt;
}

/// Also recognizes Unicode's digits and signs, and accounting's parentheses.
bool starts_like_number(std::string_view cell) {
  if (cell.starts_with('(')) cell.remove_prefix(1);
  const std::string_view first = cell.substr(0, 3);  // UTF-8 sorts in code point order
  return cell.find_first_of("0123456789+-.") == 0 || first == "\u2212" || first == "\u2013" ||
         (first >= "\uff0b" && first <= "\uff19");
}

}  // namespace

CellKind kind_of(std::string_view cell) {
  constexpr std::array<std::string_view, 8> missing{"NA",   "N/A",  "n/a", "NULL",
                                                    "null", "None", "-",   "?"};
  if (cell.empty()) return CellKind::empty;
  if (parse_number(cell, '.')) return CellKind::number;
  if (is_spreadsheet_error(cell) || std::ranges::count(missing, cell) > 0) return CellKind::missing;
  return starts_like_number(cell) ? CellKind::figure : CellKind::word;
}

bool has_imaginary_unit(std::string_view cell) {
  if (cell.ends_with(')')) cell.remove_suffix(1);
  return cell.ends_with('j') || cell.ends_with('i');
}

std::optional<std::complex<double>> parse_number(std::string_view cell, char decimal_mark) {
  if (!has_imaginary_unit(cell)) return parse_any_real(cell, decimal_mark);
  if (cell.starts_with('(') && cell.ends_with(')')) cell = cell.substr(1, cell.size() - 2);
  cell.remove_suffix(1);
  // The imaginary part starts at the last sign that is not an exponent's.
  const auto starts_part = [&](std::size_t at) {
    return (cell[at] == '+' || cell[at] == '-') && !is_exponent_letter(cell[at - 1]);
  };
  std::size_t split = cell.empty() ? 0 : cell.size() - 1;
  while (split > 0 && !starts_part(split)) --split;
  const auto real = split == 0 ? 0.0 : parse_any_real(trimmed(cell.substr(0, split)), decimal_mark);
  const auto imaginary = parse_any_real(cell.substr(split), decimal_mark);
  if (!real || !imaginary) return std::nullopt;
  return std::complex(*real, *imaginary);
}

}  // namespace yoke::io

#include "core/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>

#include "core/text.hpp"

namespace yoke {

double nearest_double(std::string_view number) {
  double value = 0;
  const auto [end, status] = std::from_chars(number.data(), number.data() + number.size(), value);
  if (status == std::errc() && end == number.data() + number.size()) return value;

  // from_chars stops at a D, and gives no value on overflow or underflow.
  static auto* const c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  std::string spelling(number);
  std::ranges::replace_if(spelling, is_exponent_letter, 'e');
  if (status == std::errc() && spelling != number) return nearest_double(spelling);
  return strtod_l(spelling.c_str(), nullptr, c_locale);
}

std::optional<double> parse_real(std::string_view word) {
  double value = 0;
  if (scan_real(word, value) && word.empty() && std::isfinite(value)) return value;
  return std::nullopt;
}

std::optional<Index> parse_integer(std::string_view word) {
  const bool negative = scan_sign(word);
  Index value = 0;
  if (scan_count(word, value) && word.empty()) return negative ? -value : value;
  return std::nullopt;
}

std::string why_not_real(std::string_view word) {
  std::string_view rest = word;
  if (double value = 0; scan_real(rest, value) && rest.empty()) {
    return quote(word) + " is too large for a double";
  }
  const std::string name = lower_case(rest);
  if (name.starts_with("nan") || name.starts_with("inf")) {
    return quote(word) + " is not a finite number";
  }
  return quote(word) + " is not a number" +
         (rest.starts_with(',') ? "; use a decimal point, and blanks between numbers" : "");
}

}  // namespace yoke

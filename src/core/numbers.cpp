#include "core/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace yoke {

bool scan_d_exponent(std::string_view significand, std::string_view& text, double& value) {
  if (std::ranges::any_of(significand, is_exponent_letter)) return true;
  text.remove_prefix(1);
  const bool downward = scan_sign(text);
  Index exponent = 0;
  if (!scan_count(text, exponent)) return false;
  fmt::memory_buffer spelling;
  spelling.append(significand);
  spelling.push_back('e');
  const fmt::format_int digits(downward ? -exponent : exponent);
  spelling.append(digits.data(), digits.data() + digits.size());
  fast_float::from_chars(spelling.begin(), spelling.end(), value);
  return true;
}

std::optional<double> parse_real(std::string_view word) {
  double value = 0;
  if (scan_real(word, value) && word.empty() && std::isfinite(value)) return value;
  return std::nullopt;
}

std::optional<double> parse_fortran_real(std::string_view word) {
  constexpr std::size_t exponent_bytes = 4;
  if (const std::optional<double> value = parse_real(word)) return value;
  if (word.size() <= exponent_bytes) return std::nullopt;
  const std::string_view significand = word.substr(0, word.size() - exponent_bytes);
  const std::string_view exponent = word.substr(significand.size());
  if (significand.find('.') == std::string_view::npos || is_digit(exponent.front())) {
    return std::nullopt;
  }
  return parse_real(fmt::format("{}e{}", significand, exponent));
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

#pragma once

// Decimal numbers in text, whatever the locale. The scanners are inline, since they take most of
// the time of reading a large file.

#include <fast_float/fast_float.h>

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "core/arithmetic.hpp"

namespace yoke {

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Whether `c` starts an exponent: E, or Fortran's D, in either case.
constexpr bool is_exponent_letter(char c) {
  return c == 'e' || c == 'E' || c == 'd' || c == 'D';
}

/// Takes any sign off the front of `text`, and returns whether it was a minus.
constexpr bool scan_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(int{negative} + int{text.starts_with('+')});
  return negative;
}

/// Takes a number of up to 18 digits off the front of `text`, if there is one.
inline bool scan_count(std::string_view& text, Index& value) {
  std::uint64_t number = 0;
  std::size_t digits = 0;
  for (; digits < text.size() && is_digit(text[digits]); ++digits) {
    number = 10 * number + (text[digits] - '0');
  }
  text.remove_prefix(digits);
  value = static_cast<Index>(number);
  return digits >= 1 && digits <= 18;
}

/// Like `scan_real`, for a number whose unsigned `significand` is followed by Fortran's D.
bool scan_d_exponent(std::string_view significand, std::string_view& text, double& value);

/// Takes a number such as "-1", "+.5" or "1.5D+02" off the front of `text`, if there is one, and
/// rounds it correctly. One that is too large becomes infinite; "inf" and "nan" are not numbers.
[[gnu::always_inline]] inline bool scan_real(std::string_view& text, double& value) {
  const bool negative = scan_sign(text);
  if (text.empty() || (!is_digit(text.front()) && text.front() != '.')) return false;
  const char* const first = &text.front();
  const auto [end, status] = fast_float::from_chars(first, first + text.size(), value);
  if (status == std::errc::invalid_argument) return false;
  const std::string_view number(first, end);
  text.remove_prefix(number.size());
  if (!text.empty() && is_exponent_letter(text.front()) && !scan_d_exponent(number, text, value)) {
    return false;
  }
  value = std::copysign(value, 0.5 - negative);  // no branch: signs are as good as random
  return true;
}

/// The value of `word`, if all of it is a finite number.
std::optional<double> parse_real(std::string_view word);

/// The same for a number in a file of data, where Fortran prints an exponent of three digits
/// without its letter, as in "0.3125-104".
std::optional<double> parse_fortran_real(std::string_view word);

/// The value of `word`, if all of it is a number of up to 18 digits, with any sign.
std::optional<Index> parse_integer(std::string_view word);

/// Why `parse_real` refused `word`, for a message.
std::string why_not_real(std::string_view word);

}  // namespace yoke

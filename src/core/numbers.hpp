#pragma once

// Decimal numbers in text, whatever the locale. The scanners are inline, since they take most of
// the time of reading a large file.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "core/arithmetic.hpp"

namespace yoke {

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Whether `c` starts an exponent: E, or Fortran's D, in either case.
constexpr bool is_exponent_letter(char c) {
  return c == 'e' || c == 'E' || c == 'd' || c == 'D';
}

/// 10^0 to 10^`greatest`, all of which `T` must hold exactly.
template <class T, Index greatest>
static constexpr auto powers_of_ten = [] {
  std::array<T, greatest + 1> table = {1};
  for (Index k = 1; k <= greatest; ++k) table[k] = 10 * table[k - 1];
  return table;
}();

/// Appends the leading digits among the first eight bytes of `text` to `value`, and returns how
/// many. It works on all the bytes at once, since a loop over a varying number of digits is
/// mispredicted.
inline int append_leading_digits(std::string_view text, std::uint64_t& value) {
  constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
  std::uint64_t word = 0;
  std::memcpy(&word, text.data(), std::min(text.size(), sizeof word));
  if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
  word ^= '0' * each_byte;
  const std::uint64_t over_nine = (word | (word + 6 * each_byte)) & 0xf0 * each_byte;
  const int count = std::countr_zero(over_nine) / 8;
  if (count == 0) return 0;

  // Shifting gives leading zeros. Then neighbours join, to numbers of 2, 4 and 8 digits.
  word <<= 64 - 8 * count;
  word = (word * 10 + (word >> 8)) & 0x00ff'00ff'00ff'00ff;
  word = (word * 100 + (word >> 16)) & 0x0000'ffff'0000'ffff;
  word = (word * 10'000 + (word >> 32)) & 0xffff'ffff;
  value = value * powers_of_ten<std::uint64_t, 8>[count] + word;
  return count;
}

/// Takes digits off the front of `text` and appends them to `value`, modulo 2^64. Returns how many.
inline Index scan_digits(std::string_view& text, std::uint64_t& value) {
  const Index size = std::ssize(text);
  for (; !text.empty() && is_digit(text.front()); text.remove_prefix(1)) {
    value = 10 * value + (text.front() - '0');
  }
  return size - std::ssize(text);
}

/// The same, and quicker if there are more than two or three.
inline Index scan_many_digits(std::string_view& text, std::uint64_t& value) {
  const Index size = std::ssize(text);
  while (text.size() >= 8) {
    const int count = append_leading_digits(text, value);
    text.remove_prefix(count);
    if (count < 8) return size - std::ssize(text);
  }
  scan_digits(text, value);
  return size - std::ssize(text);
}

/// Takes any sign off the front of `text`, and returns whether it was a minus.
constexpr bool scan_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(int{negative} + int{text.starts_with('+')});
  return negative;
}

/// Takes a number of up to 18 digits off the front of `text`, if there is one.
inline bool scan_count(std::string_view& text, Index& value) {
  std::uint64_t digits = 0;
  const Index count = scan_many_digits(text, digits);
  value = static_cast<Index>(digits);
  return count >= 1 && count <= 18;
}

/// significand * 10^exponent in one operation, which rounds correctly if both operands are exact.
template <class Real, Index greatest>
Real times_power_of_ten(std::uint64_t significand, Index exponent) {
  const auto exact = static_cast<Real>(significand);
  const Real power = powers_of_ten<Real, greatest>[std::abs(exponent)];
  return exponent < 0 ? exact / power : exact * power;
}

/// Finds the double nearest to significand * 10^exponent, in the common cases where that is cheap.
inline bool scale_exactly(std::uint64_t significand, Index digits, Index exponent, double& value) {
  if (digits <= 15 && std::abs(exponent) <= 22) {
    value = times_power_of_ten<double, 22>(significand, exponent);
    return true;
  }
  if (std::numeric_limits<long double>::digits != 64) return false;
  if (digits > 19 || std::abs(exponent) > 27) return false;

  // x86's long double holds any 19 digits. Rounding twice goes wrong only if the first result is
  // midway between two doubles, and then the reflection of one about it is the other.
  const auto wide = times_power_of_ten<long double, 27>(significand, exponent);
  value = static_cast<double>(wide);
  const long double reflection = wide + (wide - value);
  return reflection != static_cast<double>(reflection) || wide == value;
}

/// The double nearest to a well-formed number without a sign: infinity if it is too large.
double nearest_double(std::string_view number);

/// Takes a number such as "-1", "+.5" or "1.5D+02" off the front of `text`, if there is one, and
/// rounds it correctly. One that is too large becomes infinite; "inf" and "nan" are not numbers.
[[gnu::always_inline]] inline bool scan_real(std::string_view& text, double& value) {
  const bool negative = scan_sign(text);
  const std::string_view start = text;
  std::uint64_t significand = 0;
  Index digits = scan_digits(text, significand);
  Index exponent = 0;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    exponent = -scan_many_digits(text, significand);
    digits -= exponent;
  }
  if (digits == 0) return false;
  if (!text.empty() && is_exponent_letter(text.front())) {
    text.remove_prefix(1);
    const bool downward = scan_sign(text);
    Index written = 0;
    if (!scan_count(text, written)) return false;
    exponent += downward ? -written : written;
  }

  if (!scale_exactly(significand, digits, exponent, value)) {
    value = nearest_double(start.substr(0, start.size() - text.size()));
  }
  value = std::copysign(value, 0.5 - negative);  // no branch: signs are as good as random
  return true;
}

/// The value of `word`, if all of it is a finite number.
std::optional<double> parse_real(std::string_view word);

/// The value of `word`, if all of it is a number of up to 18 digits, with any sign.
std::optional<Index> parse_integer(std::string_view word);

/// Why `parse_real` refused `word`, for a message.
std::string why_not_real(std::string_view word);

}  // namespace yoke

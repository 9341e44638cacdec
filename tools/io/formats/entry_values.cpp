#include "io/formats/entry_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/contents.hpp"

namespace yoke::io {
namespace {

using Kind = ValueType::Kind;

constexpr std::uint64_t two_to_63 = std::uint64_t{1} << 63;

std::optional<std::uint64_t> parse_digits(std::string_view word) {
  std::uint64_t value = 0;
  const auto [end, status] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (status != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

/// The magnitude of an integer. With `leniently`, it may be written as a real.
std::optional<std::uint64_t> parse_magnitude(std::string_view word, bool leniently) {
  if (const auto value = parse_digits(word); value || !leniently) return value;
  if (word.starts_with('-') || word.starts_with('+')) return std::nullopt;
  const std::optional<double> real = parse_real(word);
  if (!real || *real > max_count || *real != std::trunc(*real)) return std::nullopt;
  return static_cast<std::uint64_t>(*real);
}

std::optional<double> parse_any_real(std::string_view word) {
  if (const std::optional<double> value = parse_fortran_real(word)) return value;
  const double sign = scan_sign(word) ? -1 : 1;
  const std::string name = lower_case(word);
  if (name == "nan") return std::copysign(std::numeric_limits<double>::quiet_NaN(), sign);
  if (name == "inf" || name == "infinity") return sign * std::numeric_limits<double>::infinity();
  return std::nullopt;
}

bool fits_double(std::uint64_t magnitude) {
  return std::countl_zero(magnitude) + std::countr_zero(magnitude) >=
         64 - std::numeric_limits<double>::digits;
}

/// Whether `word` is an integer that changes when rounded to the double `nearest`.
bool is_rounded_integer(std::string_view word, double nearest) {
  word.remove_prefix(std::min(word.find_first_not_of("+-0"), word.size()));
  return word.size() > std::numeric_limits<double>::digits10 &&
         std::ranges::all_of(word, is_digit) && fmt::format("{:.0f}", std::abs(nearest)) != word;
}

}  // namespace

std::optional<Index> parse_index(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  const std::optional<std::uint64_t> value = parse_magnitude(word, /*leniently=*/true);
  if (!value || *value >= two_to_63) return std::nullopt;
  return static_cast<Index>(*value);
}

std::vector<Index> parse_indices(std::string_view text, char separator) {
  std::vector<Index> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    const std::optional<Index> number = parse_index(text.substr(start, end - start));
    if (!number) return {};
    numbers.push_back(*number);
    start = end + 1;
  }
  return numbers;
}

void ValueParser::append(std::string_view word, Index line) {
  if (list_.type.is_integer()) {
    if (append_integer(word, line)) return;
    if (rule_ == ValueRule::declared) {
      job_.reject(line, fmt::format("{} is not an integer, or no type of 64 bits holds both it and "
                                    "the values before it",
                                    quote(word)));
    }
    if (!parse_any_real(word)) job_.reject(line, why_not_real(word));
    turn_into_reals();
  }
  append_real(word, line);
}

bool ValueParser::append_all(std::span<const double> values, bool are_integers) {
  const Kind kind = list_.type.kind;
  if (kind == Kind::unsigned_integer || (kind == Kind::integer && !are_integers)) return false;
  if (kind != Kind::integer) {
    list_.append_values(values);
    return true;
  }
  Index next = std::ssize(list_.values) / list_.type.bytes;
  list_.values.resize(list_.values.size() + values.size_bytes());
  for (const double value : values) {
    has_negative_ = has_negative_ || value < 0;
    list_.set_value(next++, static_cast<std::int64_t>(value));
  }
  return true;
}

bool ValueParser::append_integer(std::string_view word, Index line) {
  const bool is_declared = rule_ == ValueRule::declared;
  const bool has_minus = scan_sign(word);
  const std::optional<std::uint64_t> magnitude = parse_magnitude(word, is_declared);
  if (!magnitude) return false;
  if (has_minus && *magnitude == 0) {
    if (!is_declared) return false;  // only a real is -0
  } else if (has_minus) {
    if (*magnitude > two_to_63 || list_.type.kind == Kind::unsigned_integer) return false;
    has_negative_ = true;
  } else if (*magnitude >= two_to_63) {
    if (has_negative_) return false;
    list_.type.kind = Kind::unsigned_integer;
  }
  if (!beyond_double_ && !fits_double(*magnitude)) beyond_double_ = line;
  list_.append_value(has_minus ? 0 - *magnitude : *magnitude);
  return true;
}

void ValueParser::append_real(std::string_view word, Index line) {
  const std::optional<double> value =
      rule_ == ValueRule::finite ? parse_fortran_real(word) : parse_any_real(word);
  if (!value) job_.reject(line, why_not_real(word));
  if (rule_ == ValueRule::inferred && is_rounded_integer(word, *value)) reject_rounding(line);
  list_.append_value(*value);
}

void ValueParser::turn_into_reals() {
  if (beyond_double_) reject_rounding(*beyond_double_);
  for (Index k = 0; k < std::ssize(list_.values) / list_.type.bytes; ++k) {
    const double real = has_negative_ ? static_cast<double>(list_.value<std::int64_t>(k))
                                      : static_cast<double>(list_.value<std::uint64_t>(k));
    std::memcpy(&list_.values[k * sizeof real], &real, sizeof real);
  }
  list_.type.kind = Kind::real;
}

void ValueParser::reject_rounding(Index line) const {
  job_.reject(line,
              "the values are not all integers of one 64-bit type, and a double would round this "
              "one; if that is meant, write it with a decimal point");
}

}  // namespace yoke::io

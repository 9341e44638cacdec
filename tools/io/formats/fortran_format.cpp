#include "io/formats/fortran_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "core/numbers.hpp"
#include "core/text.hpp"

namespace yoke::io {
namespace {

bool scan_word(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

/// Leaves `value` as it is unless there are digits.
bool scan_small(std::string_view& text, Index& value) {
  constexpr Index most = 9999;
  Index count = 0;
  std::string_view rest = text;
  if (!scan_count(rest, count) || count > most) return false;
  text = rest;
  value = count;
  return true;
}

Index scan_scale(std::string_view& text) {
  std::string_view rest = text;
  const bool negative = scan_sign(rest);
  Index scale = 0;
  if (!scan_small(rest, scale) || !scan_word(rest, "p")) return 0;
  text = rest;
  return negative ? -scale : scale;
}

bool scan_descriptor(std::string_view& text) {
  for (const std::string_view letters : {"es", "en", "e", "d", "f", "g", "i"}) {
    if (scan_word(text, letters)) return true;
  }
  return false;
}

}  // namespace

std::optional<FortranFormat> FortranFormat::parse(std::string_view text) {
  std::string compact = lower_case(text);
  std::erase_if(compact, [](char c) { return c == ' ' || c == ','; });
  text = compact;

  FortranFormat format;
  format.scale = scan_scale(text);
  scan_small(text, format.per_line);
  if (text.ends_with(')') && scan_word(text, "(")) {  // as in 3(1PE24.16)
    text.remove_suffix(1);
    if (const Index scale = scan_scale(text); scale != 0) format.scale = scale;
  }
  const bool is_integer = text.starts_with('i');
  format.is_fixed = text.starts_with('f');
  if (!scan_descriptor(text) || !scan_small(text, format.width)) return std::nullopt;
  if (scan_word(text, ".") && !scan_small(text, format.decimals)) return std::nullopt;
  if (Index exponent_digits = 0; scan_word(text, "e")) scan_small(text, exponent_digits);
  if (!text.empty() || format.per_line == 0 || format.width == 0) return std::nullopt;
  if (is_integer) format.decimals = format.scale = 0;
  return format;
}

std::optional<double> FortranFormat::read_real(std::string_view field) const {
  const auto ends_significand = [](char c) { return !is_digit(c) && c != '.'; };
  std::string_view rest = field;
  scan_sign(rest);
  rest = {std::ranges::find_if(rest, ends_significand), rest.end()};
  const std::string_view significand = field.substr(0, field.size() - rest.size());

  Index exponent = -scale;
  bool is_plain = scale == 0;
  if (!rest.empty()) {
    is_plain = is_exponent_letter(rest.front());
    if (is_plain) rest.remove_prefix(1);
    if (is_plain && scan_word(rest, " ")) is_plain = false;
    const std::optional<Index> written = parse_integer(rest);
    if (!written) return std::nullopt;
    exponent = *written;
  }
  const Index implied = significand.find('.') == std::string_view::npos ? decimals : 0;
  if (is_plain && implied == 0) return parse_real(field);
  return parse_real(fmt::format("{}e{}", significand, exponent - implied));
}

bool FortranFormat::is_in_doubt(std::string_view field) const {
  const bool has_point = field.find('.') != std::string_view::npos;
  if (has_point && (scale == 0 || is_fixed)) return false;
  if (has_point && field.find_first_of("eEdD+-", 1) != std::string_view::npos) return false;
  return read_real(field) != FortranFormat().read_real(field);
}

}  // namespace yoke::io

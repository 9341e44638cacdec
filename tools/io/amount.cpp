#include "io/amount.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <string>

#include "core/numbers.hpp"
#include "io/records.hpp"

namespace yoke::io {
namespace {

constexpr std::size_t no_mark = std::string_view::npos;

bool strip(std::string_view& text, std::string_view prefix, std::string_view suffix = "") {
  if (text.size() < prefix.size() + suffix.size()) return false;
  if (!text.starts_with(prefix) || !text.ends_with(suffix)) return false;
  text = trimmed(text.substr(prefix.size(), text.size() - prefix.size() - suffix.size()));
  return true;
}

/// Takes the sign and the unit off `cell`. The value is the sign.
Amount take_affixes(std::string_view& cell) {
  Amount amount{.value = 1, .is_percent = strip(cell, "", "%")};
  if (!cell.empty() && is_digit(cell.front()) && is_digit(cell.back())) return amount;
  const auto strip_currency = [&] {
    for (const std::string_view currency : {"$", "\u20ac", "\u00a3"}) {
      amount.is_money = amount.is_money || strip(cell, currency) || strip(cell, "", currency);
    }
  };
  strip_currency();
  if (strip(cell, "(", ")") || strip(cell, "-") || strip(cell, "\u2212")) {
    amount.value = -1;
  } else {
    strip(cell, "+");
  }
  strip_currency();
  return amount;
}

/// `digits` with a space for each separator of thousands but the point and the comma.
std::string with_plain_gaps(std::string_view digits) {
  constexpr std::array<std::string_view, 4> gaps{"\u00a0", "\u202f", "'", "\u2019"};
  std::string text;
  while (!digits.empty()) {
    const auto starts = [&](std::string_view gap) { return digits.starts_with(gap); };
    const auto* const gap = digits.front() > '\'' && digits.front() <= '~'
                                ? gaps.end()
                                : std::ranges::find_if(gaps, starts);
    text += gap == gaps.end() ? digits.front() : ' ';
    digits.remove_prefix(gap == gaps.end() ? 1 : gap->size());
  }
  return text;
}

/// Whether it is like "12,345,678", with the same separator throughout.
bool is_grouped(std::string_view text) {
  const std::size_t lead = std::ranges::find_if_not(text, is_digit) - text.begin();
  if (lead == 0 || lead > 3 || lead == text.size() || text.front() == '0') return false;
  const char separator = text[lead];
  if (separator != '.' && separator != ',' && separator != ' ') return false;
  for (std::size_t k = lead; k < text.size(); ++k) {
    if (k % 4 == lead ? text[k] != separator : !is_digit(text[k])) return false;
  }
  return (text.size() - lead) % 4 == 0;
}

/// Fortran's exponents need a point, since "3d2" is more likely a mistake.
std::optional<double> parse_unsigned(std::string_view text) {
  if (text.starts_with('+') || text.starts_with('-')) return std::nullopt;
  const bool has_d = text.find('d') != no_mark || text.find('D') != no_mark;
  return has_d && text.find('.') == no_mark ? std::nullopt : parse_fortran_real(text);
}

std::size_t last_mark(std::string_view text) {
  std::size_t at = text.size();
  while (at > 0 && text[at - 1] != '.' && text[at - 1] != ',') --at;
  return at - 1;
}

}  // namespace

std::optional<Amount> parse_amount(std::string_view cell, char decimal_mark) {
  if (double value = 0; decimal_mark == '.') {  // most cells need no more than this
    const auto [end, status] =
        fast_float::from_chars(cell.data(), cell.data() + cell.size(), value);
    const bool is_whole = status == std::errc() && end == cell.data() + cell.size();
    if (is_whole && std::isfinite(value)) return Amount{value};
  }
  Amount amount = take_affixes(cell);
  std::string text = with_plain_gaps(cell);
  std::size_t mark = last_mark(text);
  if (mark != no_mark && is_grouped(text)) {
    const bool is_alone = mark < 4;
    amount.is_ambiguous = is_alone && decimal_mark == 0;
    if (!is_alone || text[mark] != decimal_mark) mark = no_mark;
  }
  const std::string_view whole = std::string_view(text).substr(0, mark);
  const bool has_groups = is_grouped(whole) && (mark == no_mark || text[mark - 4] != text[mark]);
  if (mark != no_mark) text[mark] = '.';
  if (has_groups) {
    const auto end = text.begin() + std::ssize(whole);
    text.erase(std::remove_if(text.begin(), end, std::not_fn(is_digit)), end);
  }
  const std::optional<double> magnitude = parse_unsigned(text);
  if (!magnitude) return std::nullopt;
  amount.value *= *magnitude;
  return amount;
}

char evident_decimal_mark(std::string_view cell) {
  const std::size_t mark = last_mark(cell);
  if (mark == no_mark) return 0;
  const std::optional<Amount> amount = parse_amount(cell, 0);
  if (!amount || amount->is_ambiguous) return 0;
  // In "1.234.567" the point is no decimal mark.
  return cell.find(cell[mark]) == mark ? cell[mark] : '\0';
}

}  // namespace yoke::io

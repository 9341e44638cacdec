#include "bsde/files/cells.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "bsde/files/table.hpp"
#include "io/lines.hpp"
#include "io/numbers.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool strip(std::string_view& text, std::string_view prefix, std::string_view suffix = "") {
  if (text.size() < prefix.size() + suffix.size()) return false;
  if (!text.starts_with(prefix) || !text.ends_with(suffix)) return false;
  text = trimmed(text.substr(prefix.size(), text.size() - prefix.size() - suffix.size()));
  return true;
}

/// A number apart from its sign and its unit.
struct Digits {
  std::string text;  ///< in which a space stands for every separator but the point and the comma
  bool is_negative = false;
  bool is_percent = false;
  bool is_money = false;
};

Digits digits_of(std::string_view cell) {
  Digits digits;
  digits.is_percent = strip(cell, "", "%");
  digits.is_negative = strip(cell, "(", ")") || strip(cell, "-") || strip(cell, "\u2212");
  if (!digits.is_negative) strip(cell, "+");
  for (const std::string_view currency : {"$", "\u20ac", "\u00a3"}) {
    digits.is_money = digits.is_money || strip(cell, currency) || strip(cell, "", currency);
  }
  digits.text = cell;
  for (const std::string_view gap : {"\u00a0", "\u202f", "'", "\u2019"}) {
    for (std::size_t at = 0; (at = digits.text.find(gap, at)) != none;) {
      digits.text.replace(at, gap.size(), 1, ' ');
    }
  }
  return digits;
}

/// Whether it is like "12,345,678", with the same separator throughout.
bool is_grouped(std::string_view text) {
  const std::size_t lead = text.find_first_of("., ");
  if (lead == 0 || lead > 3 || text.front() == '0' || (text.size() - lead) % 4 != 0) return false;
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (k % 4 == lead ? text[k] != text[lead] : !io::is_digit(text[k])) return false;
  }
  return true;
}

/// The month whose English name `word` begins, or 0.
Index month_named(std::string_view word) {
  constexpr std::array<std::string_view, 12> names = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  for (Index k = 0; k < 12; ++k) {
    if (word.size() >= 3 && names[k].starts_with(word)) return k + 1;
  }
  return 0;
}

std::vector<std::string> date_fields(std::string_view cell) {
  for (const char* midnight : {"T00:00:00Z", "T00:00:00", " 00:00:00", " 00:00", " 0:00"}) {
    strip(cell, "", midnight);
  }
  std::string text = io::lower_case(cell);
  std::ranges::replace_if(
      text, [](char c) { return c == '-' || c == '/' || c == '.' || c == ','; }, ' ');
  const std::vector<std::string_view> words = io::split_words(text);
  if (words.size() == 1 && words[0].size() == 8 && io::parse_integer(words[0])) {
    const std::string compact(words[0]);
    return {compact.substr(0, 4), compact.substr(4, 2), compact.substr(6)};
  }
  return {words.begin(), words.end()};
}

}  // namespace

char evident_decimal_mark(std::string_view cell) {
  if (cell.find_first_of(".,") == none) return 0;
  const std::string text = digits_of(cell).text;
  if (text.find_first_not_of("0123456789., eE+-") != none || is_grouped(text)) return 0;
  return text[text.find_last_of(".,")];
}

Amount parse_amount(std::string_view cell, char decimal_mark) {
  auto [text, is_negative, is_percent, is_money] = digits_of(cell);
  std::size_t mark = text.find_last_of(".,");
  if (mark != none && is_grouped(text)) {
    const bool is_alone = mark == text.find_first_of(".,");
    if (is_alone && decimal_mark == 0) {
      throw InputError(
          "is ambiguous: its mark may set off thousands or decimals; add a 0 to decimals, or drop "
          "the mark");
    }
    if (!is_alone || text[mark] != decimal_mark) mark = none;
  }
  std::string whole = text.substr(0, mark);
  const bool mark_repeats = mark != none && whole.find(text[mark]) != none;
  if (is_grouped(whole) && !mark_repeats) std::erase_if(whole, std::not_fn(io::is_digit));
  if (mark != none) whole += '.' + text.substr(mark + 1);

  const bool is_plain = whole.find_first_of("+-") != 0 && whole.find_first_of("dD") == none;
  const std::optional<double> value = is_plain ? io::parse_real(whole) : std::nullopt;
  if (!value) throw InputError("is not a number");
  return {is_negative ? -*value : *value, is_percent, is_money};
}

std::chrono::sys_days parse_date(std::string_view cell) {
  std::vector<std::string> fields = date_fields(cell);
  const auto number = [&](int k) { return io::parse_integer(fields[k]).value_or(0); };
  if (fields.size() != 3 || (fields[0].size() != 4 && fields[2].size() != 4)) {
    throw InputError("is not a date with a year of four digits, such as 2027-03-31");
  }
  const bool starts_with_year = fields[0].size() == 4 && number(0) > 0;
  if (starts_with_year) std::swap(fields[0], fields[2]);
  const bool day_is_first = starts_with_year || month_named(fields[1]) != 0 || number(0) > 12 ||
                            number(0) == number(1) ||
                            (std::ranges::count(cell, '.') == 2 && month_named(fields[0]) == 0);
  if (!day_is_first) {
    if (month_named(fields[0]) == 0 && number(1) <= 12) {
      throw InputError("is ambiguous: the day or the month may come first; write it as 2027-03-31");
    }
    std::swap(fields[0], fields[1]);
  }
  const auto small = [](Index value) { return static_cast<unsigned>(std::min<Index>(value, 99)); };
  const std::chrono::year_month_day date(
      std::chrono::year(static_cast<int>(number(2))),
      std::chrono::month(small(std::max(number(1), month_named(fields[1])))),
      std::chrono::day(small(number(0))));
  if (!date.ok() || number(2) < 1900) throw InputError("is not a day of the calendar");
  return date;
}

}  // namespace yoke::bsde

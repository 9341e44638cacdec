#include "io/formats/book_dates.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/amount.hpp"
#include "yoke/error.hpp"

namespace yoke::pricing {
namespace {

namespace chrono = std::chrono;

/// The month whose English name starts with `word`, or 0.
Index month_named(std::string_view word) {
  constexpr std::array<std::string_view, 12> names = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  if (word.size() < 3 || is_digit(word.front())) return 0;
  const std::string start = lower_case(word);
  for (Index k = 0; k < 12; ++k) {
    if (names[k].starts_with(start)) return k + 1;
  }
  return 0;
}

/// Drops " 16:00", " 4:00:00 PM", "T20:00:00.000+02:00" and the like.
std::string_view without_time_of_day(std::string_view cell) {
  const std::size_t colon = cell.find(':');
  if (colon == std::string_view::npos) return cell;
  const std::size_t gap = cell.find_last_of(" T", colon);
  if (gap == std::string_view::npos) return cell;
  const Index hour = parse_integer(cell.substr(gap + 1, colon - gap - 1)).value_or(-1);
  const Index minute = parse_integer(cell.substr(colon + 1, 2)).value_or(-1);
  return hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 ? cell.substr(0, gap) : cell;
}

/// Excel's count of days, of five digits: from 1927 to 2173. A fraction is the time of day.
std::optional<chrono::sys_days> parse_serial_date(std::string_view cell) {
  if (cell.size() < 5 || (cell.size() > 5 && cell[5] != '.' && cell[5] != ',')) return std::nullopt;
  const std::optional<Index> days = parse_integer(cell.substr(0, 5));
  if (days < 10'000 || !io::parse_amount(cell, '.')) return std::nullopt;
  return chrono::sys_days(chrono::year(1899) / 12 / 30) + chrono::days(days.value_or(0));
}

using DateFields = std::array<std::string_view, 3>;

/// All empty unless there are exactly three.
DateFields date_fields(std::string_view date) {
  if (date.size() == 8 && std::ranges::all_of(date, is_digit)) {
    return {date.substr(0, 4), date.substr(4, 2), date.substr(6)};
  }
  const auto is_gap = [](char c) {
    return c == '-' || c == '/' || c == '.' || c == ',' || c == ' ';
  };
  DateFields fields;
  const auto* at = date.begin();
  for (std::string_view& field : fields) {
    const auto* const begin = std::find_if_not(at, date.end(), is_gap);
    at = std::find_if(begin, date.end(), is_gap);
    field = {begin, at};
  }
  return !fields[2].empty() && std::all_of(at, date.end(), is_gap) ? fields : DateFields();
}

DateOrder order_shown_by(const DateFields& fields) {
  const Index first = parse_integer(fields[0]).value_or(0);
  const Index second = parse_integer(fields[1]).value_or(0);
  if (fields[2].size() != 4 || std::min(first, second) < 1 || std::min(first, second) > 12 ||
      std::max(first, second) <= 12 || std::max(first, second) > 31) {
    return DateOrder::unknown;
  }
  return first > 12 ? DateOrder::day_first : DateOrder::month_first;
}

/// For a date that ends with its year.
bool starts_with_month(const DateFields& fields, bool has_dots, DateOrder order) {
  if (month_named(fields[0]) != 0) return true;
  if (month_named(fields[1]) != 0) return false;
  if (order == DateOrder::unknown) order = order_shown_by(fields);
  if (order != DateOrder::unknown) return order == DateOrder::month_first;
  const Index first = parse_integer(fields[0]).value_or(0);
  const Index second = parse_integer(fields[1]).value_or(0);
  if (has_dots || first == second || std::max(first, second) > 12) return false;
  throw InputError(
      "is ambiguous: the day or the month may come first; say --date-order dmy or --date-order "
      "mdy");
}

}  // namespace

DateOrder evident_date_order(std::string_view cell) {
  return order_shown_by(date_fields(without_time_of_day(cell)));
}

chrono::sys_days parse_date(std::string_view cell, DateOrder order) {
  if (const std::optional<chrono::sys_days> serial = parse_serial_date(cell)) return *serial;
  const std::string_view written = without_time_of_day(cell);
  DateFields fields = date_fields(written);
  const auto has_year_at = [&](int k) { return fields[k].size() == 4 && parse_integer(fields[k]); };
  if (has_year_at(0)) {
    std::swap(fields[0], fields[2]);
  } else if (!has_year_at(2)) {
    throw InputError("is not a date with a year of four digits, such as 2027-03-31");
  } else if (starts_with_month(fields, std::ranges::count(written, '.') >= 2, order)) {
    std::swap(fields[0], fields[1]);
  }
  const auto small = [](std::string_view field) {
    const Index value = parse_integer(field).value_or(month_named(field));
    return static_cast<unsigned>(std::clamp<Index>(value, 0, 99));
  };
  const chrono::year year(static_cast<int>(parse_integer(fields[2]).value_or(0)));
  const chrono::year_month_day date(year, chrono::month(small(fields[1])),
                                    chrono::day(parse_integer(fields[0]) ? small(fields[0]) : 0));
  if (!date.ok() || year < chrono::year(1900)) throw InputError("is not a day of the calendar");
  return date;
}

double Calendar::years_to_date(std::string_view cell) const {
  const chrono::sys_days date = parse_date(cell, order);
  if (!today) throw InputError(std::string("needs ") + how_to_set_today);
  return static_cast<double>((date - *today).count()) / days_per_year;
}

double Calendar::years_to(std::string_view cell, char decimal_mark) const {
  const std::optional<io::Amount> years =
      io::parse_amount(cell, decimal_mark != 0 ? decimal_mark : '.');
  const bool is_years = years && !years->is_money && !years->is_percent && years->value < 1e4;
  return is_years ? years->value : years_to_date(cell);
}

bool suggests_days(std::string_view cell, char decimal_mark, double years) {
  const std::optional<io::Amount> number =
      io::parse_amount(cell, decimal_mark != 0 ? decimal_mark : '.');
  return years >= 7 && number && number->value == years;
}

}  // namespace yoke::pricing

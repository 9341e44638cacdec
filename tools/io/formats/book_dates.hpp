#pragma once

// Dates as people write them.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace yoke::pricing {

enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

/// The order that a date such as 3/19/2027 shows, and 3/4/2027 and 2027-03-19 do not.
DateOrder evident_date_order(std::string_view cell);

/// Takes 2027-03-31, 31.03.2027, 31/03/2027, 3/31/2027, 31-Mar-2027, March 31, 2027 and Excel's
/// 46477, each with any time of day, which is dropped. `order` decides 03/04/2027. Throws
/// `InputError` with a phrase that completes "the cell, ...".
std::chrono::sys_days parse_date(std::string_view cell, DateOrder order = DateOrder::unknown);

inline constexpr double days_per_year = 365;

/// Turns dates into years from today. Its functions throw as `parse_date` does.
struct Calendar {
  std::optional<std::chrono::sys_days> today;
  DateOrder order = DateOrder::unknown;
  const char* how_to_set_today = "--valuation-date";

  [[nodiscard]] double years_to_date(std::string_view cell) const;

  /// For a date or, if it is a number below 10,000, for years.
  [[nodiscard]] double years_to(std::string_view cell, char decimal_mark) const;
};

/// Whether the earliest time to come in a list, which `Calendar::years_to` read as `years`, was
/// more likely meant in days: it is no date, and 7 or more.
bool suggests_days(std::string_view cell, char decimal_mark, double years);

}  // namespace yoke::pricing

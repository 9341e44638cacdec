#pragma once

// Numbers and dates as people write them. Each parser throws `InputError` with a phrase that
// completes "the cell, ...", and refuses whatever can be read in two ways.

#include <chrono>
#include <string_view>

namespace yoke::bsde {

/// The decimal mark that a number proves its file to use, or 0: "1,234" proves nothing.
char evident_decimal_mark(std::string_view cell);

struct Amount {
  double value = 0;  ///< as written, so 5 for "5%"
  bool is_percent = false;
  bool is_money = false;  ///< whether it has a currency sign
};

/// Takes "1,234.5", "1 234,5", "5%", "$100", "(3)" and the like. `decimal_mark` decides "1,234" and
/// "1.234", or is 0 if the file's is not known.
Amount parse_amount(std::string_view cell, char decimal_mark);

/// Takes 2027-03-31, 31.03.2027, 31/03/2027, 3/31/2027, 31-Mar-2027 and March 31, 2027.
std::chrono::sys_days parse_date(std::string_view cell);

}  // namespace yoke::bsde

#pragma once

// Numbers as people write them in tables.

#include <optional>
#include <string_view>

namespace yoke::io {

struct Amount {
  double value = 0;  ///< as written, so 5 for "5%"
  bool is_percent = false;
  bool is_money = false;      ///< whether it has a currency sign
  bool is_ambiguous = false;  ///< like "1,234" where the decimal mark is not known
};

/// Completes "the cell, ..." for an ambiguous amount.
inline constexpr std::string_view ambiguous_mark =
    "is ambiguous: its mark may set off thousands or decimals; say --decimal point or --decimal "
    "comma";

/// Takes "1,234.5", "1 234,5", "5%", "$100", "(3)", "1.5D+02" and the like, if they are finite.
/// `decimal_mark` decides "1,234" and "1.234", or is 0 if the table's is not known.
std::optional<Amount> parse_amount(std::string_view cell, char decimal_mark);

/// The decimal mark that this cell unambiguously uses, or 0.
char evident_decimal_mark(std::string_view cell);

}  // namespace yoke::io

#pragma once

#include <optional>
#include <string_view>

#include "core/arithmetic.hpp"

namespace yoke::io {

/// A Fortran format of one repeated field, such as (16I5), (4E20.12) or (1P,5D16.9).
struct FortranFormat {
  Index per_line = 1;
  Index width = 0;
  Index decimals = 0;     ///< where the point is taken to be, in a field that has none
  Index scale = 0;        ///< the k of kP: a field without an exponent is divided by 10^k
  bool is_fixed = false;  ///< an F format, which writes no exponent

  /// `text` is the part between the outer parentheses.
  static std::optional<FortranFormat> parse(std::string_view text);

  /// The finite number in a field that has no blanks around it. Its exponent may have a blank for
  /// its plus sign, as in "1.0D 00", or lack its letter, as in "1.0-100".
  [[nodiscard]] std::optional<double> read_real(std::string_view field) const;

  /// Whether `decimals` or `scale` apply to a field, although Fortran would not have written it so.
  /// Its writer may then have meant the number as it stands.
  [[nodiscard]] bool is_in_doubt(std::string_view field) const;

  bool operator==(const FortranFormat&) const = default;
};

}  // namespace yoke::io

#pragma once

// The cells of a table of numbers.

#include <complex>
#include <cstdint>
#include <optional>
#include <string_view>

namespace yoke::io {

enum class CellKind : std::uint8_t {
  empty,
  word,     ///< a name, a unit or a label
  missing,  ///< such as "NA" or "#DIV/0!"
  figure,   ///< it only starts like a number: a date, a time, or a number that is mistyped
  number,
};

CellKind kind_of(std::string_view cell);

/// Whether it ends like "2j" or "(1-2i)".
bool has_imaginary_unit(std::string_view cell);

/// An amount that is not ambiguous, NaN, infinity, or a complex number of those. "5%" is 0.05.
std::optional<std::complex<double>> parse_number(std::string_view cell, char decimal_mark);

}  // namespace yoke::io

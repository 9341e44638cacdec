#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "io/entry_list.hpp"

namespace yoke::io {

/// An integer from 0 to 2^63 - 1, which programs that print only reals write as "3.0" or "3e0".
std::optional<Index> parse_index(std::string_view word);

/// Such integers between separators, as in "4x3"; empty if `text` is anything else.
std::vector<Index> parse_indices(std::string_view text, char separator);

/// What settles the type of a text's values.
enum class ValueRule : std::uint8_t {
  finite,    ///< they are finite doubles, whatever the file says
  declared,  ///< the header does
  inferred,  ///< they are integers, which turn into doubles at the first value that is not one
};

/// Appends values to a list of 64-bit integers, doubles or pairs of doubles. Integers become
/// unsigned if one is 2^63 or more. Throws InputError rather than change the value of an integer.
class ValueParser {
 public:
  ValueParser(EntryList& list, ValueRule rule, const Job& job)
      : list_(list), rule_(rule), job_(job) {}

  /// A value, or one part of a complex one.
  void append(std::string_view word, Index line);

  /// Finite values, of which the integers are exact. Returns false, and appends none, unless the
  /// list's type can stay as it is.
  bool append_all(std::span<const double> values, bool are_integers);

 private:
  bool append_integer(std::string_view word, Index line);
  void append_real(std::string_view word, Index line);
  void turn_into_reals();
  [[noreturn]] void reject_rounding(Index line) const;

  EntryList& list_;
  ValueRule rule_;
  const Job& job_;
  bool has_negative_ = false;
  std::optional<Index> beyond_double_;  ///< the first line whose integer is inexact as a double
};

}  // namespace yoke::io

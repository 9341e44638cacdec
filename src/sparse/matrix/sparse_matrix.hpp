#pragma once

#include <algorithm>
#include <complex>
#include <vector>

#include "core/arithmetic.hpp"

namespace yoke {

/// The doubles that one value takes: a complex one is its real part, then its imaginary part.
constexpr Index value_width(bool is_complex) {
  return is_complex ? 2 : 1;
}

inline std::complex<double> value_at(const std::vector<double>& values, bool is_complex,
                                     Index entry) {
  if (is_complex) return {values[2 * entry], values[2 * entry + 1]};
  return values[entry];
}

/// A matrix compressed by columns. Column j has the entries from `starts[j]` up to `starts[j + 1]`,
/// and their rows are sorted and unique. An entry may be zero.
struct SparseMatrix {
  Index rows = 0;
  Index cols = 0;
  bool is_complex = false;
  std::vector<Index> starts = {0};
  std::vector<Index> indices;  ///< the row of each entry, counted from 0
  std::vector<double> values;  ///< `width()` for each entry

  [[nodiscard]] Index entries() const { return std::ssize(indices); }
  [[nodiscard]] Index width() const { return value_width(is_complex); }
  [[nodiscard]] Range column(Index col) const { return {starts[col], starts[col + 1]}; }
  [[nodiscard]] Index column_of(Index entry) const {
    return std::ranges::upper_bound(starts, entry) - starts.begin() - 1;
  }
  [[nodiscard]] std::complex<double> value(Index entry) const {
    return value_at(values, is_complex, entry);
  }

  /// A real matrix takes the real part.
  void set_value(Index entry, std::complex<double> number) {
    values[entry * width()] = number.real();
    if (is_complex) values[2 * entry + 1] = number.imag();
  }

  bool operator==(const SparseMatrix&) const = default;
};

/// A matrix stored by columns, with no gaps between them.
struct DenseMatrix {
  Index rows = 0;
  Index cols = 0;
  bool is_complex = false;
  std::vector<double> values;  ///< `width()` for each entry

  [[nodiscard]] Index width() const { return value_width(is_complex); }

  bool operator==(const DenseMatrix&) const = default;
};

}  // namespace yoke

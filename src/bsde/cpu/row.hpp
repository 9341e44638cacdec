#pragma once

#include <algorithm>
#include <functional>

#include "bsde/cpu/vector_unit.hpp"
#include "bsde/formula/formula.hpp"

namespace yoke::bsde::cpu {

/// A value for each path of a batch.
struct alignas(64) Row {
  static constexpr int width = paths_in_batch;

  Row() {}  // NOLINT(modernize-use-equals-default): a vector of rows is not filled with zeros
  Row(double value) { std::fill_n(values, width, value); }

  friend Row operator+(const Row& a, const Row& b) { return each(a, b, std::plus()); }
  friend Row operator-(const Row& a, const Row& b) { return each(a, b, std::minus()); }
  friend Row operator*(const Row& a, const Row& b) { return each(a, b, std::multiplies()); }
  friend Row operator/(const Row& a, const Row& b) { return each(a, b, std::divides()); }
  Row& operator+=(const Row& other) { return *this = *this + other; }

  template <class Function>
  static Row each(const Row& a, const Row& b, Function function) {
    Row result;
#pragma GCC unroll 32
    for (int p = 0; p < width; ++p) result.values[p] = function(a.values[p], b.values[p]);
    return result;
  }

  double values[width];
};

using bsde::operate;

template <Op op>
Row operate(const Row& a, const Row& b, const Row& c) {
  static const auto on_rows = vector_units().front().row_operations[static_cast<int>(op)];
  Row result;
  on_rows(a, b, c, result);
  return result;
}

}  // namespace yoke::bsde::cpu

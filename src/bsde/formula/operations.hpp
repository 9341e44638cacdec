#pragma once

// What a formula's operations mean, for the interpreter and for generated kernels alike.

#include <cmath>

#include "core/host_and_device.hpp"

namespace yoke::bsde {

enum class Op : int {
  add,
  subtract,
  multiply,
  divide,
  power,
  min,
  max,
  less,
  at_most,
  equal,
  choose,
  negate,
  abs,
  sign,
  floor,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  atan,
  sinh,
  cosh,
  tanh,
  erf,
};
inline constexpr int op_count = static_cast<int>(Op::erf) + 1;

constexpr int operand_count(Op op) {
  return op < Op::choose ? 2 : op == Op::choose ? 3 : 1;
}

/// Operands that `op` does not take are ignored. `min` and `max` propagate NaN.
template <Op op>
YOKE_HOST_DEVICE double operate(double a, double b, double c) {
  switch (op) {
      // clang-format off
    case Op::add:      return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide:   return a / b;
    case Op::power:    return std::pow(a, b);
    case Op::min:      return a < b || std::isnan(a) ? a : b;
    case Op::max:      return a > b || std::isnan(a) ? a : b;
    case Op::less:     return a < b ? 1 : 0;
    case Op::at_most:  return a <= b ? 1 : 0;
    case Op::equal:    return a == b ? 1 : 0;
    case Op::choose:   return a != 0 ? b : c;
    case Op::negate:   return -a;
    case Op::abs:      return std::fabs(a);
    case Op::sign:     return a > 0 ? 1 : a < 0 ? -1 : a;
    case Op::floor:    return std::floor(a);
    case Op::sqrt:     return std::sqrt(a);
    case Op::exp:      return std::exp(a);
    case Op::log:      return std::log(a);
    case Op::sin:      return std::sin(a);
    case Op::cos:      return std::cos(a);
    case Op::tan:      return std::tan(a);
    case Op::atan:     return std::atan(a);
    case Op::sinh:     return std::sinh(a);
    case Op::cosh:     return std::cosh(a);
    case Op::tanh:     return std::tanh(a);
    default:           return std::erf(a);
      // clang-format on
  }
}

inline constexpr double largest_real = 1.7976931348623157e308;

/// The identity element of a reduction by `add`, `multiply`, `min` or `max`.
constexpr double neutral(Op op) {
  if (op == Op::add) return 0;
  if (op == Op::multiply) return 1;
  return op == Op::min ? largest_real : -largest_real;
}

}  // namespace yoke::bsde

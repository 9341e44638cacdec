#include "bsde/formula/interval.hpp"

#include <algorithm>
#include <numbers>

namespace yoke::bsde {
namespace {

using Kind = Formula::Kind;

constexpr Interval any_real{-INFINITY, INFINITY, false};
constexpr Interval undefined{NAN, NAN};
/// exp of less than this counts as 0.
constexpr double min_exponent = -50;
/// The widest argument over which exp and sin count as smooth.
constexpr double max_phase = 4;

Interval exactly(double value) {
  return {value, value};
}

bool is_undefined(const Interval& a) {
  return std::isnan(a.low);
}

double magnitude(const Interval& a) {
  return std::max(-a.low, a.high);
}

/// The distance from 0.
double mignitude(const Interval& a) {
  return std::max({a.low, -a.high, 0.0});
}

/// Whether 1/a, log a and the powers of a are smooth.
bool is_far_from_zero(const Interval& a) {
  return a.is_smooth && magnitude(a) <= 3 * mignitude(a);
}

/// The values of a monotone function, given those at both ends.
Interval between(double first, double second, bool is_smooth) {
  if (std::isnan(first) != std::isnan(second)) return any_real;
  return {std::min(first, second), std::max(first, second), is_smooth};
}

Interval negated(const Interval& a) {
  return {-a.high, -a.low, a.is_smooth};
}

Interval sum(const Interval& a, const Interval& b) {
  return between(a.low + b.low, a.high + b.high, a.is_smooth && b.is_smooth);
}

/// For a product or a quotient, whose extremes are at the corners.
template <Op op>
Interval over_corners(const Interval& a, const Interval& b, bool is_smooth) {
  Interval result{NAN, NAN, is_smooth};
  for (const double left : {a.low, a.high}) {
    for (const double right : {b.low, b.high}) {
      result.low = std::fmin(result.low, operate<op>(left, right, 0));
      result.high = std::fmax(result.high, operate<op>(left, right, 0));
    }
  }
  return result;
}

Interval product(const Interval& a, const Interval& b) {
  return over_corners<Op::multiply>(a, b, a.is_smooth && b.is_smooth);
}

Interval quotient(const Interval& a, const Interval& b) {
  if (mignitude(b) == 0) return any_real;
  return over_corners<Op::divide>(a, b, a.is_smooth && is_far_from_zero(b));
}

Interval exponential(const Interval& a) {
  return {std::exp(a.low), std::exp(a.high),
          a.high < min_exponent || (a.is_smooth && a.width() <= max_phase)};
}

Interval logarithm(const Interval& a) {
  return between(std::log(a.low), std::log(a.high), is_far_from_zero(a));
}

Interval whole_power(const Interval& a, double n) {
  const Interval base = std::fmod(n, 2) == 0 ? Interval{mignitude(a), magnitude(a)} : a;
  const bool is_smooth =
      n <= 8 || exponential({n * std::log(mignitude(a)), n * std::log(magnitude(a))}).is_smooth;
  return {std::pow(base.low, n), std::pow(base.high, n), a.is_smooth && is_smooth};
}

Interval power(const Interval& a, const Interval& b) {
  if (b.width() != 0 && a.low < 0) return any_real;  // it is defined where b is whole
  if (b.width() != 0 || b.low != std::floor(b.low)) return exponential(product(b, logarithm(a)));
  return b.low >= 0 ? whole_power(a, b.low) : quotient(exactly(1), whole_power(a, -b.low));
}

Interval maximum(const Interval& a, const Interval& b) {
  if (a.low >= b.high) return a;
  if (b.low >= a.high) return b;
  return {std::max(a.low, b.low), std::max(a.high, b.high), false};
}

Interval comparison(bool is_always_true, bool is_ever_true) {
  return {is_always_true ? 1.0 : 0.0, is_ever_true ? 1.0 : 0.0, false};
}

Interval choice(const Interval& test, const Interval& a, const Interval& b) {
  if (is_undefined(test) || mignitude(test) > 0) return a;
  if (magnitude(test) == 0) return b;
  return {std::fmin(a.low, b.low), std::fmax(a.high, b.high), false};
}

/// Whether a holds phase + k period, for a whole number k.
bool holds_phase(const Interval& a, double phase, double period) {
  return std::ceil((a.low - phase) / period) <= std::floor((a.high - phase) / period);
}

/// sin or cos, which is 1 at `peak`.
template <Op op>
Interval wave(const Interval& a, double peak) {
  constexpr double pi = std::numbers::pi;
  const double first = operate<op>(a.low, 0, 0);
  const double second = operate<op>(a.high, 0, 0);
  return {holds_phase(a, peak + pi, 2 * pi) ? -1 : std::min(first, second),
          holds_phase(a, peak, 2 * pi) ? 1 : std::max(first, second),
          a.is_smooth && a.width() <= max_phase};
}

template <Op op>
Interval monotone(const Interval& a, bool is_smooth) {
  return between(operate<op>(a.low, 0, 0), operate<op>(a.high, 0, 0), a.is_smooth && is_smooth);
}

Interval enclose_function(Op op, const Interval& a) {
  constexpr double pi = std::numbers::pi;
  const Interval absolute{mignitude(a), magnitude(a), a.is_smooth};
  const bool is_short = a.width() <= std::max(2.0, mignitude(a));
  switch (op) {
      // clang-format off
    case Op::negate: return negated(a);
    case Op::abs:    return {absolute.low, absolute.high, a.is_smooth && (a.low >= 0 || a.high <= 0)};
    case Op::sign:   return monotone<Op::sign>(a, false);
    case Op::floor:  return monotone<Op::floor>(a, false);
    case Op::sqrt:   return monotone<Op::sqrt>(a, is_far_from_zero(a));
    case Op::exp:    return exponential(a);
    case Op::log:    return logarithm(a);
    case Op::sin:    return wave<Op::sin>(a, pi / 2);
    case Op::cos:    return wave<Op::cos>(a, 0);
    case Op::tan:    return quotient(wave<Op::sin>(a, pi / 2), wave<Op::cos>(a, 0));
    case Op::atan:   return monotone<Op::atan>(a, is_short);
    case Op::sinh:   return monotone<Op::sinh>(a, a.width() <= max_phase);
    case Op::cosh:   return monotone<Op::cosh>(absolute, a.width() <= max_phase);
    case Op::tanh:   return monotone<Op::tanh>(a, is_short);
    default:         return monotone<Op::erf>(a, is_short);
      // clang-format on
  }
}

Interval enclose_operation(Op op, const Interval& a, const Interval& b, const Interval& c) {
  if (op == Op::choose) return choice(a, b, c);
  if (op == Op::less) return comparison(a.high < b.low, a.low < b.high);
  if (op == Op::at_most) return comparison(a.high <= b.low, a.low <= b.high);
  if (op == Op::equal) {
    return comparison(a.high <= b.low && b.high <= a.low, a.low <= b.high && b.low <= a.high);
  }
  if (is_undefined(a) || is_undefined(b)) return undefined;
  switch (op) {
      // clang-format off
    case Op::add:      return sum(a, b);
    case Op::subtract: return sum(a, negated(b));
    case Op::multiply: return &a == &b ? whole_power(a, 2) : product(a, b);
    case Op::divide:   return quotient(a, b);
    case Op::power:    return power(a, b);
    case Op::min:      return negated(maximum(negated(a), negated(b)));
    case Op::max:      return maximum(a, b);
    default:           return enclose_function(op, a);
      // clang-format on
  }
}

/// A result that is constant is smooth, whatever its operands are.
Interval enclose(Op op, const Interval& a, const Interval& b, const Interval& c) {
  Interval result = enclose_operation(op, a, b, c);
  result.is_smooth = result.is_smooth || !(result.low < result.high);
  return result;
}

}  // namespace

IntervalInterpreter::IntervalInterpreter(const Formula& formula, int dimension)
    : formula_(formula), dimension_(dimension), values_(formula.nodes.size() * dimension) {}

Interval IntervalInterpreter::operator()(const Box& box) {
  const int nodes = static_cast<int>(formula_.nodes.size());
  for (int k = 0; k < nodes; ++k) {
    const Formula::Node& node = formula_.nodes[k];
    for (int c = 0; c < (node.is_vector ? dimension_ : 1); ++c) at(k, c) = evaluate(node, c, box);
  }
  return at(nodes - 1, 0);
}

bool IntervalInterpreter::was_smooth_throughout() const {
  return std::ranges::all_of(values_, &Interval::is_smooth);
}

Interval& IntervalInterpreter::at(int node, int component) {
  const std::size_t first = static_cast<std::size_t>(node) * dimension_;
  return values_[formula_.nodes[node].is_vector ? first + component : first];
}

Interval IntervalInterpreter::evaluate(const Formula::Node& node, int component, const Box& box) {
  const auto operand = [&](int j) -> const Interval& { return at(node.operands[j], component); };
  switch (node.kind) {
      // clang-format off
    case Kind::t:         return box.t;
    case Kind::x:         return box.x[component];
    case Kind::y:         return box.y;
    case Kind::z:         return box.z[component];
    case Kind::operation: return enclose(node.op, operand(0), operand(1), operand(2));
    case Kind::reduction: break;
    default:              return exactly(node.values[component]);
      // clang-format on
  }
  Interval result = operand(0);
  for (int c = 1; c < dimension_; ++c) {
    result = enclose(node.op, result, at(node.operands[0], c), result);
  }
  return result;
}

}  // namespace yoke::bsde

#include "bsde/formula/derivative.hpp"

#include <numbers>

namespace yoke::bsde {
namespace {

/// The adjoint of a node is the derivative of the result in it.
class Adjoints {
 public:
  Adjoints(Builder& builder, int result, Formula::Kind variable)
      : builder_(builder),
        is_active_(builder.dependents(variable, result)),
        zero_(builder.constant(0)),
        one_(builder.constant(1)),
        adjoints_(result + 1, zero_) {
    if (is_active_[result]) adjoints_[result] = one_;
    for (int k = result; k >= 0; --k) {
      if (adjoints_[k] != zero_ && builder[k].has_operands()) propagate(k);
    }
  }

  [[nodiscard]] int of(int node) const {
    return node < std::ssize(adjoints_) ? adjoints_[node] : zero_;
  }

 private:
  void propagate(int k) {
    const Formula::Node node = builder_[k];
    const bool is_reduction = node.kind == Formula::Kind::reduction;
    for (int j = 0; j < (is_reduction ? 1 : operand_count(node.op)); ++j) {
      const int operand = node.operands[j];
      if (!is_active_[operand]) continue;
      int part = is_reduction ? through_reduction(k, node) : through_operation(k, node, j);
      if (node.is_vector && !builder_[operand].is_vector) part = builder_.total(part);
      adjoints_[operand] = plus(adjoints_[operand], part);
    }
  }

  /// Components that tie for a maximum or minimum share its adjoint.
  int through_reduction(int k, const Formula::Node& node) {
    const int a = node.operands[0];
    if (node.op == Op::add) return adjoints_[k];
    if (node.op == Op::multiply) return over(times(adjoints_[k], k), a);
    const int is_chosen = builder_.apply(Op::equal, a, k);
    return times(is_chosen, over(adjoints_[k], builder_.total(is_chosen)));
  }

  /// The part of operand j's adjoint that comes from node k.
  int through_operation(int k, const Formula::Node& node, int j) {
    const int adjoint = adjoints_[k];
    const int a = node.operands[0];
    const int b = node.operands[1];
    const auto if_taken = [&](int test, bool when) {
      return builder_.apply(Op::choose, test, when ? adjoint : zero_, when ? zero_ : adjoint);
    };
    switch (node.op) {
        // clang-format off
      case Op::add:      return adjoint;
      case Op::subtract: return j == 0 ? adjoint : negated(adjoint);
      case Op::multiply: return times(adjoint, j == 0 ? b : a);
      case Op::divide:   return over(j == 0 ? adjoint : negated(times(adjoint, k)), b);
      case Op::power:    return times(adjoint, j == 0 ? slope_of_power(a, b) : times(k, builder_.apply(Op::log, a)));
      case Op::min:      return if_taken(builder_.apply(Op::at_most, a, b), j == 0);
      case Op::max:      return if_taken(builder_.apply(Op::at_most, b, a), j == 0);
      case Op::choose:   return j == 0 ? zero_ : if_taken(a, j == 1);
      default:           return times(adjoint, slope(node.op, a, k));
        // clang-format on
    }
  }

  int slope_of_power(int base, int exponent) {
    return times(exponent,
                 builder_.apply(Op::power, base, builder_.apply(Op::subtract, exponent, one_)));
  }

  /// Of a function that has that `value` at a.
  int slope(Op op, int a, int value) {
    const auto of_a = [&](Op function) { return builder_.apply(function, a); };
    switch (op) {
        // clang-format off
      case Op::negate: return negated(one_);
      case Op::abs:    return of_a(Op::sign);
      case Op::sqrt:   return over(builder_.constant(0.5), value);
      case Op::exp:    return value;
      case Op::log:    return over(one_, a);
      case Op::sin:    return of_a(Op::cos);
      case Op::cos:    return negated(of_a(Op::sin));
      case Op::tan:    return plus(one_, times(value, value));
      case Op::atan:   return over(one_, plus(one_, times(a, a)));
      case Op::sinh:   return of_a(Op::cosh);
      case Op::cosh:   return of_a(Op::sinh);
      case Op::tanh:   return builder_.apply(Op::subtract, one_, times(value, value));
      case Op::erf:    return times(builder_.constant(2 * std::numbers::inv_sqrtpi), builder_.apply(Op::exp, negated(times(a, a))));
      default:         return zero_;
        // clang-format on
    }
  }

  int plus(int a, int b) {
    if (a == zero_ || b == zero_) return a == zero_ ? b : a;
    return builder_.apply(Op::add, a, b);
  }

  int times(int a, int b) {
    if (a == zero_ || b == zero_) return zero_;
    if (a == one_ || b == one_) return a == one_ ? b : a;
    return builder_.apply(Op::multiply, a, b);
  }

  int over(int a, int b) { return builder_.apply(Op::divide, a, b); }
  int negated(int a) { return builder_.apply(Op::negate, a); }

  Builder& builder_;
  std::vector<bool> is_active_;
  int zero_;
  int one_;
  std::vector<int> adjoints_;
};

}  // namespace

int derivative(Builder& builder, int node, Formula::Kind variable) {
  return Adjoints(builder, node, variable).of(builder.variable(variable));
}

}  // namespace yoke::bsde

#include "bsde/formula/interpreter.hpp"

#include <algorithm>
#include <utility>

namespace yoke::bsde {
namespace {

using Kind = Formula::Kind;

constexpr auto scalar_operations = []<int... k>(std::integer_sequence<int, k...>) {
  return std::array{&operate<Op{k}>...};
}(std::make_integer_sequence<int, op_count>());

}  // namespace

double operate(Op op, double a, double b, double c) {
  return scalar_operations[static_cast<int>(op)](a, b, c);
}

Interpreter::Interpreter(const Formula& formula, Rows rows, int width)
    : formula_(formula),
      unit_(cpu::vector_units().front()),
      width_(width),
      slots_(formula.nodes.size()),
      storage_(formula.nodes.size() * width) {
  for (std::size_t k = 0; k < slots_.size(); ++k) {
    const Formula::Node& node = formula.nodes[k];
    const bool is_point = node.kind == Kind::x || node.kind == Kind::y || node.kind == Kind::z;
    slots_[k] = {storage(k), node.is_vector || (rows == Rows::points && is_point)};
    if (node.kind == Kind::constant) std::fill_n(storage(k), width, node.values.front());
    if (node.kind == Kind::list) std::ranges::copy(node.values, storage(k));
    if (node.kind != Kind::operation) continue;
    slots_[k].is_row = std::ranges::any_of(node.operands, [&](int j) { return slots_[j].is_row; });
    for (const int j : node.operands) slots_[j].is_spread |= slots_[k].is_row && !slots_[j].is_row;
  }
  slots_.back().is_spread = rows == Rows::points && !slots_.back().is_row;
}

const double* Interpreter::operator()(double t, const double* x, const double* y, const double* z) {
  for (std::size_t k = 0; k < slots_.size(); ++k) {
    const Formula::Node& node = formula_.nodes[k];
    if (!node.values.empty()) continue;
    Slot& slot = slots_[k];
    double* const result = storage(k);
    const auto operand = [&](int j) { return slots_[node.operands[j]].value; };
    const int op = static_cast<int>(node.op);
    if (node.kind == Kind::operation && slot.is_row) {
      unit_.operations[op](width_, operand(0), operand(1), operand(2), result);
    } else if (node.kind == Kind::operation) {
      *result = scalar_operations[op](*operand(0), *operand(1), *operand(2));
    } else if (node.kind == Kind::reduction) {
      *result = unit_.reduce(node.op, width_, operand(0));
    } else {
      const double* const given = node.kind == Kind::t   ? &t
                                  : node.kind == Kind::x ? x
                                  : node.kind == Kind::y ? y
                                                         : z;
      if (slot.is_row) {
        slot.value = given;
      } else {
        *result = *given;
      }
    }
    if (slot.is_spread) std::fill_n(result + 1, width_ - 1, *result);
  }
  return slots_.back().value;
}

std::vector<double> components_of(const Formula& formula, double t, std::span<const double> x) {
  Interpreter interpreter(formula, Interpreter::Rows::components, static_cast<int>(x.size()));
  const double* const values = interpreter(t, x.data(), nullptr, nullptr);
  return formula.nodes.back().is_vector ? std::vector(values, values + x.size())
                                        : std::vector(x.size(), *values);
}

}  // namespace yoke::bsde

#include "bsde/formula/builder.hpp"

#include <algorithm>

namespace yoke::bsde {

using Kind = Formula::Kind;

int Builder::list(std::vector<double> values) {
  if (dimension_ == 1) return constant(values.front());
  return add({.kind = Kind::list, .values = std::move(values), .is_vector = true});
}

int Builder::variable(Kind kind) {
  return add({.kind = kind, .is_vector = dimension_ > 1 && (kind == Kind::x || kind == Kind::z)});
}

int Builder::apply(Op op, int a, int b, int c) {
  const std::array operands{a, b < 0 ? a : b, c < 0 ? a : c};
  if (std::ranges::all_of(operands, [&](int k) { return nodes_[k].kind == Kind::constant; })) {
    const auto value = [&](int j) { return nodes_[operands[j]].values.front(); };
    const double result = operate(op, value(0), value(1), value(2));
    if (std::isfinite(result)) return constant(result);
  }
  const auto is_vector = [&](int k) { return nodes_[k].is_vector; };
  return add({Kind::operation, op, operands, {}, std::ranges::any_of(operands, is_vector)});
}

int Builder::reduce(Op op, int vector) {
  return nodes_[vector].is_vector ? add({Kind::reduction, op, {vector, vector, vector}}) : vector;
}

int Builder::total(int vector) {
  if (nodes_[vector].is_vector || dimension_ == 1) return reduce(Op::add, vector);
  return apply(Op::multiply, vector, constant(dimension_));
}

int Builder::component(int vector, int i) {
  return reduce(Op::add, with_component(constant(0), i, vector));
}

int Builder::with_component(int vector, int i, int value) {
  if (dimension_ == 1) return value;
  std::vector<double> is_chosen(dimension_);
  is_chosen[i] = 1;
  return apply(Op::choose, list(std::move(is_chosen)), value, vector);
}

std::vector<int> Builder::insert(const Formula& formula, const std::map<Kind, int>& substitutes) {
  std::vector<int> places;
  for (const Formula::Node& node : formula.nodes) {
    const auto operand = [&](int j) { return places[node.operands[j]]; };
    if (node.kind == Kind::operation) {
      places.push_back(apply(node.op, operand(0), operand(1), operand(2)));
    } else if (node.kind == Kind::reduction) {
      places.push_back(reduce(node.op, operand(0)));
    } else {
      places.push_back(substitutes.contains(node.kind) ? substitutes.at(node.kind) : add(node));
    }
  }
  return places;
}

std::vector<bool> Builder::dependents(Kind variable, int last) const {
  std::vector<bool> depends(last + 1);
  for (int k = 0; k <= last; ++k) {
    const Formula::Node& node = nodes_[k];
    depends[k] = node.has_operands()
                     ? std::ranges::any_of(node.operands, [&](int j) -> bool { return depends[j]; })
                     : node.kind == variable;
  }
  return depends;
}

Formula Builder::finish(std::vector<int> outputs) const {
  std::vector<bool> is_needed(nodes_.size());
  for (const int output : outputs) is_needed[output] = true;
  for (auto k = nodes_.size(); k-- > 0;) {
    if (!is_needed[k] || !nodes_[k].has_operands()) continue;
    for (const int operand : nodes_[k].operands) is_needed[operand] = true;
  }
  Formula formula;
  std::vector<int> places(nodes_.size());
  for (std::size_t k = 0; k < nodes_.size(); ++k) {
    if (!is_needed[k]) continue;
    places[k] = static_cast<int>(formula.nodes.size());
    Formula::Node& node = formula.nodes.emplace_back(nodes_[k]);
    if (!node.has_operands()) continue;
    for (int& operand : node.operands) operand = places[operand];
  }
  for (int& output : outputs) output = places[output];
  formula.outputs = std::move(outputs);
  return formula;
}

int Builder::add(const Formula::Node& node) {
  const auto [place, is_new] = places_.try_emplace(node, static_cast<int>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return place->second;
}

}  // namespace yoke::bsde

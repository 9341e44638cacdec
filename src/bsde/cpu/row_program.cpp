#include "bsde/cpu/row_program.hpp"

#include <ranges>

namespace yoke::bsde::cpu {

using Kind = Formula::Kind;

RowProgram::RowProgram(const Formula& formula, int dimension, int scalars) {
  std::vector<std::vector<Place>> places;  // by node, then by component
  const auto at = [&](int node, int c) {
    return places[node][formula.nodes[node].is_vector ? c : 0];
  };
  const auto compile = [&](const Formula::Node& node, int c) {
    const auto [first, second, third] = node.operands;
    if (!node.values.empty()) return constant(node.values[c]);
    if (node.kind == Kind::operation)
      return emit(node.op, {at(first, c), at(second, c), at(third, c)});
    if (node.kind != Kind::reduction)
      return Place{node.kind, node.kind == Kind::parameter ? first : c};
    Place result = at(first, 0);
    for (int k = 1; k < dimension; ++k) result = emit(node.op, {result, at(first, k), result});
    return result;
  };
  for (const Formula::Node& node : formula.nodes) {
    std::vector<Place> own(node.is_vector ? dimension : 1);
    for (int c = 0; c < std::ssize(own); ++c) own[c] = compile(node, c);
    places.push_back(std::move(own));
  }
  for (int k = 0; k < std::ssize(formula.outputs); ++k) {
    for (int c = 0; c < (k < scalars ? 1 : dimension); ++c)
      outputs_.push_back(at(formula.outputs[k], c));
  }
  allocate_scratch();
}

RowProgram::Place RowProgram::constant(double value) {
  const auto [place, is_new] =
      constant_rows_.try_emplace(value, static_cast<int>(constants_.size()));
  if (is_new) constants_.emplace_back(value);
  return {Kind::constant, place->second};
}

/// Until the scratch is allocated, instruction k has row k of it.
RowProgram::Place RowProgram::emit(Op op, const std::array<Place, 3>& operands) {
  const auto is_constant = [](const Place& place) { return place.kind == Kind::constant; };
  const auto value = [&](int j) {
    return is_constant(operands[j]) ? constants_[operands[j].row].values[0] : NAN;
  };
  if (op == Op::choose && is_constant(operands[0])) return operands[value(0) != 0 ? 1 : 2];
  for (int j = 0; j < 2 && (op == Op::add || op == Op::multiply); ++j) {
    if (value(j) == neutral(op)) return operands[1 - j];
  }
  if (std::ranges::all_of(operands, is_constant)) {
    const double result = operate(op, value(0), value(1), value(2));
    if (std::isfinite(result)) return constant(result);
  }
  code_.push_back({op, operands, size()});
  return {Kind::operation, size() - 1};
}

/// From the last instruction back, a value takes a row at its last use, and frees it where it is
/// computed. An instruction whose value is never used is dropped.
void RowProgram::allocate_scratch() {
  std::vector<int> rows(code_.size(), -1);
  std::vector<int> free_rows;
  const auto use = [&](Place& place) {
    if (place.kind != Kind::operation) return;
    if (rows[place.row] < 0) {
      if (free_rows.empty()) free_rows.push_back(scratch_rows_++);
      rows[place.row] = free_rows.back();
      free_rows.pop_back();
    }
    place.row = rows[place.row];
  };
  std::ranges::for_each(outputs_, use);
  for (Instruction& instruction : std::views::reverse(code_)) {
    instruction.result = rows[instruction.result];
    if (instruction.result < 0) continue;
    free_rows.push_back(instruction.result);
    std::ranges::for_each(instruction.operands, use);
  }
  std::erase_if(code_, [](const Instruction& instruction) { return instruction.result < 0; });
}

void RowProgram::operator()(const Arguments& arguments, std::vector<Row>& scratch,
                            std::initializer_list<std::span<Row>> results) const {
  if (std::ssize(scratch) < scratch_rows_) scratch.resize(scratch_rows_);
  const Row t = arguments.t;
  const std::array<const Row*, 7> starts{constants_.data(), &t,          arguments.x,
                                         arguments.y,       arguments.z, arguments.parameters,
                                         scratch.data()};  // by kind
  const auto row = [&](const Place& place) -> const Row& {
    return starts[static_cast<int>(place.kind)][place.row];
  };
  const auto& operations = vector_units().front().row_operations;
  for (const auto& [op, operands, result] : code_) {
    operations[static_cast<int>(op)](row(operands[0]), row(operands[1]), row(operands[2]),
                                     scratch[result]);
  }
  const Place* output = outputs_.data();
  for (const std::span<Row> rows : results) {
    for (Row& result : rows) result = row(*output++);
  }
}

}  // namespace yoke::bsde::cpu

#pragma once

#include <map>
#include <vector>

#include "bsde/formula/formula.hpp"

namespace yoke::bsde {

/// Makes formulas a node at a time. Each method returns the index of its node. Equal nodes are
/// stored once, and operations on constants are done at once.
class Builder {
 public:
  explicit Builder(int dimension) : dimension_(dimension) {}

  [[nodiscard]] int dimension() const { return dimension_; }
  [[nodiscard]] const Formula::Node& operator[](int node) const { return nodes_[node]; }

  int constant(double value) { return add({.values = {value}}); }
  int list(std::vector<double> values);
  /// t, x, y or z
  int variable(Formula::Kind kind);
  int parameter(int number) {
    return add({.kind = Formula::Kind::parameter, .operands = {number}});
  }

  int apply(Op op, int a, int b = -1, int c = -1);
  /// A scalar is its own reduction.
  int reduce(Op op, int vector);
  /// Over all components. A scalar counts once for each.
  int total(int vector);
  int dot(int a, int b) { return total(apply(Op::multiply, a, b)); }
  int component(int vector, int i);
  /// `vector`, with `value` for its component i.
  int with_component(int vector, int i, int value);

  /// Copies a formula, with other nodes in place of some variables. Returns the index of each node.
  std::vector<int> insert(const Formula& formula,
                          const std::map<Formula::Kind, int>& substitutes = {});

  /// For each node up to `last`, whether it depends on that variable.
  [[nodiscard]] std::vector<bool> dependents(Formula::Kind variable, int last) const;

  /// The formula of those nodes, without any that they do not need.
  [[nodiscard]] Formula finish(std::vector<int> outputs) const;

 private:
  int add(const Formula::Node& node);

  int dimension_;
  std::vector<Formula::Node> nodes_;
  std::map<Formula::Node, int> places_;
};

}  // namespace yoke::bsde

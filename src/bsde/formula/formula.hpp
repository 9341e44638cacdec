#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "bsde/formula/operations.hpp"

namespace yoke::bsde {

/// An expression graph in postorder. The value of a formula that was parsed is its last node.
struct Formula {
  enum class Kind { constant, t, x, y, z, parameter, operation, reduction, list };

  struct Node {
    auto operator<=>(const Node&) const = default;

    [[nodiscard]] bool has_operands() const {
      return kind == Kind::operation || kind == Kind::reduction;
    }

    Kind kind = Kind::constant;
    Op op = Op::add;
    /// The first repeats where `op` takes fewer. For a parameter it is its number.
    std::array<int, 3> operands{};
    std::vector<double> values;  ///< of a constant or a list
    bool is_vector = false;      ///< never in one dimension
  };

  [[nodiscard]] bool uses(Kind kind) const;

  std::vector<Node> nodes;
  std::vector<int> outputs;
};

/// For an operation that is not known at compile time.
double operate(Op op, double a, double b, double c);

/// What a formula may refer to.
struct Scope {
  std::string_view name;  ///< of the formula, for messages
  int dimension = 1;
  double horizon = 1;
  bool has_solution = false;  ///< y and z
  /// A drift or a volatility. It may be a vector, and its roots of negative numbers are 0, since an
  /// Euler step can overshoot a boundary.
  bool is_coefficient = false;
};

/// Throws `InputError`, with a message that points at the character.
Formula parse_formula(std::string_view text, const Scope& scope);

}  // namespace yoke::bsde

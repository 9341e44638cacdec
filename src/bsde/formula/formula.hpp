#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "bsde/formula/operations.hpp"

namespace yoke::bsde {

/// A tree whose nodes each stand after their operands. The last is the root, which is a scalar.
struct Formula {
  enum class Kind { constant, t, x, y, z, list, operation, reduction };

  struct Node {
    bool operator==(const Node&) const = default;

    Kind kind = Kind::constant;
    Op op = Op::add;
    std::array<int, 3> operands{};  ///< the first repeats where `op` takes fewer
    std::vector<double> values;     ///< of a constant or a list
    bool is_vector = false;         ///< never in one dimension
  };

  [[nodiscard]] bool uses(Kind kind) const;

  std::vector<Node> nodes;
};

/// What a formula may refer to.
struct Scope {
  std::string_view name;  ///< of the formula, for messages
  int dimension = 1;
  double horizon = 1;
  bool has_solution = false;  ///< y and z
};

/// Throws `InputError`, with a message that points at the character.
Formula parse_formula(std::string_view text, const Scope& scope);

}  // namespace yoke::bsde

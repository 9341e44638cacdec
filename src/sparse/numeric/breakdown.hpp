#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>

#include "sparse/matrix/pattern.hpp"
#include "yoke/error.hpp"

namespace yoke::sparse {

/// A message that ends in the number of a row or a column.
inline std::string with_number(const std::string& cause, Index index, Index first_index) {
  return fmt::format("{} {} (counted from {})", cause, index + first_index, first_index);
}

/// The solver's `PivotError`, with the details that a program needs to write its own message.
class Breakdown : public PivotError {
 public:
  enum class Kind : std::uint8_t { not_definite, zero_pivot, singular, unstable };

  /// The message is `cause` followed by the number of `unknown`. `order` is the elimination order.
  Breakdown(Kind kind, std::string cause, Vertex unknown, std::span<const Vertex> order)
      : PivotError(with_number(cause, unknown, 0), unknown,
                   std::ranges::find(order, unknown) - order.begin()),
        kind_(kind),
        cause_(std::move(cause)) {}

  /// For a pivot that `is_valid_pivot` rejects.
  static Breakdown at_pivot(bool ldl, Vertex unknown, std::span<const Vertex> order) {
    if (ldl) {
      return {Kind::zero_pivot,
              "LDL' without pivoting meets a pivot that is zero or not finite at column", unknown,
              order};
    }
    return {Kind::not_definite, "the matrix is not positive definite: elimination fails at column",
            unknown, order};
  }

  [[nodiscard]] Kind kind() const { return kind_; }

  /// The message, with the unknowns counted from `first_index`.
  [[nodiscard]] std::string message(Index first_index) const {
    return with_number(cause_, column(), first_index);
  }

 private:
  Kind kind_;
  std::string cause_;
};

}  // namespace yoke::sparse

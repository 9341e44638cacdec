#pragma once

#include <span>
#include <vector>

#include "bsde/cpu/vector_unit.hpp"
#include "bsde/formula/formula.hpp"

namespace yoke::bsde {

/// Evaluates a formula a row at a time on the vector unit. For one thread.
class Interpreter {
 public:
  /// What a row runs over.
  enum class Rows { components, points };

  /// Only a formula of one dimension can have rows of points.
  Interpreter(const Formula& formula, Rows rows, int width);

  /// x and z are rows, and so are y and the result if those are of points. The result lasts until
  /// the next call.
  const double* operator()(double t, const double* x, const double* y, const double* z);

 private:
  struct Slot {
    const double* value = nullptr;
    bool is_row = false;
    bool is_spread = false;  ///< a scalar that is broadcast to a row
  };

  double* storage(std::size_t node) { return storage_.data() + node * width_; }

  const Formula& formula_;
  const cpu::VectorUnit& unit_;
  int width_;
  std::vector<Slot> slots_;
  std::vector<double> storage_;
};

/// A formula in t and x at one point, with a value for each component even if it is a scalar.
std::vector<double> components_of(const Formula& formula, double t, std::span<const double> x);

}  // namespace yoke::bsde

#pragma once

#include <vector>

#include "bsde/formula/formula.hpp"
#include "bsde/sampling/job.hpp"
#include "yoke/bsde.hpp"

namespace yoke::bsde {

/// A `Bsde` that has been checked, with its formulas parsed and a value for each component.
struct Equation {
  /// Throws `InputError`.
  explicit Equation(const Bsde& given);

  [[nodiscard]] bool has_matrix() const { return correlation.size() > 1; }
  [[nodiscard]] bool uses_z() const { return uses(Function::driver, Formula::Kind::z); }
  [[nodiscard]] bool uses(Function function, Formula::Kind variable) const {
    return (function == Function::driver && callable) || formula(function).uses(variable);
  }
  [[nodiscard]] bool is_american() const { return exercise_dates == Bsde::american; }

  [[nodiscard]] bool is_autonomous() const {
    return !uses(Function::driver, Formula::Kind::t) && !uses(Function::driver, Formula::Kind::x);
  }
  /// Whether one step of any length solves an equation with a tangent of this driver exactly.
  [[nodiscard]] bool has_exact_steps() const { return !has_formulas && is_autonomous(); }

  [[nodiscard]] const Formula& formula(Function function) const {
    return *std::array{&terminal, &driver, &obstacle, &drift_formula,
                       &volatility_formula}[static_cast<int>(function)];
  }

  /// Component i of X after a move from x0, which is of the logarithm if it is geometric.
  [[nodiscard]] double moved(int i, double move) const {
    return is_geometric ? x0[i] * std::exp(move) : x0[i] + move;
  }

  int dimension;
  double horizon;
  bool is_geometric;
  int exercise_dates;
  std::vector<double> x0;
  /// Whether the drift or the volatility depends on t or x. The next two are then typical values at
  /// x0.
  bool has_formulas = false;
  std::vector<double> drift;  ///< of the logarithm, if it is geometric
  std::vector<double> volatility;
  std::vector<double> correlation;
  Formula terminal;
  Formula driver;
  Formula obstacle;
  Formula drift_formula;  ///< as it was given, and not of the logarithm
  Formula volatility_formula;
  Bsde::Driver callable;  ///< if set, it replaces `driver`
};

/// "the driver", and so on.
std::string_view name_of(Function function);

/// Throws the `NumericalError` for a solution that has no finite value.
[[noreturn]] void report_divergence(std::string_view evidence);

}  // namespace yoke::bsde

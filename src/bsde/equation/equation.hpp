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

  [[nodiscard]] const Formula& formula(Function function) const {
    if (function == Function::driver) return driver;
    return function == Function::terminal ? terminal : obstacle;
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
  std::vector<double> drift;  ///< of the logarithm, if it is geometric
  std::vector<double> volatility;
  std::vector<double> correlation;
  Formula terminal;
  Formula driver;
  Formula obstacle;
  Bsde::Driver callable;  ///< if there is one, it stands for `driver`
};

/// "the driver", and so on.
std::string_view name_of(Function function);

/// Throws the `NumericalError` for a solution that has no finite value.
[[noreturn]] void report_divergence(std::string_view evidence);

}  // namespace yoke::bsde

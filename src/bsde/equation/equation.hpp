#pragma once

#include <vector>

#include "bsde/formula/formula.hpp"
#include "yoke/bsde.hpp"

namespace yoke::bsde {

/// A `Bsde` that has been checked, with its formulas parsed and a value for each component.
struct Equation {
  /// Throws `InputError`.
  explicit Equation(const Bsde& given);

  [[nodiscard]] bool has_matrix() const { return correlation.size() > 1; }
  [[nodiscard]] bool uses_z() const { return callable || driver.uses(Formula::Kind::z); }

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

/// Throws the `NumericalError` for a solution that has no finite value.
[[noreturn]] void report_divergence(std::string_view evidence);

}  // namespace yoke::bsde

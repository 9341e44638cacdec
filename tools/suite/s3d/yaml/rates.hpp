#pragma once

#include "suite/s3d/mechanism.hpp"
#include "suite/s3d/yaml/entry.hpp"

namespace yoke::suite::s3d {

/// The units of numbers that are given without one: initially Cantera's m, kmol, s and J.
class DefaultUnits {
 public:
  /// These, as changed by any `units` of the entry.
  [[nodiscard]] DefaultUnits within(const Entry& entry) const;

  /// Reads {A, b, Ea} for a rate that is of this order in the concentrations.
  [[nodiscard]] Arrhenius read_rate(const Entry& entry, int order) const;

 private:
  [[nodiscard]] double read_factor(const Entry& entry, int order) const;
  [[nodiscard]] double read_activation(const Entry& entry) const;

  double length_ = 100;
  double quantity_ = 1000;
  double time_ = 1;
  double energy_ = 1e7;
  std::optional<double> activation_kelvins_;  ///< energy over quantity, unless it is given
};

Troe read_troe(const Entry& entry);

}  // namespace yoke::suite::s3d

#pragma once

#include <optional>
#include <string_view>

namespace yoke::suite::s3d {

struct Dimension {
  int length = 0;
  int quantity = 0;
  int time = 0;
  int energy = 0;
  int temperature = 0;

  bool operator==(const Dimension&) const = default;
};

struct Unit {
  double size = 1;  ///< in cm, mol, s, erg and K
  Dimension dimension;
};

/// Reads a unit as Cantera writes it, such as "kcal/mol" or "cm^3/mol/s".
std::optional<Unit> parse_unit(std::string_view text);

/// E/R in kelvins for an activation energy of one such unit, if it is a unit for that.
std::optional<double> activation_kelvins(const Unit& unit);

}  // namespace yoke::suite::s3d

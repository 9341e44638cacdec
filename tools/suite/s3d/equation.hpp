#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "suite/s3d/mechanism.hpp"

namespace yoke::suite::s3d {

struct Equation {
  Kind kind = Kind::elementary;
  bool is_reversible = true;
  std::vector<std::string> reactants;  ///< a name for each molecule, without M
  std::vector<std::string> products;
  std::string third_body;  ///< M, a species, or nothing
};

/// Reads "2 O + M <=> O2 + M", "H + O2 (+AR) => HO2 (+AR)" and the like. Throws `InputError`.
Equation parse_equation(std::string_view text);

}  // namespace yoke::suite::s3d

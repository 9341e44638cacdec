#pragma once

#include <span>
#include <vector>

#include "suite/s3d/mechanism.hpp"

namespace yoke::suite::s3d {

struct State {
  double temperature = 0;
  double pressure = 0;
  std::vector<double> mass_fractions;
};

/// Of one species, in mol/(cm^3 s).
struct Production {
  double net = 0;
  /// Its creation plus its destruction, each reaction's weighted by the sizes of the terms in the
  /// logarithm of its rate. Rounding those terms moves `net` by at most about epsilon times this.
  double sensitivity = 0;
};

/// By the textbook's formulas, with no logarithms of rates and no tables in common with the
/// kernels.
std::vector<Production> reference_production(const Mechanism& mechanism, const State& state);

}  // namespace yoke::suite::s3d

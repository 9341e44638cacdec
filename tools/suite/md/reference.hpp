#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "suite/md/atoms.hpp"

namespace yoke::suite::md {

/// One component of the force on an atom.
struct Component {
  double value = 0;
  double magnitude = 0;  ///< the sum of its terms' sizes, to which rounding errors are proportional
};

struct Reference {
  std::vector<Component> forces;  ///< all the x, then the y, then the z
  Index pairs_inside = 0;         ///< of the cutoff
};

/// F_i = sum of d (1.5 / r^14 - 2 / r^8) over the listed j inside the cutoff, with d = x_i - x_j.
Reference reference_forces(const Atoms& atoms, std::span<const std::int32_t> lists, int threads);

}  // namespace yoke::suite::md

#pragma once

#include "pricing/implicit/event.hpp"

namespace yoke::pricing::implicit {

/// Today's figures on one mesh. They are NaN if a step's iteration did not converge.
struct MeshResult {
  Jet jet;
  Sensitivities sensitivities;
  bool is_exercised = false;
  /// The distance in log price over which the nodes have the same exercise decision as the spot.
  double clearance = 0;
};

/// Steps from maturity to today. Vega and rho are found only `with_sensitivities`.
MeshResult solve_on(const Mesh& mesh, const Terms& terms, bool with_sensitivities);

}  // namespace yoke::pricing::implicit

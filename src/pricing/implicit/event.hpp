#pragma once

// Takes the values on a mesh from just after an event to just before it.

#include <array>
#include <span>

#include "pricing/implicit/mesh.hpp"

namespace yoke::pricing::implicit {

/// What turns a node's price today into its price at some time, and a payment then into the
/// unknown.
struct Frame {
  double growth = 1;
  double discount = 1;
};

struct Sensitivities {
  double vega = 0;
  double rho = 0;

  Sensitivities operator+(Sensitivities other) const {
    return {vega + other.vega, rho + other.rho};
  }
  Sensitivities operator+(double term) const { return {vega + term, rho + term}; }
  Sensitivities operator*(double factor) const { return {vega * factor, rho * factor}; }
};

/// A scheme's values just after an event.
struct LaterValues {
  const Terms& terms;
  std::span<const Node> nodes;
  const double* values;  ///< null at maturity
  const Sensitivities* sensitivities;
  std::array<int, 2> kinks;  ///< nodes, or -1
  bool is_pending;           ///< whether they are a knock-in's before it touches the barrier
};

/// `knocked_in` is given beside values that are pending. A payoff's sensitivities are zero.
void cross(const Event& event, const Frame& frame, const LaterValues& later,
           const LaterValues* knocked_in, double* values, Sensitivities* sensitivities);

}  // namespace yoke::pricing::implicit

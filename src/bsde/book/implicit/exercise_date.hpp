#pragma once

#include <span>

#include "bsde/book/implicit/mesh.hpp"

namespace yoke::bsde::implicit {

/// What exercise at some time is worth today.
struct DiscountedPayoff {
  Claim claim;
  double growth = 1;  ///< of the nodes' prices until then
  double discount = 1;

  [[nodiscard]] double at(double price_today) const {
    return discount * claim.at(price_today * growth).value;
  }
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

/// Takes the greater of the value and the payoff, whose sensitivities are zero.
///
/// Sampling the result at the nodes would give an error that depends on where its kinks and jumps
/// lie in their cells, which no extrapolation removes. So the nodes of such a cell also get the
/// integral of what linear interpolation misses, weighted by their hat functions.
void exercise(const DiscountedPayoff& payoff, std::span<const Node> nodes, double* values,
              Sensitivities* sensitivities);

}  // namespace yoke::bsde::implicit

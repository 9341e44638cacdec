#pragma once

// The regression's functions: a linear term in a few features of x, plus one hidden layer. Its
// activation sqrt(1 + u^2) is a rounded kink, so a fit has the shape of an option's value, and is
// linear far from the paths that it was fitted to.

#include "bsde/formula/operations.hpp"

namespace yoke::bsde {

inline constexpr int max_features = 16;
inline constexpr int max_units = 32;

/// constant + dot(slopes, features)
struct Affine {
  double constant = 0;
  double slopes[max_features] = {};
};

struct Network {
  Affine linear;
  int units = 0;
  Affine inputs[max_units];
  double weights[max_units] = {};
  /// The value is clamped to these, so that it keeps the sign of what was fitted.
  double low = -largest_real;
  double high = largest_real;
};

/// Returns the value before it is clamped, and sets its slope in each feature.
YOKE_HOST_DEVICE double evaluate_network(const Network& network, int count, const double* features,
                                         double* slopes) {
  const auto at_features = [&](const Affine& affine) {
    double sum = affine.constant;
    for (int k = 0; k < count; ++k) sum += affine.slopes[k] * features[k];
    return sum;
  };
  double value = at_features(network.linear);
  for (int k = 0; k < count; ++k) slopes[k] = network.linear.slopes[k];
  for (int j = 0; j < network.units; ++j) {
    const double u = at_features(network.inputs[j]);
    const double share = network.weights[j] / std::sqrt(1 + u * u);
    value += share * (1 + u * u);
    for (int k = 0; k < count; ++k) slopes[k] += share * u * network.inputs[j].slopes[k];
  }
  return value;
}

}  // namespace yoke::bsde

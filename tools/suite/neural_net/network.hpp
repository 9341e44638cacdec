#pragma once

// A 784-30-10 network of sigmoids, trained on the squared error by plain gradient descent.

#include <vector>

#include "core/arithmetic.hpp"

namespace yoke::suite::neural_net {

inline constexpr int side = 28;
inline constexpr int pixels = side * side;
inline constexpr int hidden = 30;
inline constexpr int classes = 10;
inline constexpr int batch = 10;
inline constexpr int learning_rate = 3;  ///< on a batch's mean gradient

/// Where each kind of parameter starts in their array. A neuron's weights are together.
inline constexpr int hidden_weights = 0;
inline constexpr int hidden_biases = hidden_weights + hidden * pixels;
inline constexpr int output_weights = hidden_biases + hidden;
inline constexpr int output_biases = output_weights + classes * hidden;
inline constexpr int parameters = output_biases + classes;

struct Digits {
  std::vector<float> images;  ///< their pixels, from 0 to 1
  std::vector<int> labels;

  [[nodiscard]] Index size() const { return std::ssize(labels); }
  [[nodiscard]] const float* image(Index k) const { return &images[k * pixels]; }

  /// The first image of a step's batch. Epochs follow each other without shuffling.
  [[nodiscard]] Index batch_of(Index step) const { return step * batch % size(); }
};

/// Training keeps the parameters after each stretch of steps.
struct Schedule {
  int stretches;
  int steps_per_stretch;

  [[nodiscard]] Range steps_of(Index stretch) const {
    return {stretch * steps_per_stretch, (stretch + 1) * steps_per_stretch};
  }
};

/// Strokes as on a seven-segment display, each digit shifted, scaled, slanted and bent at random.
Digits generate_digits(Index count, int stream, int threads);

}  // namespace yoke::suite::neural_net

#include "suite/neural_net/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace yoke::suite::neural_net {
namespace {

double sigmoid(double sum) {
  return 1 / (1 + std::exp(-sum));
}

}  // namespace

/// Of one image. A neuron's error is the derivative of the loss with respect to its weighted sum.
struct Reference::Pass {
  const float* image;
  std::vector<int> inked;  ///< the pixels that are not 0
  std::array<double, hidden> activations, hidden_errors;
  std::array<double, classes> outputs, output_errors;
};

Reference::Pass Reference::forward(const float* image) const {
  Pass pass{image};
  for (int i = 0; i < pixels; ++i) {
    if (image[i] != 0) pass.inked.push_back(i);
  }
  for (int j = 0; j < hidden; ++j) {
    double sum = values_[hidden_biases + j];
    for (const int i : pass.inked) sum += values_[hidden_weights + j * pixels + i] * image[i];
    pass.activations[j] = sigmoid(sum);
  }
  for (int k = 0; k < classes; ++k) {
    double sum = values_[output_biases + k];
    for (int j = 0; j < hidden; ++j) {
      sum += values_[output_weights + k * hidden + j] * pass.activations[j];
    }
    pass.outputs[k] = sigmoid(sum);
  }
  return pass;
}

void Reference::backward(Pass& pass, int label) const {
  for (int k = 0; k < classes; ++k) {
    const double output = pass.outputs[k];
    pass.output_errors[k] = (output - (k == label ? 1 : 0)) * output * (1 - output);
  }
  for (int j = 0; j < hidden; ++j) {
    double sum = 0;
    for (int k = 0; k < classes; ++k) {
      sum += values_[output_weights + k * hidden + j] * pass.output_errors[k];
    }
    pass.hidden_errors[j] = sum * pass.activations[j] * (1 - pass.activations[j]);
  }
}

void Reference::descend(const Pass& pass) {
  constexpr double rate = double{learning_rate} / batch;
  for (int j = 0; j < hidden; ++j) {
    const double change = rate * pass.hidden_errors[j];
    values_[hidden_biases + j] -= change;
    for (const int i : pass.inked)
      values_[hidden_weights + j * pixels + i] -= change * pass.image[i];
  }
  for (int k = 0; k < classes; ++k) {
    const double change = rate * pass.output_errors[k];
    values_[output_biases + k] -= change;
    for (int j = 0; j < hidden; ++j) {
      values_[output_weights + k * hidden + j] -= change * pass.activations[j];
    }
  }
}

void Reference::train(const Digits& digits, Range steps) {
  for (Index step = steps.begin; step < steps.end; ++step) {
    std::vector<Pass> passes;
    for (Index k = digits.batch_of(step); std::ssize(passes) < batch; ++k) {
      backward(passes.emplace_back(forward(digits.image(k))), digits.labels[k]);
    }
    for (const Pass& pass : passes) descend(pass);
  }
}

double Reference::accuracy(const Digits& digits) const {
  double right = 0;
  for (Index k = 0; k < digits.size(); ++k) {
    const std::array outputs = forward(digits.image(k)).outputs;
    if (std::ranges::max_element(outputs) - outputs.begin() == digits.labels[k]) ++right;
  }
  return right / static_cast<double>(digits.size());
}

}  // namespace yoke::suite::neural_net

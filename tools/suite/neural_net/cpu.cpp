#include "suite/neural_net/cpu.hpp"

#include <cmath>
#include <numeric>

#include "core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/neural_net/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::neural_net::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> reals;
constexpr Index lanes = hn::MaxLanes(reals);
static_assert(pixels % lanes == 0);

/// A number for each image of a batch.
using Row = float[batch];

float sigmoid(float sum) {
  return 1 / (1 + std::exp(-sum));
}

/// Of one hidden neuron.
void activate(const float* weights, float bias, const float* images, Row& activations) {
  hn::Vec<decltype(reals)> sums[batch];
  for (auto& sum : sums) sum = hn::Zero(reals);
  for (Index i = 0; i < pixels; i += lanes) {
    const auto weight = hn::LoadU(reals, weights + i);
    for (Index n = 0; n < batch; ++n) {
      sums[n] = hn::MulAdd(weight, hn::LoadU(reals, images + n * pixels + i), sums[n]);
    }
  }
  for (int n = 0; n < batch; ++n) {
    activations[n] = sigmoid(bias + hn::GetLane(hn::SumOfLanes(reals, sums[n])));
  }
}

/// Takes the step for one output neuron, and adds its part to the hidden neurons' `changes`.
void train_output(int k, const int* labels, const Row (&activations)[hidden], float* values,
                  Row (&changes)[hidden]) {
  float* const weights = values + output_weights + Index{k} * hidden;
  Row own_changes = {};
  for (int j = 0; j < hidden; ++j) {
    for (int n = 0; n < batch; ++n) own_changes[n] += weights[j] * activations[j][n];
  }
  for (int n = 0; n < batch; ++n) {
    const float output = sigmoid(own_changes[n] + values[output_biases + k]);
    const float miss = (labels[n] == k ? 1.0F : 0.0F) - output;
    own_changes[n] = float{learning_rate} / batch * miss * output * (1 - output);
  }
  values[output_biases + k] += std::accumulate(own_changes, own_changes + batch, 0.0F);
  for (int j = 0; j < hidden; ++j) {
    for (int n = 0; n < batch; ++n) changes[j][n] += weights[j] * own_changes[n];
    weights[j] += std::inner_product(own_changes, own_changes + batch, activations[j], 0.0F);
  }
}

void add_images(float* weights, const float* images, const Row& changes) {
  hn::Vec<decltype(reals)> factors[batch];
  for (int n = 0; n < batch; ++n) factors[n] = hn::Set(reals, changes[n]);
  for (Index i = 0; i < pixels; i += lanes) {
    auto weight = hn::LoadU(reals, weights + i);
    for (Index n = 0; n < batch; ++n) {
      weight = hn::MulAdd(factors[n], hn::LoadU(reals, images + n * pixels + i), weight);
    }
    hn::StoreU(weight, reals, weights + i);
  }
}

void take_step(const float* images, const int* labels, float* values) {
  Row activations[hidden];
  Row changes[hidden] = {};
  for (Index j = 0; j < hidden; ++j) {
    activate(values + hidden_weights + j * pixels, values[hidden_biases + j], images,
             activations[j]);
  }
  for (int k = 0; k < classes; ++k) train_output(k, labels, activations, values, changes);
  for (Index j = 0; j < hidden; ++j) {
    for (int n = 0; n < batch; ++n) changes[j][n] *= activations[j][n] * (1 - activations[j][n]);
    values[hidden_biases + j] += std::accumulate(changes[j], changes[j] + batch, 0.0F);
    add_images(values + hidden_weights + j * pixels, images, changes[j]);
  }
}

}  // namespace
}  // namespace yoke::suite::neural_net::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::neural_net {

void train(const Digits& digits, Range steps, float* values) {
  for (Index step = steps.begin; step < steps.end; ++step) {
    const Index first = digits.batch_of(step);
    YOKE_BEST_VERSION(take_step)(digits.image(first), &digits.labels[first], values);
  }
}

}  // namespace yoke::suite::neural_net
#endif

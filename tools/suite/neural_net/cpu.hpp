#pragma once

#include "suite/neural_net/network.hpp"

namespace yoke::suite::neural_net {

/// Updates the parameters in `values`, on the calling thread: a step is too short to parallelize.
void train(const Digits& digits, Range steps, float* values);

}  // namespace yoke::suite::neural_net

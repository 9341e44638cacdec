#pragma once

#include <span>

#include "suite/neural_net/network.hpp"

namespace yoke::suite::neural_net {

/// The network in double precision and plain loops.
class Reference {
 public:
  explicit Reference(std::span<const float> start) : values_(start.begin(), start.end()) {}

  [[nodiscard]] const std::vector<double>& values() const { return values_; }

  void train(const Digits& digits, Range steps);

  /// The share of the digits for which the right output is the strongest.
  [[nodiscard]] double accuracy(const Digits& digits) const;

 private:
  struct Pass;

  [[nodiscard]] Pass forward(const float* image) const;
  void backward(Pass& pass, int label) const;
  void descend(const Pass& pass);

  std::vector<double> values_;
};

}  // namespace yoke::suite::neural_net

#pragma once

#include <vector>

#include "bsde/cpu/row.hpp"
#include "bsde/sampling/network.hpp"

namespace yoke::bsde {

/// One step of each path. A network u is fitted so that u(features) + u'(features) changes is near
/// the target. The second term has a mean of 0. It takes most of the noise out of the fit, and
/// makes the gradient right as well as the value.
struct Samples {
  Samples(int features, int batch_count)
      : feature_count(features), batches(batch_count), rows(std::size_t{1} * batches * stride()) {}

  [[nodiscard]] int stride() const { return 2 * feature_count + 1; }
  cpu::Row* features(int batch) { return &rows[std::size_t{1} * batch * stride()]; }
  cpu::Row* changes(int batch) { return features(batch) + feature_count; }
  cpu::Row& targets(int batch) { return changes(batch)[feature_count]; }

  int feature_count;
  int batches;
  std::vector<cpu::Row> rows;
};

/// Improves `network`, and gives it that many units, by at most that many iterations of Levenberg
/// and Marquardt. `samples` are overwritten. The result does not depend on the number of threads.
/// Returns the flops that it took.
double train(Network& network, int units, Samples& samples, int iterations, int threads);

}  // namespace yoke::bsde

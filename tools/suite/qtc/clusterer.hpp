#pragma once

#include <functional>

#include "suite/harness.hpp"
#include "suite/qtc/problem.hpp"

namespace yoke::suite::qtc {

struct Seconds {
  double growing = 0;     ///< the candidates
  double clustering = 0;  ///< all the rounds, without the copies to and from the device
};

/// Clusters the points, and has the labels on the host when it returns.
using Clusterer = std::function<Seconds()>;

// The harness and the problem must outlive these.
Clusterer on_cpu(Harness& harness, const Problem& problem, const Data<std::int32_t>& labels);
Clusterer by_shared_kernel(Harness& harness, const Problem& problem,
                           const Data<std::int32_t>& labels);

}  // namespace yoke::suite::qtc

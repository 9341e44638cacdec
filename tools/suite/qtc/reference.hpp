#pragma once

#include <functional>

#include "suite/qtc/problem.hpp"

namespace yoke::suite::qtc {

struct Reference {
  Labels labels;
  Index distances = 0;  ///< how many it had to compute
};

/// In plain loops. Each thread calls `poll` now and then, with its number.
Reference reference_clusters(const Problem& problem, int threads,
                             const std::function<void(int)>& poll);

}  // namespace yoke::suite::qtc

#pragma once

#include "bsde/sampling/paths.hpp"

namespace yoke::bsde {

/// A formula of one dimension, at point k of a job.
template <class Worker>
YOKE_HOST_DEVICE void evaluate_point(Worker& worker, const Job& job, int k) {
  const VectorOf<Worker> x = {{job.points[k]}};
  if (job.function == Function::driver) {
    const VectorOf<Worker> z = {{job.points[2 * job.count + k]}};
    job.sums[k] = worker.driver(job.time, x, job.points[job.count + k], z);
  } else {
    job.sums[k] =
        job.function == Function::terminal ? worker.terminal(x) : worker.obstacle(job.time, x);
  }
}

}  // namespace yoke::bsde

#pragma once

// An equation as CUDA C++. It is written from the parsed trees, so none of a user's text is in it.

#include <string>

#include "bsde/equation/equation.hpp"
#include "bsde/sampling/job.hpp"

namespace yoke::bsde {

/// The threads of a GPU that work on one chunk of a job.
int threads_per_chunk(int dimension, Job::Kind kind);

/// The whole source of the kernel `run` for jobs of that kind.
std::string kernel_source(const Equation& equation, Job::Kind kind);

}  // namespace yoke::bsde

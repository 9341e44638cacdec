#pragma once

#include <memory>

#include "dense/kernels.hpp"

namespace yoke::lu {

/// Host kernels for a `TaskDevice`: tiles of single-threaded BLAS, cut to occupy `threads`.
std::unique_ptr<Kernels> make_cpu_kernels(int threads);

}  // namespace yoke::lu

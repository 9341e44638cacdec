#pragma once

#include <memory>

#include "dense/kernels.hpp"

namespace yoke::lu {

/// Host kernels for a `TaskDevice`: tiles of the single-threaded kernels, cut to occupy `threads`.
template <class T = double>
std::unique_ptr<BasicKernels<T>> make_cpu_kernels(int threads);

}  // namespace yoke::lu

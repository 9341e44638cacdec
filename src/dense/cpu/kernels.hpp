#pragma once

#include <memory>

#include "dense/emulation/kernels.hpp"
#include "dense/kernels.hpp"
#include "dense/shared_strips.hpp"

namespace yoke::lu {

/// Host kernels for a `TaskDevice`: tiles of the single-threaded kernels, cut to occupy `threads`.
template <class T = double>
std::unique_ptr<BasicKernels<T>> make_cpu_kernels(int threads);

std::unique_ptr<SharedStripKernels> make_cpu_shared_strip_kernels();
std::unique_ptr<EmulationKernels> make_cpu_emulation_kernels();

}  // namespace yoke::lu

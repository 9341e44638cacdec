#pragma once

#include <string>

#include "fft/gpu/launch.hpp"

namespace yoke::fft::cuda {

/// The source of a kernel `run`, which takes the `PassData` of this one form.
std::string source_of(const gpu::Pass& pass);

/// Its code for an architecture such as "sm_90".
std::string compile(const std::string& source, const std::string& architecture);

}  // namespace yoke::fft::cuda

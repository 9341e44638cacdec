#pragma once

// A report as bytes, for another rank of the same program.

#include <string>
#include <string_view>

#include "suite/runner.hpp"

namespace yoke::suite {

std::string pack(const Report& report);

/// An error comes back as an `InputError`, a `NumericalError` or else a `ResourceError`.
Report unpack(std::string_view bytes);

}  // namespace yoke::suite

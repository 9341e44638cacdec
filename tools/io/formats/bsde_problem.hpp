#pragma once

#include <string_view>

#include "yoke/bsde.hpp"

namespace yoke::cli {

/// The equation that a JSON text describes; the library checks its values. Throws `InputError`.
Bsde parse_problem(std::string_view contents);

}  // namespace yoke::cli

#pragma once

#include <nlohmann/json_fwd.hpp>

#include "yoke/bsde.hpp"

namespace yoke::io {

/// The equation that the members of a problem describe; the library checks its values.
/// Throws `InputError`.
Bsde problem_of(const nlohmann::json& problem);

}  // namespace yoke::io

#pragma once

#include <string_view>

#include "yoke/bsde.hpp"

namespace yoke::io {

/// The equation that a text describes; the library checks its values. The text is JSON if it starts
/// as JSON does, unless its file is named as YAML. Throws `InputError`.
Bsde parse_problem(std::string_view contents, bool is_named_yaml = false);

}  // namespace yoke::io

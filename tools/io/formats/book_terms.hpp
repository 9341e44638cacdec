#pragma once

#include <functional>
#include <string_view>

namespace yoke::pricing {

/// Whether a column of this name probably affects the price, and so must not be ignored unless the
/// user says so. `has_column` tells which known columns the book has.
bool suggests_a_term(std::string_view name,
                     const std::function<bool(std::string_view)>& has_column);

/// The same for the sign or the size of a position.
bool suggests_a_position(std::string_view name);

}  // namespace yoke::pricing

#pragma once

#include <optional>

#include "pricing/estimate.hpp"

namespace yoke::pricing {

/// The price and Greeks of a contract that has a closed form: one that expires now or is knocked
/// out, and under one rate a European option with no barrier or cash dividend, or a plain American
/// digital. Their errors are those of rounding.
std::optional<Estimate> closed_form(const Terms& terms);

}  // namespace yoke::pricing

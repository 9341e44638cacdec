#pragma once

#include <optional>

#include "bsde/book/estimate.hpp"

namespace yoke::bsde {

/// All the figures of a contract that has a formula: one that is due now, and under one rate a
/// European option or an American digital. Their errors are those of rounding.
std::optional<Estimate> closed_form(const Terms& terms);

}  // namespace yoke::bsde

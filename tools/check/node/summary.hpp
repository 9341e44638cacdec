#pragma once

// Reduces the tests of all nodes to one verdict and a one-screen summary.

#include "check/node/messages.hpp"

namespace yoke::node_check {

/// Fills in the verdict of each device, and the result's own with its headline. Returns how the
/// command should end.
cli::Outcome conclude(Json& result);

/// What follows the headline: one device's tests, or a row for each of several, and then what did
/// not pass and why. It has at most 22 lines.
std::string format_summary(const Json& result);

}  // namespace yoke::node_check

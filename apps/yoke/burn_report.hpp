#pragma once

#include <string>

#include "burn/findings.hpp"
#include "cli/invocation.hpp"

namespace yoke::cli {

/// A device's entry in the result, without its host and its software.
Json to_json(const burn::History& history, const burn::Findings& findings);

/// A table of its loads, and a line for each finding.
std::string format_burn(const burn::History& history, const burn::Findings& findings);

}  // namespace yoke::cli

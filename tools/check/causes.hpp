#pragma once

#include <string_view>

#include "check/hardware.hpp"

namespace yoke::check {

/// What most likely made this test slow; empty if the evidence shows nothing.
std::string likely_cause(std::string_view test, const Hardware& hardware,
                         const Conditions& conditions);

/// Remarks on the hardware that are worth reporting whatever its rates.
std::vector<std::string> notes_on(const Hardware& hardware);

}  // namespace yoke::check

#pragma once

#include <string_view>

#include "check/hardware.hpp"

namespace yoke::check {

/// What most likely made this test slow; empty if the evidence shows nothing.
std::string likely_cause(std::string_view test, const Hardware& hardware,
                         const Conditions& conditions);

/// What an owner should know of the hardware, whatever its rates.
std::vector<std::string> notes_on(const Hardware& hardware);

}  // namespace yoke::check

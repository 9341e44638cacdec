#pragma once

#include <span>
#include <string>

#include "yoke/pricing.hpp"

namespace yoke::plot {

/// An SVG picture of the profit against the spot shock, with a line for each volatility shock. It
/// has a panel for each underlying, or for the twelve that gain or lose the most.
std::string ladder_svg(std::span<const Scenario> scenarios);

}  // namespace yoke::plot

#pragma once

#include <span>
#include <string>

#include "yoke/bsde.hpp"

namespace yoke::plot {

/// An SVG picture of the value and of its exposure z against x, side by side.
std::string profile_svg(std::span<const BsdeSolution::Point> profile);

}  // namespace yoke::plot

#pragma once

// The page's pictures. Each is empty if the results hold nothing for it.

#include <span>

#include "plot/html.hpp"
#include "report/run.hpp"

namespace yoke::report {

using plot::Html;

/// The roofline plot of the workloads, from the device's measured peak rates.
Html roofline(const Device& device);

Html bandwidth_against_size(const Device& device);

/// One bar, cut into its steps' shares of their sum.
Html time_bar(const std::string& job, std::span<const Step> steps);

/// A burn's rates, power, temperature, clock, throttling and faults, over one axis of time.
Html timelines(const Device& device);

}  // namespace yoke::report

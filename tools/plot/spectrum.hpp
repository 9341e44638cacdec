#pragma once

#include <string>

#include "io/formats/signal.hpp"

namespace yoke::plot {

/// An SVG picture of the magnitudes along `axis`, in decibels below the greatest, against cycles
/// per sample, or Hz if there is a `sample_rate`. Where many bins or lines share a pixel it shows
/// the greatest, so no peak is lost. `length` is the signal's: if `bins` has fewer, they are a real
/// transform's.
std::string spectrum_svg(const io::Signal& bins, int axis, Index length,
                         std::optional<double> sample_rate);

}  // namespace yoke::plot

#pragma once

#include <string>

#include "io/signal.hpp"

namespace yoke::io {

/// An SVG picture of the magnitudes along `axis`, in decibels below the greatest, against cycles
/// per sample. Where many bins or lines share a pixel it shows the greatest, so no peak is lost.
/// `length` is the signal's: if `bins` has fewer, they are a real transform's.
std::string spectrum_svg(const Signal& bins, int axis, Index length);

}  // namespace yoke::io

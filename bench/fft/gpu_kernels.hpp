#pragma once

#include "core/arithmetic.hpp"

namespace yoke::bench {

/// Uniform in [-1/2, 1/2).
template <class Real>
void fill_at_random(Real* numbers, Index count, unsigned seed);

/// Multiplies complex spectra of `bins` each, and in all `count`, by that of a filter, and scales
/// them.
template <class Real>
void multiply_spectra(Real* spectra, const Real* filter, int bins, Index count, Real scale);

/// |scale a - b| / |b|.
template <class Real>
double relative_distance(const Real* a, const Real* b, double scale, Index count);

}  // namespace yoke::bench

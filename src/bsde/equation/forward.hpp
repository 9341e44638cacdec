#pragma once

// The forward process of an equation, in the form that the samplers take.

#include <vector>

#include "bsde/equation/equation.hpp"

namespace yoke::bsde {

/// x0, the drift, the volatility and, for a whole correlation matrix, its two factors.
/// Throws `InputError` if that matrix is not a correlation.
std::vector<double> parameters_of(const Equation& equation);

/// `parameters` is a copy of those, on the host or on a device. Throws `InputError` if a
/// correlation for all pairs is out of range.
Forward forward_of(const Equation& equation, const double* parameters);

}  // namespace yoke::bsde

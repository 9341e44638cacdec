#pragma once

#include "bsde/equation/equation.hpp"

namespace yoke::bsde {

/// Where the diffusion grows faster than linearly, X is a strict local martingale: a part of its
/// mean is lost at infinity. The equation then has several solutions if its formulas grow as x
/// does, and a mesh or Euler's steps find one that keeps that part.
///
/// The same holds if X is positively correlated with a component that its volatility grows with
/// (Sin, 1998).
///
/// Estimates from above how much of y0 that is. Each component, and each such pair, is followed
/// with the others at x0.
double martingale_defect(const Equation& equation);

}  // namespace yoke::bsde

#pragma once

#include "bsde/formula/builder.hpp"

namespace yoke::bsde {

/// The derivative of the scalar `node` in a variable, by reverse accumulation. In x or z it is the
/// gradient, which is a scalar node if all its components are the same. At a kink it is one of the
/// slopes between those of the two sides, and a jump is ignored.
int derivative(Builder& builder, int node, Formula::Kind variable);

}  // namespace yoke::bsde

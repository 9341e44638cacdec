#pragma once

// The solver speaks of patterns and permutations in the orderings' terms.

#include "ordering/pattern.hpp"

namespace yoke::cholesky {

using ordering::check_shape;
using ordering::checked_pattern;
using ordering::checked_permutation;
using ordering::has_pattern;
using ordering::Pattern;
using ordering::PatternView;
using ordering::Permutation;
using ordering::Vertex;
using ordering::with_indices;

}  // namespace yoke::cholesky

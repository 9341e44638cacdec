#pragma once

#include <span>

#include "sparse/transpose/arrays.hpp"

namespace yoke::transpose {

/// The most that `permute_modes` allocates.
constexpr double bytes_to_permute_modes(Index entries) {
  return real_product(entries, 32);
}

/// What `transpose_tensor` does, except that it checks nothing and does not conjugate.
void permute_modes(const CoordinatePattern& pattern, std::span<const int> modes,
                   std::span<const IndexOutput> output, const MovedValues& values, int threads,
                   const Poll& poll);

}  // namespace yoke::transpose

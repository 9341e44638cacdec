#pragma once

// How lengths are factored. It is arithmetic alone: nothing is timed, so a plan is made at once,
// and is the same every time.

#include <vector>

#include "core/arithmetic.hpp"

namespace yoke::fft::cpu {

/// In rising order, each as often as it divides n.
std::vector<Index> prime_factors(Index n);

/// Whether n has no prime factor above `limit`.
bool is_smooth(Index n, Index limit);

/// The radices of the passes for a length that is smooth to `largest_prime_radix`. At least one.
std::vector<int> radices_of(Index n, Index width);

/// The radix with which a contiguous line is best split into the lanes of vectors that hold `width`
/// numbers, or 0 if none can do it. Unless it `may_pad` them, it must fill the vectors.
int split_radix(Index n, Index width, bool may_pad);

/// The factor of n that is nearest below its root, preferring multiples of `width`.
Index balanced_factor(Index n, Index width);

/// A generator of the multiplicative group modulo an odd prime below 2^31.
Index primitive_root(Index prime);

}  // namespace yoke::fft::cpu

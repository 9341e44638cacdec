#pragma once

// How lengths are factored. It is arithmetic alone: nothing is timed, so a plan is made at once,
// and is the same every time.

#include <map>
#include <vector>

#include "fft/cpu/kernels.hpp"
#include "fft/layout.hpp"

namespace yoke::fft::cpu {

/// In rising order, each as often as it divides n.
std::vector<Index> prime_factors(Index n);

/// Whether Rader's method is better than Bluestein's.
bool suits_rader(Index n);

/// For a column of n rows that are `bytes` apart. If the legs of a butterfly are a multiple of 2
/// KiB apart, they share two sets of the first-level cache, which do not hold more than 16.
inline Index largest_radix_for(Index n, Index bytes) {
  return bytes % 2048 == 0 || n * bytes % (32 << 11) == 0 ? 16 : largest_unrolled_radix;
}

/// Counts the vector instructions that a method takes for one line. Its lengths must be smooth to
/// `largest_prime_radix`.
class CostModel {
 public:
  struct Split {
    Index n1 = 0;  ///< 0 if the length has no two factors that suit the vectors
    double cost = 0;
    std::vector<int> radices = {};  ///< of the second half, from `in_output`
  };

  /// Passes over blocks have no unrolled radix above `largest`.
  explicit CostModel(Simd simd, Index largest = largest_unrolled_radix)
      : simd_(simd), largest_(largest) {}

  /// Of the cheapest passes over a block, in rising order.
  std::vector<int> radices(Index n);

  /// With that many `lines` in the places of the vectors, which they must be copied to.
  double side_by_side(Index n, Index lines);

  /// The best split of n into n1 rows of n2. A long line has no fused first pass.
  Split four_step(Index n, bool is_long);

  /// The same if the second half works in the output, on numbers of that many `bytes`. Then n1 and
  /// the last radix are multiples of the width.
  Split in_output(Index n, Index bytes);

  /// As a convolution, for any n.
  double rough(Index n);

  /// The length from `least` on at which a cyclic convolution is cheapest.
  Index padded_length(Index least);

 private:
  struct Factoring {
    double cost = 0;  ///< for each row
    std::vector<int> radices;
  };

  [[nodiscard]] double twiddled_butterfly(Index radix) const;
  [[nodiscard]] double transposition(Index n) const;
  const Factoring& factoring(Index n);
  double block(Index n);
  double line(Index n);
  double convolution(Index n);

  Simd simd_;
  Index largest_;
  std::map<Index, Factoring> known_;
};

/// A generator of the multiplicative group modulo an odd prime below 2^31.
Index primitive_root(Index prime);

}  // namespace yoke::fft::cpu

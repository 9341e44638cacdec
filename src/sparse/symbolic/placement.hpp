#pragma once

#include "core/arithmetic.hpp"

namespace yoke::sparse {

/// Where one of the caller's entries goes, within its column of L. It fits one word, since a column
/// of 2^24 rows would make a factor of 2^47 entries.
class Placement {
 public:
  Placement() = default;
  constexpr Placement(Index source, Index drop) : word_(source * (Index{1} << drop_bits) + drop) {}

  /// Its index among the caller's values, or ~index if it is mirrored from above the diagonal.
  [[nodiscard]] constexpr Index source() const { return word_ >> drop_bits; }

  /// Its distance below the diagonal, in rows of the supernode's panel.
  [[nodiscard]] constexpr Index drop() const { return word_ & ((Index{1} << drop_bits) - 1); }

 private:
  static constexpr int drop_bits = 24;

  Index word_;
};

}  // namespace yoke::sparse

#pragma once

#include <algorithm>
#include <vector>

#include "core/random.hpp"
#include "sparse/transpose/parts.hpp"

namespace yoke::transpose {

/// Entries in the result's order, at which it can be cut. A part that has s of them differs from
/// its expected size by about 1 / sqrt(s).
class Sample {
 public:
  static constexpr Index size_per_part = 2048;

  /// One from each of equal strata of the input.
  static std::vector<Index> draw(Index entries, Index wanted) {
    std::vector<Index> drawn(std::min(entries, wanted));
    SplitMix random(1);
    for (Index k = 0; k < std::ssize(drawn); ++k) {
      const Range stratum = even_part(entries, std::ssize(drawn), k);
      drawn[k] = stratum.begin + static_cast<Index>(random.below(stratum.size()));
    }
    return drawn;
  }

  Sample(const Parts& parts, Index wanted) : entries_(draw(parts.entries(), wanted)) {
    std::ranges::sort(entries_, [&](Index a, Index b) { return parts.precedes(a, b); });
  }

  [[nodiscard]] Index size() const { return std::ssize(entries_); }

  [[nodiscard]] Part part(Range ranks) const {
    const auto cut = [&](Index rank, Index end) {
      return rank == end ? std::nullopt : std::optional(entries_[rank]);
    };
    return {cut(ranks.begin, 0), cut(ranks.end, size())};
  }

 private:
  std::vector<Index> entries_;
};

}  // namespace yoke::transpose

#pragma once

#include "sparse/matrix/pattern.hpp"

namespace yoke::sparse {

/// A supernode's columns in strips. Pivots are chosen within a strip's diagonal block.
class Strips {
 public:
  static constexpr Vertex max_width = 32;

  /// All but the last are full.
  explicit Strips(Vertex width) : count_(ceil_div(width, max_width)), width_(width) {}

  Strips(Vertex width, std::span<const Vertex> starts)
      : starts_(starts.data()), count_(std::ssize(starts)), width_(width) {}

  [[nodiscard]] Range all() const { return {0, count_}; }

  /// The first column of strip k, or the width if there is no such strip.
  [[nodiscard]] Vertex start(Index k) const {
    if (k >= count_) return width_;
    return starts_ != nullptr ? starts_[k] : static_cast<Vertex>(k * max_width);
  }

  [[nodiscard]] Range columns(Range strips) const {
    return {start(strips.begin), start(strips.end)};
  }

  /// The inverse of `columns`.
  [[nodiscard]] Range covering(Range columns) const {
    const auto first_from = [&](Index column) {
      return first_not(count_, [&](Index k) { return start(k) < column; });
    };
    return {first_from(columns.begin), first_from(columns.end)};
  }

 private:
  const Vertex* starts_ = nullptr;
  Index count_;
  Vertex width_;
};

}  // namespace yoke::sparse

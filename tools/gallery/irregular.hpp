#pragma once

// The gallery's unstructured graphs. They are generated with integer arithmetic only, so they are
// identical on every platform.

#include <cstdint>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"

namespace yoke::io {

class Job;

struct Irregular {
  enum class Kind : std::uint8_t {
    /// Random points in a square or a cube, joined within a fixed distance. Along each axis their
    /// density falls to a third. `degree` is what a uniform density would give.
    cloud2,
    cloud3,
    /// Barabasi and Albert's preferential attachment: each node joins `degree` / 2 earlier ones.
    web,
    /// A band of `degree` / 2 on either side, and 8 rows that each hold a random half of the nodes.
    arrow,
  };

  Kind kind = Kind::cloud2;
  Index n = 1;
  Index degree = 2;

  /// Roughly, without making them.
  [[nodiscard]] double edge_count() const;

  bool operator==(const Irregular&) const = default;
};

/// Pairs of different nodes. A pair may come more than once.
using Edges = std::vector<std::pair<Index, Index>>;

Edges edges_of(const Irregular& graph, const Job& job);

}  // namespace yoke::io

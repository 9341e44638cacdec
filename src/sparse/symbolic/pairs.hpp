#pragma once

// The two columns of a 2 x 2 pivot must be factored together: in one group, one supernode and one
// strip.

#include <span>

#include "sparse/symbolic/symbolic.hpp"

namespace yoke::sparse {

/// Moves each column to just before its later partner, within their group, and marks that partner
/// in `is_second`. If `may_sort`, the pairs also go before the single columns, so that all strips
/// are full.
void join_pairs(Partition& partition, std::span<const Vertex> partners, bool may_sort, int threads);

/// Cuts the supernodes into strips, each as wide as it can be without parting a pair.
void cut_strips(Symbolic& plan, std::span<const std::uint8_t> is_second);

}  // namespace yoke::sparse

#pragma once

// Sparse data for the public transposition, and the plain stable sort that it must agree with.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "array_store.hpp"

namespace yoke::test {

inline constexpr std::int64_t trillion = 1'000'000'000'000;

struct Entries {
  Indices shape;
  std::vector<Indices> coordinates;  ///< for each mode
  std::size_t value_bytes = 0;
  std::vector<std::uint8_t> values;

  [[nodiscard]] std::int64_t count() const { return std::ssize(coordinates[0]); }
  bool operator==(const Entries&) const = default;
};

/// A coordinate is its mode's size times u^`skew`, with u uniform in [0, 1).
Entries random_entries(const Indices& shape, std::int64_t count, std::size_t value_bytes,
                       int skew = 1, unsigned seed = 1);

/// Sorts by these modes, which may be only some, and leaves the modes where they are.
Entries stably_sorted(const Entries& entries, const std::vector<int>& modes);

Entries expected_transpose(const Entries& entries, const std::vector<int>& modes);

/// A tensor in compressed sparse fibers.
struct Tree {
  Indices shape;
  std::vector<Indices> starts;   ///< for each level but the last
  std::vector<Indices> indices;  ///< for each level
  std::vector<std::uint8_t> values;

  bool operator==(const Tree&) const = default;
};

/// Neighbours share the nodes that they can, so unsorted entries give unsorted and equal siblings.
Tree tree_of(const Entries& entries);

Entries by_transpose_tensor(const Entries& entries, const std::vector<int>& modes, Route route);

/// Transposes `tree_of(entries)`.
Tree by_transpose_fibers(const Entries& entries, const std::vector<int>& modes, Route route);

/// The entries must be in the order of their first mode.
Entries by_transpose_matrix(const Entries& entries, Route route);

}  // namespace yoke::test

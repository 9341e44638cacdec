#pragma once

// The arguments of each kind of transposition. `bytes` is what must be read and written once,
// however many passes that takes: the ledger counts it, and it is what crosses the bus to a GPU and
// back.

#include <span>

#include "sparse/transpose/arrays.hpp"

namespace yoke::transpose {

struct MatrixJob {
  CompressedPattern pattern;
  CompressedOutput output;
  Index entries = 0;
  MovedValues values;

  [[nodiscard]] double bytes() const {
    return real_product(entries, index_bytes(pattern.indices) + index_bytes(output.indices) +
                                     2 * values.bytes) +
           real_product(pattern.lines + 1, index_bytes(pattern.starts)) +
           real_product(pattern.length + 1, index_bytes(output.starts));
  }
};

struct TensorJob {
  CoordinatePattern pattern;
  std::span<const int> modes;
  std::span<const IndexOutput> output;
  MovedValues values;

  [[nodiscard]] double bytes() const {
    auto entry_bytes = static_cast<Index>(2 * values.bytes);
    for (const IndexArray mode : pattern.coordinates) entry_bytes += index_bytes(mode);
    for (const IndexOutput mode : output) entry_bytes += index_bytes(mode);
    return real_product(pattern.entries, entry_bytes);
  }
};

struct FiberJob {
  FiberPattern pattern;
  std::span<const int> modes;
  FiberOutput output;
  MovedValues values;
};

inline double gather_bytes(IndexArray sources, Index entries, const MovedValues& values) {
  return real_product(entries, index_bytes(sources) + 2 * values.bytes);
}

inline Index entries_of(const MatrixJob& job) {
  return job.entries;
}

inline Index entries_of(const TensorJob& job) {
  return job.pattern.entries;
}

inline Index entries_of(const FiberJob& job) {
  return job.pattern.nodes.back();
}

}  // namespace yoke::transpose

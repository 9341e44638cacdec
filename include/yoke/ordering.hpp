#pragma once

#include <cstdint>
#include <vector>

#include "yoke/context.hpp"
#include "yoke/export.hpp"
#include "yoke/sparse_view.hpp"

namespace yoke {

/// How the unknowns are ordered, to keep a factor sparse.
enum class Ordering : std::uint8_t {
  automatic,
  amd,      ///< approximate minimum degree, from SuiteSparse
  metis,    ///< nested dissection, from METIS
  natural,  ///< as they are numbered
  given,    ///< by the caller's own permutation
  nd,       ///< yoke's parallel nested dissection
};

inline constexpr int most_ordering_effort = 32;

/// The entries of a square matrix A on the host, listed as in a `SparseView`. An ordering is for
/// the pattern of A + A', so either triangle of a symmetric matrix will do, or both.
struct SquarePattern {
  std::int64_t n = 0;
  IndexArray column_starts;
  IndexArray row_indices;
};

struct OrderingOptions {
  Ordering method = Ordering::nd;  ///< any but `automatic` and `given`
  /// From 1 to `most_ordering_effort`: `nd` computes this many candidates for each separator, and
  /// keeps the best.
  int effort = 1;
};

/// A fill-reducing permutation, for any solver: unknown `result[k]` is to be eliminated kth. It is
/// found on the context's CPU threads, and is the same on every run, for any number of them.
/// Throws `InputError` for a malformed pattern, and `ResourceError` for a method that this build
/// lacks.
[[nodiscard]] YOKE_API std::vector<std::int64_t> fill_reducing_order(
    Context& context, const SquarePattern& pattern, const OrderingOptions& options = {});

}  // namespace yoke

#pragma once

#include <cstdint>
#include <vector>

#include "suite/qtc/problem.hpp"

namespace yoke::suite::qtc {

/// Points that may yet join a candidate, with keys as in kernels.cl.
struct FreePoints {
  static constexpr std::uint32_t no_key = 0xffff'ffff;  ///< marks a place that is not in use

  /// With a vector of unused places after the last.
  explicit FreePoints(Index count) : keys(count + 16, no_key), packed_points(count + 16) {}

  std::vector<std::uint32_t> keys;
  std::vector<std::uint32_t> packed_points;
};

/// The candidate from `seed`, on the calling thread. In `free`, each point is at the place of its
/// number, which is also its key unless it has been taken. `scratch` is of the same size.
void grow(const Problem& problem, const FreePoints& free, int seed, FreePoints& scratch,
          std::vector<std::uint16_t>& members);

}  // namespace yoke::suite::qtc

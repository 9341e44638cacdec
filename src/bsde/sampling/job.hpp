#pragma once

// The arguments of an equation's kernel. All pointers are into the device's memory.

#include <cstdint>

#include "bsde/sampling/network.hpp"
#include "core/host_and_device.hpp"
#include "core/split_mix.hpp"

namespace yoke::bsde {

inline constexpr int max_dimensions = 1000;
inline constexpr int block_threads = 64;  ///< on a GPU

/// Vectors are padded to this many components, so that lanes need no bounds check.
YOKE_HOST_DEVICE int padded(int dimension) {
  return (dimension + 63) / 64 * 64;
}

/// A tree of random bits: the children of a node are SplitMix64's sequence from it. Every draw has
/// its own place in the tree, so it is the same whichever thread or device makes it.
struct Stream {
  [[nodiscard]] YOKE_HOST_DEVICE Stream child(std::uint64_t k) const {
    return {split_mix(bits, k)};
  }

  [[nodiscard]] YOKE_HOST_DEVICE double uniform() const {
    return static_cast<double>(bits >> 11) * 0x1p-53;
  }

  // The Box-Muller pair of normals is sqrt(-2 log tail) times the cosine and sine of the angle.
  // Single-precision error is far below the sampling error.
  [[nodiscard]] YOKE_HOST_DEVICE float tail() const {
    return (static_cast<float>(static_cast<int>(bits >> 33)) + 0.5F) * 0x1p-31F;
  }
  [[nodiscard]] YOKE_HOST_DEVICE float angle() const {
    constexpr float radians_per_unit = 1.46291808e-9F;  // pi / 2^31
    return static_cast<float>(static_cast<int>(bits)) * radians_per_unit;
  }

  std::uint64_t bits = 0;
};

/// Where paths in lockstep get their normals: path p is child `first` + p of each stream.
struct Noise {
  [[nodiscard]] YOKE_HOST_DEVICE Noise child(std::uint64_t k) const {
    return {stream.child(k), first, is_shared, mirrored_date};
  }

  Stream stream;
  std::int64_t first = 0;
  bool is_shared = false;  ///< all the paths are then path `first`
  int mirrored_date = -1;  ///< the normals that follow this date change sign
};

/// A linear map: own * v + common * sum(v), or else a matrix with `padded` columns.
struct Mixing {
  double own = 1;
  double common = 0;
  const double* columns = nullptr;
};

struct Forward {
  int dimension = 1;
  bool is_geometric = false;
  double horizon = 1;
  const double* x0 = nullptr;
  const double* drift = nullptr;  ///< of the logarithm, if it is geometric
  const double* volatility = nullptr;
  Mixing correlate;  ///< R, with R R' the correlation
  Mixing to_hedge;   ///< the inverse of R', which takes exposures to independent noise to Z
};

/// Paths that step through dates are drawn this many at a time.
inline constexpr int paths_in_batch = 32;

/// One date of a fit.
struct Date {
  /// An American option's dates alternate between the last two.
  enum class Exercise : int { never, on_fine_dates, always };

  double time = 0;
  double length = 0;  ///< until the next
  Exercise exercise = Exercise::never;
  /// Whether the value of holding on is never negative, so that a payoff of 0 needs no decision.
  bool skips_zero = false;
  Network fit;  ///< of that value
};

/// A chunk's sums start with those of y, y^2 and |y|^3.
inline constexpr int moment_count = 3;

enum class Function : int { terminal, driver, obstacle, drift, volatility };

struct Job {
  enum class Kind : int { evaluate, picard, value, date_gain, exercise_gap, driver_gap };

  /// The samples that a chunk takes together.
  [[nodiscard]] YOKE_HOST_DEVICE int batch() const {
    return kind == Kind::value || kind == Kind::date_gain ? paths_in_batch : 1;
  }

  Kind kind = Kind::evaluate;
  Forward forward;
  Stream stream;
  std::int64_t first = 0;  ///< the number of the first sample
  std::int64_t count = 0;  ///< of samples, or of points
  /// Chunk c takes every `chunks`th batch from the cth. For each chunk `sums` gets the moments of
  /// y, and the sum of z.
  int chunks = 0;
  double* sums = nullptr;
  double baseline = 0;  ///< a guess at y, subtracted from each sample to reduce the variance of z

  // Kind::evaluate: `points` holds all x, all y and all z, and `sums` gets the values.
  Function function = Function::terminal;
  double time = 0;
  const double* points = nullptr;

  /// Of Picard's term, or else the times that Euler's steps between dates are halved.
  int level = 0;

  // Kind::picard
  bool is_jensen_gap = false;  ///< of that level's iterate, in place of its term
  int branching = 0;
  int pieces = 1;  ///< of time, on each of which the driver is smooth
  /// The end of each, and then the running sums of their shares of the samples.
  const double* piece_ends = nullptr;

  // The kinds of bounds.hpp
  const Date* dates = nullptr;
  int last_date = 0;
  bool is_hedged = true;
  int inner_paths = 0;   ///< the most for one estimate
  double deviation = 0;  ///< of one of them, roughly
};

}  // namespace yoke::bsde

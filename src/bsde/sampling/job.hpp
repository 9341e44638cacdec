#pragma once

// What a kernel for an equation is told. All pointers are into the device's memory.

#include <cstdint>

#include "bsde/portable.hpp"

namespace yoke::bsde {

inline constexpr int most_dimensions = 1000;
inline constexpr int block_threads = 64;  ///< on a GPU

/// Vectors have room for this many components, so that lanes need not stop at the last.
YOKE_PORTABLE int padded(int dimension) {
  return (dimension + 63) / 64 * 64;
}

/// A tree of random bits: the children of a node are SplitMix64's sequence from it. Every draw has
/// its own place in the tree, so it is the same whichever thread or device makes it.
struct Stream {
  [[nodiscard]] YOKE_PORTABLE Stream child(std::uint64_t k) const {
    std::uint64_t mixed = bits + (k + 1) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return {mixed ^ mixed >> 31};
  }

  [[nodiscard]] YOKE_PORTABLE double uniform() const {
    return static_cast<double>(bits >> 11) * 0x1p-53;
  }

  // Box and Muller's pair of normals is sqrt(-2 log tail) times the cosine and sine of the angle.
  // Single precision is far finer than any sample.
  [[nodiscard]] YOKE_PORTABLE float tail() const {
    return (static_cast<float>(static_cast<int>(bits >> 33)) + 0.5F) * 0x1p-31F;
  }
  [[nodiscard]] YOKE_PORTABLE float angle() const {
    constexpr float radians_per_unit = 1.46291808e-9F;  // pi / 2^31
    return static_cast<float>(static_cast<int>(bits)) * radians_per_unit;
  }

  std::uint64_t bits = 0;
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

inline constexpr int feature_count = 7;
/// A path's record on a date: its features, and then the sum of all its noise so far, scaled to
/// gain a variance of 1 on each date.
inline constexpr int record_size = feature_count + 1;
inline constexpr int basis_size = 30;

/// One date of an exercise policy.
struct Date {
  double time = 0;
  double step = 0;  ///< since the date before
  /// Whether going on is never worth less than 0, so that a payoff of 0 needs no decision.
  bool skips_zero = false;
  double centres[feature_count] = {};
  double scales[feature_count] = {};
  double typical_payoff = 1;
  double weights[basis_size] = {};  ///< of the fit to the value of going on
  double discount = 1;              ///< a payoff p then is worth discount * p + income today
  double income = 0;
};

/// A chunk's sums start with those of y, y^2 and |y|^3.
inline constexpr int moment_count = 3;

enum class Function : int { terminal, driver, obstacle };

struct Job {
  enum class Kind : int { evaluate, picard, record, exercise };

  Kind kind = Kind::evaluate;
  Forward forward;
  Stream stream;
  std::int64_t first = 0;  ///< the number of the first sample
  std::int64_t count = 0;  ///< of samples, or of points
  /// Chunk c takes every `chunks`th sample from the cth. For each chunk `sums` gets the moments of
  /// y, and the sum of z.
  int chunks = 0;
  double* sums = nullptr;
  double baseline = 0;  ///< a guess at y that is taken off each sample, which steadies z

  // Kind::evaluate: `points` holds all x, all y and all z, and `sums` gets the values.
  Function function = Function::terminal;
  double time = 0;
  const double* points = nullptr;

  // Kind::picard
  int level = 0;
  bool is_jensen_gap = false;  ///< of that level's iterate, in place of its term
  int branching = 0;
  int pieces = 1;  ///< of time, on each of which the driver is smooth
  /// The end of each, and then the running sums of their shares of the samples.
  const double* piece_ends = nullptr;

  // Kind::record and Kind::exercise
  int dates = 0;
  bool has_unlike_drifts = false;
  float* records = nullptr;  ///< by date, then by sample
  const Date* policy = nullptr;
};

}  // namespace yoke::bsde

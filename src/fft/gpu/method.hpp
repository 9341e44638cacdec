#pragma once

// Which passes transform or convolve the lines along one axis.

#include "fft/gpu/tile.hpp"

namespace yoke::fft::gpu {

/// The longest line for the four-step method. A longer one has too few columns in a tile.
inline constexpr Index max_split_points = Index{1} << 26;
/// The longest of the tables that have an entry for each point, such as Bluestein's filter.
inline constexpr Index max_table_points = Index{1} << 23;

/// Complex lines. Samples past `input.points` are zeros, and bins past `output.points` unwanted.
struct LineProblem {
  Index length = 0;
  Index lines = 0;
  Access input;
  Access output;
  /// Whether an array holds plain complex numbers, and all of them.
  bool has_plain_input = true;
  bool has_plain_output = true;
  bool has_pairs = false;  ///< whether bins k and -k are combined, as a real signal needs
  bool can_split = true;   ///< into several passes
};

enum class Algorithm : std::uint8_t { mixed_radix, rader, bluestein };

/// A transform that one pass does.
struct OnChip {
  Algorithm algorithm = Algorithm::mixed_radix;
  Index length = 0;
  Tile tile;
};

/// - One pass is the whole.
/// - Two are the four-step method, for the product of their lengths.
/// - Three are a convolution of the product of the first two's points: columns forward, rows
///   convolved, and columns back. For a transform it is Bluestein's.
struct Method {
  std::vector<OnChip> passes;  ///< none if nothing fits
  double cost = std::numeric_limits<double>::infinity();
};

Method cheapest_transform(const Chip& chip, const LineProblem& problem);
Method cheapest_convolution(const Chip& chip, const LineProblem& problem);

}  // namespace yoke::fft::gpu

#pragma once

// How a pass divides its lines among blocks, and a line into stages. It is chosen by a model:
// nothing is timed, so a plan is the same every time.

#include <limits>
#include <vector>

#include "fft/gpu/launch.hpp"

namespace yoke::fft::gpu {

/// What the kernels can do on one GPU, in one precision.
struct Chip {
  Index shared_bytes = 0;
  Index real_bytes = 8;
  bool compiles = false;  ///< a kernel for each pass

  [[nodiscard]] int max_radix() const { return compiles ? gpu::max_radix : max_general_radix; }
  [[nodiscard]] int max_threads(int radix) const {
    return compiles ? gpu::max_threads(radix, real_bytes) : max_general_threads(real_bytes);
  }

  /// The points that one access to shared memory can serve.
  [[nodiscard]] int banks() const { return static_cast<int>(64 / real_bytes); }
  [[nodiscard]] Index max_points() const { return shared_bytes / (2 * real_bytes); }
};

/// How a pass meets one of its arrays.
struct Access {
  /// The lines whose points lie next to each other. If it is 1, a line's own points do.
  Index side_by_side = 1;
  Index points = 0;  ///< that a line reads or writes
  bool is_permuted = false;
};

enum class Work : std::uint8_t { transform, convolution };

struct TileProblem {
  Work work = Work::transform;
  Index points = 0;
  Index lines = 0;
  Access input;
  Access output;
  bool has_pairs = false;
};

struct Tile {
  TileProblem problem;
  std::vector<int> radices;  ///< in the order of the forward stages
  int lines = 1;
  int threads = 0;
  int resident_blocks = 0;

  /// After the first stage, a line is as many rows as its radix. Threads then go across the rows,
  /// which start on different banks.
  int row_pitch = 0;
  int line_pitch = 0;
  int shared_bytes = 0;

  /// For one line, in the time that it takes to copy a point. It is infinite if nothing fits.
  double cost = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool has_lines_side_by_side() const {
    return problem.input.side_by_side > 1 || problem.output.side_by_side > 1;
  }
};

Tile cheapest_tile(const Chip& chip, const TileProblem& problem);

}  // namespace yoke::fft::gpu

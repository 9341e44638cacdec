#pragma once

// The phases of a tile, and their tables.

#include <complex>

#include "fft/gpu/tile.hpp"

namespace yoke::fft::gpu {

/// What a tile's phase of pairs is for.
enum class Pairs : std::uint8_t {
  none,
  in_spectrum,  ///< a real convolution's product
  in_result,    ///< the result is the transform of a real signal's pairs of samples
};

class Phases {
 public:
  /// A result has `pair_length` points.
  Phases(const Tile& tile, Pairs pairs, int pair_length);

  std::vector<Phase> list;
  std::vector<Task> tasks;  ///< with one to spare for each thread
  std::vector<std::complex<double>> twiddles;

 private:
  [[nodiscard]] int position_of_bin(int bin) const;
  [[nodiscard]] int offset_of(int position) const;
  [[nodiscard]] int run_for(const Phase& phase, int count, int otherwise) const;

  Phase twiddled_stage(int stage);
  void add_stage(Phase phase, int stage);
  void add_last_stage(Phase phase);
  void add_pairs(int length, bool is_digit_reversed, bool writes_output);
  template <class TaskOf>
  void add(Phase phase, int count, int run, TaskOf task_of);

  const Tile& tile_;
  int points_;
  int rows_;  ///< of a line
};

}  // namespace yoke::fft::gpu

#pragma once

#include <span>
#include <vector>

#include "pricing/grid.hpp"
#include "pricing/interpolation.hpp"

namespace yoke::pricing::cpu {

/// The passes over a grid, compiled for one instruction set.
struct VectorUnit {
  const char* name;

  // The passes of `NodeByNode`, for a multiple of `node_multiple` nodes.
  void (*convolve_3)(int nodes, const double* weights, const double* from, double* to);
  void (*convolve_12)(int nodes, const double* weights, const double* from, double* to);
  void (*convolve_3_twice)(int nodes, const Stencil<3>&, const double* from, double* mean,
                           double* cash);
  void (*convolve_12_twice)(int nodes, const Stencil<gaussian_taps>&, const double* from,
                            double* mean, double* cash);
  void (*add_magnitude)(int nodes, const double* base, double weight, const double* d, double* sum);
  void (*reflect)(int nodes, const Obstacle& obstacle, const double* level, double* value,
                  double* gain);
  void (*step_american)(int nodes, const Stencil<3>&, double charge, const double* payoff,
                        const double* from, double* to);
  void (*correct_kinks)(int nodes, const double* d, double weight, double* sum);
  void (*correct_kinks_of_rows)(int nodes, const double* d, std::span<const WeightedRow> sums);
  void (*exponentiate)(int count, double factor, double* row);
  void (*resample)(int count, const Resampling& from, double* row);
};

/// The instruction sets that this CPU can run, the best first.
const std::vector<VectorUnit>& vector_units();

}  // namespace yoke::pricing::cpu

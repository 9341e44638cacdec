#pragma once

// The gallery's systems that are not positive definite. Each is on a 3-D grid, with its unknowns
// numbered as a `Model`'s are.

#include <array>
#include <complex>
#include <cstdint>
#include <functional>

#include "core/arithmetic.hpp"

namespace yoke::io {

enum class Equation : std::uint8_t {
  /// Stokes flow on a staggered grid: each cell has the velocities through its three far faces, and
  /// a pressure. The near walls are closed and the far ones open, so the pressure is unique.
  stokes,
  /// A late interior-point step for the control of a Poisson equation: each node has a state, a
  /// control and a multiplier. The barrier terms are spread evenly over the powers of ten from 1e-8
  /// to 1e8, and the multipliers are regularized by 1e-8.
  kkt,
  /// -Laplacian - (1 + 0.05 i) k^2, with ten nodes to a wavelength. It is complex symmetric.
  helmholtz,
  /// Convection and diffusion in a rotating wind, by central differences. The cell Peclet number
  /// reaches 20, so the diagonal does not dominate.
  convection,
};

constexpr Index unknowns_per_node(Equation equation) {
  return equation == Equation::stokes ? 4 : equation == Equation::kkt ? 3 : 1;
}

/// Calls `emit(row, value)` for the entries of a column, in both triangles and in no order.
void list_column(Equation equation, const std::array<Index, 3>& grid, Index col,
                 const std::function<void(Index, std::complex<double>)>& emit);

/// The entries of the lower triangle, or for convection of the whole matrix.
double count_entries(Equation equation, const std::array<Index, 3>& grid);

}  // namespace yoke::io

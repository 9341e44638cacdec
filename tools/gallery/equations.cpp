#include "gallery/equations.hpp"

#include <numbers>

#include "core/split_mix.hpp"

namespace yoke::io {
namespace {

using Emit = std::function<void(Index, std::complex<double>)>;

/// One column of an equation's matrix.
class Column {
 public:
  Column(Equation equation, const std::array<Index, 3>& grid, Index col, const Emit& emit)
      : grid_(grid),
        dof_(unknowns_per_node(equation)),
        node_(col / dof_),
        field_(col % dof_),
        emit_(emit),
        at_{node_ % grid[0], node_ / grid[0] % grid[1], node_ / grid[0] / grid[1]} {}

  void stokes() const {
    constexpr Index pressure = 3;
    if (field_ != pressure) {
      laplacian(field_, 0);
      here(pressure, 1);
      return beside(field_, 1, pressure, -1);
    }
    for (Index axis = 0; axis < 3; ++axis) {
      here(axis, 1);
      beside(axis, -1, axis, -1);
    }
  }

  /// The constraint is Laplacian(state) = control.
  void kkt() const {
    constexpr Index state = 0;
    constexpr Index control = 1;
    constexpr Index multiplier = 2;
    here(field_, field_ == multiplier ? -1e-8 : barrier_term());
    if (field_ != control) laplacian(field_ == state ? multiplier : state, 0);
    if (field_ != state) here(field_ == control ? multiplier : control, -1);
  }

  void helmholtz() const {
    constexpr double wave_number = 2 * std::numbers::pi / 10;
    laplacian(0, -wave_number * wave_number * std::complex(1.0, 0.05));
  }

  /// The wind along each axis depends only on the other two coordinates, so it has no divergence.
  void convection() const {
    const auto centered = [&](Index axis) {
      return (static_cast<double>(at_[axis % 3]) + 0.5) / static_cast<double>(grid_[axis % 3]) -
             0.5;
    };
    here(0, 6);
    for (Index axis = 0; axis < 3; ++axis) {
      const double peclet = 20 * (centered(axis + 1) - centered(axis + 2));
      for (const int step : {-1, 1}) beside(axis, step, 0, -1 - step * peclet / 2);
    }
  }

 private:
  void here(Index field, std::complex<double> value) const { emit_(node_ * dof_ + field, value); }

  void beside(Index axis, Index step, Index field, std::complex<double> value) const {
    if (at_[axis] + step < 0 || at_[axis] + step >= grid_[axis]) return;
    const Index stride = axis == 0 ? 1 : axis == 1 ? grid_[0] : grid_[0] * grid_[1];
    emit_((node_ + step * stride) * dof_ + field, value);
  }

  void laplacian(Index field, std::complex<double> shift) const {
    here(field, 6.0 + shift);
    for (Index axis = 0; axis < 3; ++axis) {
      for (const int step : {-1, 1}) beside(axis, step, field, -1);
    }
  }

  /// By exact operations and one rounding, so that it is the same on every platform.
  [[nodiscard]] double barrier_term() const {
    const std::uint64_t bits = split_mix(node_, field_);
    double term = static_cast<double>(8 + (bits >> 32) % 72) / 8;
    for (std::uint64_t decade = bits % 16; decade > 0; --decade) term *= 10;
    return term / 1e8;
  }

  std::array<Index, 3> grid_;
  Index dof_;
  Index node_;
  Index field_;
  const Emit& emit_;
  std::array<Index, 3> at_;
};

}  // namespace

void list_column(Equation equation, const std::array<Index, 3>& grid, Index col, const Emit& emit) {
  constexpr std::array lists{&Column::stokes, &Column::kkt, &Column::helmholtz,
                             &Column::convection};
  (Column(equation, grid, col, emit).*lists.at(static_cast<int>(equation)))();
}

double count_entries(Equation equation, const std::array<Index, 3>& grid) {
  const auto [nx, ny, nz] = grid;
  const double nodes = real_product(nx, ny, nz);
  const double edges =
      3 * nodes - real_product(nx, ny) - real_product(ny, nz) - real_product(nx, nz);
  switch (equation) {
    case Equation::stokes:
      return 6 * nodes + 4 * edges;
    case Equation::kkt:
      return 5 * nodes + 2 * edges;
    case Equation::helmholtz:
      return nodes + edges;
    default:
      return nodes + 2 * edges;
  }
}

}  // namespace yoke::io

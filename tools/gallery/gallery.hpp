#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gallery/equations.hpp"
#include "gallery/irregular.hpp"
#include "io/matrix_input.hpp"
#include "io/options.hpp"
#include "sparse/matrix/sparse_matrix.hpp"

namespace yoke::io {

/// The prefix of an input name that refers to a generated model, as in "gallery:cube".
inline constexpr std::string_view gallery_prefix = "gallery:";

/// A positive definite matrix with `dof` unknowns at each node of a grid, numbered unknown first,
/// then x, y, z. Two unknowns are coupled by -1 where their nodes' squared distance is at most
/// `r2`. The diagonal is the row's number of couplings plus 0.01.
struct Model {
  std::array<Index, 3> grid = {1, 1, 1};
  Index r2 = 1;
  Index dof = 1;
  std::optional<std::uint64_t> seed;   ///< seeds a random renumbering, the same on every platform
  std::optional<Irregular> irregular;  ///< says which nodes are coupled, in place of the grid
  std::optional<Equation> equation;    ///< gives the matrix on the grid, in place of `r2`

  [[nodiscard]] Index order() const {
    return (irregular ? irregular->n : grid[0] * grid[1] * grid[2]) * dof;
  }

  [[nodiscard]] Symmetry symmetry() const {
    return equation == Equation::convection ? Symmetry::general : Symmetry::symmetric;
  }

  bool operator==(const Model&) const = default;
};

struct NamedModel {
  std::string_view name;
  Model model;
  std::string_view description;
};

/// ball26, ball42, shell, plane, cube and solid; the irregular cloud2, cloud3, web and arrow; and
/// one for each `Equation`.
std::span<const NamedModel> named_models();

/// Reads "NAME[,grid=X[xY[xZ]]][,r2=N][,dof=N][,seed=N]", with or without `gallery_prefix`, such as
/// "cube,grid=20x20x5,seed=1". A grid of one number keeps the named model's dimensions, so it is
/// 20 x 20 for "plane,grid=20"; a path is "plane,grid=20x1". An irregular model takes
/// "NAME[,n=N][,degree=N][,dof=N][,seed=N]". Throws InputError.
Model parse_model(std::string_view spelling);

/// Throws InputError unless the sides and `dof` are positive, `r2` is from 0 to 10^6, `degree` from
/// 2 to 1000, and the order is at most 10^15.
void check_model(const Model& model);

/// The entries that `generate` gives, without making them. For an irregular model, an estimate.
double count_entries(const Model& model);

/// The lower triangle of a symmetric model, and all of another. Throws InputError, MemoryError and
/// Cancelled.
SparseMatrix generate(const Model& model, const ReadOptions& options = {});

}  // namespace yoke::io

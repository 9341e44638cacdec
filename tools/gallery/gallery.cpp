#include "gallery/gallery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "io/build_columns.hpp"
#include "io/contents.hpp"
#include "sparse/matrix/triplets.hpp"

namespace yoke::io {
namespace {

/// The offsets (-reach ... reach, dy, dz) from a node to some of its neighbours.
struct StencilRow {
  Index dy;
  Index dz;
  Index reach;
};

/// The greatest offset along `axis` whose square is at most `room`.
Index reach_along(const Model& model, int axis, Index room) {
  return std::min(model.grid[axis] - 1, static_cast<Index>(std::sqrt(static_cast<double>(room))));
}

/// In the order in which the neighbours are numbered.
std::vector<StencilRow> stencil_of(const Model& model) {
  std::vector<StencilRow> stencil;
  const Index z_reach = reach_along(model, 2, model.r2);
  for (Index dz = -z_reach; dz <= z_reach; ++dz) {
    const Index y_reach = reach_along(model, 1, model.r2 - dz * dz);
    for (Index dy = -y_reach; dy <= y_reach; ++dy) {
      stencil.push_back({dy, dz, reach_along(model, 0, model.r2 - dz * dz - dy * dy)});
    }
  }
  return stencil;
}

/// Which unknowns are coupled, in the grid's own numbering.
class Couplings {
 public:
  explicit Couplings(const Model& model) : model_(model), stencil_(stencil_of(model)) {}

  /// Calls `visit(run)` for the runs of unknowns, in rising order, that make up `unknown` and all
  /// that it is coupled to.
  template <class Visit>
  void for_each_run(Index unknown, Visit visit) const {
    const auto [nx, ny, nz] = model_.grid;
    const Index node = unknown / model_.dof;
    const Index x = node % nx;
    const Index y = node / nx % ny;
    const Index z = node / nx / ny;
    for (const auto [dy, dz, reach] : stencil_) {
      if (y + dy < 0 || y + dy >= ny || z + dz < 0 || z + dz >= nz) continue;
      const Index line = ((z + dz) * ny + y + dy) * nx;
      visit(Range{(line + std::max<Index>(x - reach, 0)) * model_.dof,
                  (line + std::min(x + reach + 1, nx)) * model_.dof});
    }
  }

  [[nodiscard]] double diagonal(Index unknown) const {
    Index others = -1;
    for_each_run(unknown, [&](Range run) { others += run.size(); });
    return static_cast<double>(others) + 0.01;
  }

 private:
  Model model_;
  std::vector<StencilRow> stencil_;
};

std::vector<Index> random_permutation(Index count, std::uint64_t seed) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), Index{0});
  SplitMix(seed).shuffle(order);
  return order;
}

std::vector<Index> inverse(const std::vector<Index>& old_of) {
  std::vector<Index> new_of(old_of.size());
  for (Index k = 0; k < std::ssize(old_of); ++k) new_of[old_of[k]] = k;
  return new_of;
}

SparseMatrix in_grid_order(const Model& model, const SparseMatrix& shape, const Job& job) {
  const Couplings couplings(model);
  return build_columns(job, shape, count_entries(model), [&](Index col, auto emit) {
    emit(col, couplings.diagonal(col));
    couplings.for_each_run(col, [&](Range run) {
      for (Index row = std::max(run.begin, col + 1); row < run.end; ++row) emit(row, -1);
    });
  });
}

SparseMatrix in_random_order(const Model& model, const SparseMatrix& shape, const Job& job) {
  const Couplings couplings(model);
  const std::vector<Index> old_of = random_permutation(model.order(), *model.seed);
  const std::vector<Index> new_of = inverse(old_of);

  SparseMatrix matrix = build_columns(job, shape, count_entries(model), [&](Index col, auto emit) {
    emit(col, couplings.diagonal(old_of[col]));
    couplings.for_each_run(old_of[col], [&](Range run) {
      for (Index old = run.begin; old < run.end; ++old) {
        if (new_of[old] > col) emit(new_of[old], -1);
      }
    });
  });
  sort_and_sum(matrix, job.threads());
  return matrix;
}

SparseMatrix equation_matrix(const Model& model, const Job& job) {
  const Index n = model.order();
  const std::vector<Index> old_of =
      model.seed ? random_permutation(n, *model.seed) : std::vector<Index>();
  const std::vector<Index> new_of = inverse(old_of);
  const SparseMatrix shape{
      .rows = n, .cols = n, .is_complex = model.equation == Equation::helmholtz};
  SparseMatrix matrix = build_columns(job, shape, count_entries(model), [&](Index col, auto emit) {
    list_column(*model.equation, model.grid, model.seed ? old_of[col] : col,
                [&](Index old, std::complex<double> value) {
                  const Index row = model.seed ? new_of[old] : old;
                  if (row >= col || model.symmetry() == Symmetry::general) emit(row, value);
                });
  });
  sort_and_sum(matrix, job.threads());
  return matrix;
}

SparseMatrix irregular_matrix(const Model& model, const Job& job) {
  const Index n = model.order();
  std::vector<Index> new_of;
  if (model.seed) new_of = inverse(random_permutation(n, *model.seed));
  Triplets entries{.rows = n, .cols = n};
  const auto couple = [&](Index a, Index b) {
    for (Index i = a * model.dof; i < (a + 1) * model.dof; ++i) {
      for (Index j = b * model.dof; j < (a == b ? i + 1 : (b + 1) * model.dof); ++j) {
        const auto [col, row] = model.seed ? std::minmax(new_of[i], new_of[j]) : std::minmax(i, j);
        entries.add(row, col, 0);
      }
    }
  };
  for (Index node = 0; node < model.irregular->n; ++node) couple(node, node);
  for (const auto& [a, b] : edges_of(*model.irregular, job)) couple(a, b);

  SparseMatrix matrix = compress(std::move(entries), job.threads());
  for (Index col = 0; col < n; ++col) {
    for (Index entry = matrix.starts[col] + 1; entry < matrix.starts[col + 1]; ++entry) {
      matrix.values[entry] = -1;
      ++matrix.values[matrix.starts[col]];
      ++matrix.values[matrix.starts[matrix.indices[entry]]];
    }
    matrix.values[matrix.starts[col]] += 0.01;
  }
  return matrix;
}

}  // namespace

double count_entries(const Model& model) {
  if (model.equation) return count_entries(*model.equation, model.grid);
  if (model.irregular) {
    return std::round(model.irregular->edge_count()) * real_product(model.dof, model.dof) +
           real_product(model.order(), model.dof + 1) / 2;
  }
  // An offset d along a line of n nodes joins n - |d| pairs of them.
  const auto [nx, ny, nz] = model.grid;
  double node_pairs = 0;
  for (const auto [dy, dz, reach] : stencil_of(model)) {
    const double along_x = real_product(nx, 2 * reach + 1) - real_product(reach, reach + 1);
    node_pairs += real_product(along_x, ny - std::abs(dy), nz - std::abs(dz));
  }
  return (real_product(node_pairs, model.dof, model.dof) + static_cast<double>(model.order())) / 2;
}

SparseMatrix generate(const Model& model, const ReadOptions& options) {
  check_model(model);
  const Job job("the gallery", "generate", options);
  const Index n = model.order();
  const double entries = count_entries(model);
  job.require_memory(
      real_product(entries, model.irregular ? 80 : 16) + real_product(n, model.seed ? 24 : 8),
      fmt::format("a matrix of order {} with {:.0f} entries", n, entries));
  if (model.irregular) return irregular_matrix(model, job);
  if (model.equation) return equation_matrix(model, job);
  const SparseMatrix shape{.rows = n, .cols = n};
  return model.seed ? in_random_order(model, shape, job) : in_grid_order(model, shape, job);
}

}  // namespace yoke::io

#include "dense/emulation/product.hpp"

#include <algorithm>
#include <vector>

namespace yoke::lu {
namespace {

/// The entries of the workspace's arrays.
struct Counts {
  explicit Counts(const EmulatedProduct::Limits& limits) {
    const Index rows = round_up(std::min(limits.rows, limits.tile_rows), line_grain);
    const Index cols = round_up(std::min(limits.cols, limits.tile_cols), line_grain);
    a = limits.moduli * rows * round_up(limits.depth, depth_grain);
    b = limits.moduli * cols * round_up(limits.depth, depth_grain);
    products = limits.moduli * rows * cols;
  }

  Index a = 0;
  Index b = 0;
  Index products = 0;
};

/// About even parts of `count` lines, cut at multiples of the tensor cores' tiles if there is room.
std::vector<Range> tiles_of(Index count, Index most) {
  const Index grain = most % 256 == 0 ? 256 : 1;
  std::vector<Range> tiles(ceil_div(count, most));
  for (Index k = 0; k < std::ssize(tiles); ++k) {
    tiles[k] = even_part(count, std::ssize(tiles), k, grain);
  }
  return tiles;
}

}  // namespace

EmulatedProduct::EmulatedProduct(device::Device& device, const Limits& limits)
    : kernels_(emulation_kernels_for(device)),
      moduli_(limits.moduli),
      limits_(limits),
      refusal_(device, 1),
      norms_(device, limits.rows + limits.cols),
      a_residues_(device, Counts(limits).a),
      b_residues_(device, Counts(limits).b),
      products_(device, Counts(limits).products) {}

double EmulatedProduct::bytes(const Limits& limits) {
  const Counts counts(limits);
  return real_product(counts.a + counts.b) +
         real_product(counts.products + 1, sizeof(std::int32_t)) +
         real_product(limits.rows + limits.cols, sizeof(double));
}

bool EmulatedProduct::admits(device::Queue& queue, ConstMatrix a, ConstMatrix b,
                             const std::function<void(const device::Event&)>& await) {
  if (a.empty() || b.empty()) return false;
  if (workspace_free_) queue.wait(*workspace_free_);
  queue.fill(refusal_.data(), 0, sizeof(int));
  kernels_.measure(queue, a, norms_.data(), refusal_.data());
  kernels_.measure(queue, b.transposed(), norms_.data() + a.rows, refusal_.data());
  await(*queue.record());  // first, since a copy to the host would block without it
  queue.copy(device::Copy::array(refusal_.data(), &refusal_on_host_, 1));
  await(*queue.record());
  return refusal_on_host_ == 0;
}

void EmulatedProduct::subtract(device::Queue& queue, ConstMatrix a, ConstMatrix b, Matrix c) {
  for (const Range rows : tiles_of(c.rows, limits_.tile_rows)) {
    const double* const row_norms = norms_.data() + rows.begin;
    const Residues left = residues_of(queue, a.row_block(rows), row_norms, a_residues_.data());
    for (const Range cols : tiles_of(c.cols, limits_.tile_cols)) {
      const double* const column_norms = norms_.data() + a.rows + cols.begin;
      const Residues right =
          residues_of(queue, b.col_block(cols).transposed(), column_norms, b_residues_.data());
      const ResidueProducts products{products_.data(), left.rows, right.rows};
      kernels_.multiply(queue, moduli_, left, right, products);
      kernels_.subtract_reconstructed(queue, moduli_, products, row_norms, column_norms,
                                      c.block(rows, cols));
    }
  }
  workspace_free_ = queue.record();
}

// NOLINTBEGIN(readability-non-const-parameter): the kernel writes the storage
Residues EmulatedProduct::residues_of(device::Queue& queue, ConstMatrix lines, const double* norms,
                                      std::int8_t* storage) {
  // NOLINTEND(readability-non-const-parameter)
  const Residues residues{storage, round_up(lines.rows, line_grain),
                          round_up(lines.cols, depth_grain)};
  kernels_.take_residues(queue, moduli_, lines, norms, residues);
  return residues;
}

}  // namespace yoke::lu

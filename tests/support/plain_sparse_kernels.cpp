// The sparse solver's kernels in their plainest form, for a device that runs host code. They define
// what each task means, and let the GPU's schedule run on the simulated device.

#include <algorithm>

#include "device/task_device.hpp"
#include "sparse/numeric/cpu/dense.hpp"
#include "sparse/numeric/gpu/kernels.hpp"
#include "sparse/numeric/hermitian.hpp"
#include "support/plain_kernels.hpp"

namespace yoke::sparse::gpu {
namespace {

using device::launch;
using device::Queue;

template <class T>
void multiply_tile(const Arrays<T>& arrays, const Product& p, Range rows, Range cols, Into into) {
  const MatrixView<T> a{arrays.factor + p.a, p.rows, p.depth, p.a_stride};
  const bool in_place = into == Into::factor;
  const MatrixView<T> c{(in_place ? arrays.factor : arrays.scratch) + p.c, p.rows, p.cols,
                        p.c_stride};
  dense::multiply<T>(in_place ? -1 : 1, a.row_block(rows), a.row_block(cols),
                     arrays.ldl ? arrays.pivots + p.column : nullptr, in_place ? 1 : 0,
                     c.block(rows, cols));
}

template <class T>
void sweep_forward(const SweepArrays<T>& s, Chunk chunk, Index r) {
  const Node& node = s.nodes[chunk.node];
  const MatrixView<const T> panel{s.factor + node.offset, node.width + node.below, node.width,
                                  node.stride};
  T* const x = s.out + r * s.n + node.first;
  T* const sums = s.sums + r * s.sum_count;
  const Index end = chunk.start < node.width ? node.width : panel.rows;
  for (Index i = chunk.start; i < std::min<Index>(chunk.start + Chunk::size, end); ++i) {
    T sum{};
    for (Index j = 0; j < std::min<Index>(i, node.width); ++j) sum += panel(i, j) * x[j];
    if (i >= node.width) {
      sums[node.first_sum + i - node.width] = sum;
      continue;
    }
    const Index row = node.first + i;
    for (Index k = s.row_starts[row]; k < s.row_starts[row + 1]; ++k) sum += sums[s.row_sums[k]];
    x[i] = (s.in[r * s.n + row] - sum) / std::real(panel(i, i));
  }
}

template <class T>
void sweep_backward(const SweepArrays<T>& s, Chunk chunk, Index r) {
  const Node& node = s.nodes[chunk.node];
  const MatrixView<const T> panel{s.factor + node.offset, node.width + node.below, node.width,
                                  node.stride};
  T* const x = s.out + r * s.n;
  for (Index j = std::min(chunk.start + Chunk::size, node.width) - 1; j >= chunk.start; --j) {
    T sum{};
    for (Index i = j + 1; i < panel.rows; ++i) {
      const Index row = i < node.width ? node.first + i : s.rows[node.first_row + i - node.width];
      sum += conjugate(panel(i, j)) * x[row];
    }
    x[node.first + j] = (s.in[r * s.n + node.first + j] - sum) / std::real(panel(j, j));
  }
}

template <class T>
class PlainKernels final : public Kernels<T> {
 public:
  void compare(Queue& queue, IndexArray a, IndexArray b, Index count, unsigned* differs) override {
    launch(queue, 1, [=](Index) {
      const bool same = with_indices(a, [&](const auto* first) {
        return with_indices(
            b, [&](const auto* other) { return std::equal(first, first + count, other); });
      });
      if (!same) *differs = 1;
    });
  }

  void find_complex_diagonal(Queue& queue, const SparseView<Complex>& a, unsigned* first) override {
    launch(queue, 1, [=](Index) {
      *first = std::min<unsigned>(
          *first, first_complex_diagonal(checked_pattern(pattern_of(a)), a.values, 1));
    });
  }

  void load(Queue& queue, T* factor, const T* values, Entries entries) override {
    launch(queue, 1, [=](Index) {
      for (Index col = 0; col < entries.diagonals.count; ++col) {
        for (Index k = entries.starts[col]; k < entries.starts[col + 1]; ++k) {
          const Index source = entries.placements[k].source();
          factor[entries.diagonals[col] + entries.placements[k].drop()] =
              source >= 0 ? values[source] : conjugate(values[~source]);
        }
      }
    });
  }

  void shift_diagonal(Queue& queue, T* factor, List<Index> offsets, Real<T> shift,
                      Real<T>* diagonal) override {
    launch(queue, 1, [=](Index) {
      for (Index k = 0; k < offsets.count; ++k)
        diagonal[k] = std::real(factor[offsets[k]] += shift);
    });
  }

  void screen(Queue& queue, const Screening<Real<T>>& s) override {
    launch(queue, 1, [=](Index) {
      for (unsigned k = 0; k < s.n; ++k) {
        if (is_suspect_pivot(s.pivots[k], s.diagonal[k], s.floors[k])) *s.suspect = k;
      }
    });
  }

  void factor_strips(Queue& queue, const Arrays<T>& arrays, const Strip* strips,
                     List<Block> blocks) override {
    launch(queue, blocks.count, [=](Index k) {
      const Strip& strip = strips[blocks[k].task];
      const Index top = strip.width + blocks[k].row;
      const MatrixView<T> panel{arrays.factor + strip.offset, strip.width + strip.below,
                                strip.width, strip.stride};
      const MatrixView<T> square = panel.row_block({0, strip.width});
      Real<T>* const pivots = arrays.pivots + strip.column;
      // The simulated device runs tiles one at a time and in order, so the first can do the square.
      if (blocks[k].row == 0) dense::factor(square, pivots, arrays.ldl);
      dense::solve_rows(square, arrays.ldl ? pivots : nullptr,
                        panel.row_block({top, std::min(top + Strip::rows_per_block, panel.rows)}));
      for (int j = 0; j < strip.width; ++j) {
        if (is_valid_pivot(pivots[j], arrays.ldl)) continue;
        *arrays.first_failed = std::min<unsigned>(*arrays.first_failed, strip.column + j);
      }
    });
  }

  void multiply(Queue& queue, const Arrays<T>& arrays, const Product* products, List<Block> tiles,
                Into into) override {
    launch(queue, tiles.count, [=](Index k) {
      const auto [task, row, col] = tiles[k];
      const Product& p = products[task];
      multiply_tile(arrays, p, {row, std::min(row + Product::tile_side, p.rows)},
                    {col, std::min(col + Product::tile_side, p.cols)}, into);
    });
  }

  void multiply_large(Queue& queue, const Arrays<T>& arrays, Product p, Into into) override {
    launch(queue, 1, [=](Index) { multiply_tile(arrays, p, {0, p.rows}, {0, p.cols}, into); });
  }

  void scatter(Queue& queue, const Arrays<T>& arrays, List<Target> targets, const Term* terms,
               const int* places, Index /*typical_length*/) override {
    launch(queue, targets.count, [=](Index k) {
      T* const column = arrays.factor + targets[k].offset;
      for (const Term& term :
           std::span(terms + targets[k].first_term, terms + targets[k + 1].first_term)) {
        for (int i = 0; i < term.length; ++i) {
          column[places[term.first_place + i]] -= arrays.scratch[term.from + i];
        }
      }
    });
  }

  void move(Queue& queue, const Move<T>& m) override {
    launch(queue, m.to.cols, [=](Index r) {
      for (Index k = 0; k < m.to.rows; ++k) {
        const Real<T> scale = m.scaling == Scaling::one ? 1 : scale_factor(m.scaling, m.pivots[k]);
        m.to(m.to_order != nullptr ? m.to_order[k] : k, r) =
            scale * m.from(m.from_order != nullptr ? m.from_order[k] : k, r);
      }
    });
  }

  void sweep(Queue& queue, const SweepArrays<T>& arrays, List<Chunk> chunks,
             bool forward) override {
    launch(queue, arrays.right_hand_sides, [=](Index r) {
      for (const Chunk chunk : std::span(chunks.items, chunks.count)) {
        (forward ? sweep_forward<T> : sweep_backward<T>)(arrays, chunk, r);
      }
    });
  }
};

}  // namespace

void install_plain_kernels(device::Device& device) {
  const auto install = [&]<class T>(T) {
    device.kernels<Kernels<T>>([] { return std::make_unique<PlainKernels<T>>(); });
  };
  install(0.0);
  install(0.0F);
  install(Complex{});
}

}  // namespace yoke::sparse::gpu

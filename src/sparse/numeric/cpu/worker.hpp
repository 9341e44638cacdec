#pragma once

#include <algorithm>
#include <chrono>
#include <memory>

#include "sparse/numeric/cpu/dense.hpp"
#include "sparse/numeric/cpu/schedule.hpp"
#include "sparse/numeric/engine.hpp"
#include "sparse/numeric/tally.hpp"

namespace yoke::sparse {

/// The arrays of one factorization on the host.
template <class T>
struct CpuArrays {
  const T* values = nullptr;
  Real<T> shift = 0;
  T* factor = nullptr;
  Real<T>* pivots = nullptr;
  Real<T>* diagonal = nullptr;
  const Real<T>* floors = nullptr;
  bool ldl = false;
};

/// One thread's scratch and counts, and the left-looking steps that use them.
template <class T>
class Worker {
 public:
  /// Reading the clock would be a tenth of the time of a small factorization, so it is optional.
  Worker(const Symbolic& plan, bool timed)
      : plan_(plan),
        timed_(timed),
        positions_(std::make_unique_for_overwrite<Vertex[]>(plan.n())),
        targets_(std::make_unique_for_overwrite<Vertex[]>(std::min<Index>(plan.n(), deep_side))),
        product_(std::make_unique_for_overwrite<T[]>(product_size(plan))) {}

  static double bytes(const Symbolic& plan) {
    return real_product(plan.n(), sizeof(Vertex)) + real_product(product_size(plan), sizeof(T));
  }

  void run(const CpuTask& task, const CpuArrays<T>& arrays) {
    arrays_ = arrays;
    if (timed_) lap_start_ = Clock::now();
    if (task.kind == CpuTask::Kind::subtrees) {
      for (auto s = static_cast<Vertex>(task.rows.begin); s < task.rows.end; ++s) {
        const Supernode& node = plan_.supernodes[s];
        assemble(s, {0, node.height()}, {0, node.width});
        factor(node, {0, node.height()}, {0, node.width});
      }
      return;
    }
    const Supernode& node = plan_.supernodes[task.supernode];
    const MatrixView<T> panel = node.panel(arrays_.factor);
    if (task.kind == CpuTask::Kind::assemble) {
      assemble(task.supernode, task.rows, task.cols);
    } else if (task.kind == CpuTask::Kind::factor) {
      factor(node, task.rows, task.cols);
    } else if (task.kind == CpuTask::Kind::solve) {
      dense::solve_rows(panel.block(task.cols, task.cols), signs(node.first + task.cols.begin),
                        panel.block(task.rows, task.cols));
      tally_.count(Operation::trsm,
                   real_product(task.rows.size(), task.cols.size(), task.cols.size()));
      lap(Operation::trsm);
    } else {
      multiply(-1, panel.block(task.rows, task.depth), panel.block(task.cols, task.depth),
               node.first + task.depth.begin, 1, panel.block(task.rows, task.cols));
    }
  }

  Tally take_tally() { return std::exchange(tally_, {}); }

  /// The screening of the pivots computed since the last call.
  PivotScreen take_screen() { return std::exchange(screen_, {plan_.n()}); }

 private:
  using Clock = std::chrono::steady_clock;

  /// An update is computed in square pieces. With a small inner dimension it is mostly scattering,
  /// so its pieces are sized for the cache; with a large one it is mostly a product, which is
  /// faster in large pieces.
  static constexpr Index shallow_side = 256;
  static constexpr Index deep_side = 1024;

  static Index product_size(const Symbolic& plan) {
    const Index side = std::min<Index>(plan.max_below, deep_side);
    return side * side;
  }

  [[nodiscard]] const Real<T>* signs(Index column) const {
    return arrays_.ldl ? arrays_.pivots + column : nullptr;
  }

  void lap(Operation operation) {
    if (!timed_) return;
    const Clock::time_point start = std::exchange(lap_start_, Clock::now());
    tally_.add_seconds(operation, std::chrono::duration<double>(lap_start_ - start).count());
  }

  void factor(const Supernode& node, Range rows, Range cols) {
    dense::factor(node.panel(arrays_.factor).block(rows, cols),
                  arrays_.pivots + node.first + cols.begin, arrays_.ldl);
    for (auto k = static_cast<Vertex>(node.first + cols.begin); k < node.first + cols.end; ++k) {
      const Real<T> pivot = arrays_.pivots[k];
      if (!is_valid_pivot(pivot, arrays_.ldl)) screen_.failed = std::min(screen_.failed, k);
      screen_.is_suspect |= is_suspect_pivot(pivot, arrays_.diagonal[k], arrays_.floors[k]);
    }
    tally_.count_panel(cols.size(), rows.size() - cols.size());
    lap(Operation::potrf);
  }

  void multiply(Real<T> alpha, MatrixView<T> a, MatrixView<T> b, Index first_column, Real<T> beta,
                MatrixView<T> c) {
    dense::multiply(alpha, a, b, signs(first_column), beta, c);
    if (a.data == b.data) {
      tally_.count_trapezoid(c.rows, c.cols, a.cols);
    } else {
      tally_.count(Operation::gemm, real_product(2, c.rows, c.cols, a.cols));
    }
    lap(a.data == b.data && c.rows < 2 * c.cols ? Operation::syrk : Operation::gemm);
  }

  /// A tile of a panel becomes the matrix's own entries, less the updates of all descendants.
  void assemble(Vertex s, Range rows, Range cols) {
    const Supernode& node = plan_.supernodes[s];
    load_entries(node, rows, cols);
    plan_.mark_positions(node, rows, positions_.get());
    lap(Operation::assembly);

    const auto row_of_matrix = [&](Index k) {
      return k < node.width ? node.first + k : plan_.rows[node.first_row + k - node.width];
    };
    const bool whole = rows.size() == node.height() && cols.size() == node.width;
    for (const Update& update : plan_.updates_to(s)) {
      const Supernode& source = plan_.supernodes[update.source];
      Range source_cols{update.begin, update.end};
      Range source_rows{update.begin, source.below};
      if (!whole) {
        source_cols =
            within(source, source_cols, node.first + cols.begin, node.first + cols.end - 1);
        if (source_cols.empty()) continue;
        source_rows = within(source, {source_cols.begin, source.below}, row_of_matrix(rows.begin),
                             row_of_matrix(rows.end - 1));
      }
      if (!source_rows.empty()) subtract_update(node, source, source_rows, source_cols);
    }
  }

  void load_entries(const Supernode& node, Range rows, Range cols) {
    for (auto j = static_cast<Vertex>(cols.begin); j < cols.end; ++j) {
      T* const column = arrays_.factor + node.offset + Index{j} * node.stride;
      std::fill(column + rows.begin, column + rows.end, T{});
      for (const Placement placement : plan_.placements_in(node.first + j)) {
        const Index source = placement.source();
        const Index row = j + placement.drop();
        if (row < rows.begin || row >= rows.end) continue;
        column[row] = source >= 0 ? arrays_.values[source] : conjugate(arrays_.values[~source]);
      }
      if (j < rows.begin || j >= rows.end) continue;
      column[j] += arrays_.shift;
      arrays_.diagonal[node.first + j] = std::real(column[j]);
    }
  }

  /// The part of `range`, among the rows below `source`, that is from `first` to `last` of the
  /// matrix.
  [[nodiscard]] Range within(const Supernode& source, Range range, Index first, Index last) const {
    const Vertex* const rows = plan_.rows.data() + source.first_row;
    if (rows[range.begin] > last || rows[range.end - 1] < first) return {};
    const Vertex* const begin = std::lower_bound(rows + range.begin, rows + range.end, first);
    return {begin - rows, std::upper_bound(begin, rows + range.end, last) - rows};
  }

  /// target -= L[rows, :] S L[cols, :]', where both ranges are among the rows below `source`.
  void subtract_update(const Supernode& target, const Supernode& source, Range rows, Range cols) {
    const Vertex* const matrix_rows = plan_.rows.data() + source.first_row;
    const MatrixView<T> below =
        source.panel(arrays_.factor).row_block({source.width, source.height()});
    const Index top = positions_[matrix_rows[rows.begin]];
    const Index left = matrix_rows[cols.begin] - target.first;
    if (positions_[matrix_rows[rows.end - 1]] - top == rows.size() - 1 &&
        matrix_rows[cols.end - 1] - matrix_rows[cols.begin] == cols.size() - 1) {
      return multiply(
          -1, below.row_block(rows), below.row_block(cols), source.first, 1,
          target.panel(arrays_.factor).block({top, top + rows.size()}, {left, left + cols.size()}));
    }

    const Index side = source.width < 128 ? shallow_side : deep_side;
    for (Index j = cols.begin; j < cols.end; j += side) {
      const Range piece_j{j, std::min(j + side, cols.end)};
      for (Index i = std::max(rows.begin, j); i < rows.end; i += side) {
        const Range piece_i{i, std::min(i + side, rows.end)};
        const MatrixView<T> product{product_.get(), piece_i.size(), piece_j.size(), piece_i.size()};
        multiply(1, below.row_block(piece_i), below.row_block(piece_j), source.first, 0, product);
        scatter(target, product, matrix_rows + i, matrix_rows + j);
      }
    }
  }

  void scatter(const Supernode& target, MatrixView<T> product, const Vertex* rows,
               const Vertex* cols) {
    Vertex* const targets = targets_.get();
    for (Index i = 0; i < product.rows; ++i) targets[i] = positions_[rows[i]];
    for (Index j = 0; j < product.cols; ++j) {
      T* const column =
          arrays_.factor + target.offset + Index{cols[j] - target.first} * target.stride;
      const T* const terms = product.data + j * product.stride;
      for (Index i = rows == cols ? j : 0; i < product.rows; ++i) column[targets[i]] -= terms[i];
    }
    tally_.count(Operation::assembly, real_product(product.rows, product.cols));
    lap(Operation::assembly);
  }

  const Symbolic& plan_;
  bool timed_;
  std::unique_ptr<Vertex[]> positions_;  ///< each matrix row's position in the current panel
  std::unique_ptr<Vertex[]> targets_;
  std::unique_ptr<T[]> product_;
  CpuArrays<T> arrays_;
  Tally tally_;
  PivotScreen screen_{plan_.n()};
  Clock::time_point lap_start_;
};

}  // namespace yoke::sparse

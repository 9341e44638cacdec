#pragma once

// A test's matrices as a caller would hold them: of some scalar and index type, in either memory.

#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <numeric>

#include "device/buffer.hpp"
#include "sparse/numeric/problems.hpp"
#include "sparse/numeric/solver.hpp"
#include "sparse/ordering/methods.hpp"
#include "support/devices.hpp"
#include "yoke/error.hpp"

namespace yoke::test {

/// For the well conditioned problems of these tests.
template <class T>
inline constexpr double tolerance = 500 * std::numeric_limits<Real<T>>::epsilon();

/// Calls `body` with a zero of each scalar type.
template <class Body>
void for_each_scalar(Body body) {
  const auto run = [&](const char* name, auto zero) {
    SCOPED_TRACE(name);
    body(zero);
  };
  run("double", 0.0);
  run("float", 0.0F);
  run("complex", Complex{});
}

template <class T>
T narrowed(Complex value) {
  if constexpr (is_complex_v<T>) {
    return value;
  } else {
    return static_cast<T>(value.real());
  }
}

/// Where the arrays of a solver in this context may be.
inline std::vector<Memory> memories(ContextState& context) {
  if (context.place({}).info().is_host()) return {Memory::host};
  return {Memory::host, Memory::device};
}

/// The orderings that this build has.
inline std::vector<Ordering> orderings() {
  std::vector<Ordering> found{Ordering::automatic, Ordering::natural, Ordering::nd};
  if (ordering::has_amd()) found.push_back(Ordering::amd);
  if (ordering::metis_can_order({})) found.push_back(Ordering::metis);
  return found;
}

/// On the host, or on the device of a context.
struct Place {
  ContextState* context = nullptr;
  Memory memory = Memory::host;
};

template <class Item>
class Array {
 public:
  Array(std::vector<Item> items, Place place) : items_(std::move(items)), place_(place) {
    if (place.memory == Memory::host) return;
    buffer_ = std::make_unique<device::Buffer<Item>>(place.context->place({}), std::ssize(items_));
    copy(items_.data(), buffer_->data());
  }

  Item* data() { return buffer_ ? buffer_->data() : items_.data(); }

  const std::vector<Item>& read() {
    if (buffer_) copy(buffer_->data(), items_.data());
    return items_;
  }

 private:
  void copy(const Item* from, Item* to) {
    device::Device& gpu = place_.context->place({});
    device::Queue& queue = gpu.queue(device::Priority::high);
    queue.copy(device::Copy::array(from, to, std::ssize(items_)));
    place_.context->finish(gpu, queue, {"copy", 0});
  }

  std::vector<Item> items_;
  Place place_;
  std::unique_ptr<device::Buffer<Item>> buffer_;
};

/// Compressed columns, each with its entries in the order that the problem lists them.
template <class T, class Int = Index>
class Arrays {
 public:
  explicit Arrays(const Problem& a, Place place = {}) : Arrays(a, compress(a), place) {}

  operator const SparseView<T>&() const { return view_; }
  [[nodiscard]] const SparseView<T>& view() const { return view_; }

 private:
  struct Columns {
    std::vector<Int> starts;
    std::vector<Int> rows;
    std::vector<T> values;
  };

  static Columns compress(const Problem& a) {
    Columns columns{std::vector<Int>(a.cols + 1), std::vector<Int>(a.entries.size()),
                    std::vector<T>(a.entries.size())};
    for (const Entry& entry : a.entries) ++columns.starts[entry.col + 1];
    std::partial_sum(columns.starts.begin(), columns.starts.end(), columns.starts.begin());
    std::vector<Int> next = columns.starts;
    for (const auto& [row, col, value] : a.entries) {
      columns.rows[next[col]] = static_cast<Int>(row);
      columns.values[next[col]++] = narrowed<T>(value);
    }
    return columns;
  }

  Arrays(const Problem& a, Columns columns, Place place)
      : starts_(std::move(columns.starts), place),
        rows_(std::move(columns.rows), place),
        values_(std::move(columns.values), place),
        view_{a.rows, a.cols, starts_.data(), rows_.data(), values_.data(), place.memory} {}

  Array<Int> starts_;
  Array<Int> rows_;
  Array<T> values_;
  SparseView<T> view_;
};

/// Right-hand sides, with a gap after each line that must stay as it is.
template <class T>
class Block {
 public:
  explicit Block(const Dense& b, Place place = {}, Layout layout = Layout::column_major)
      : view_{.rows = b.rows(),
              .cols = b.cols(),
              .stride = (layout == Layout::row_major ? b.cols() : b.rows()) + gap,
              .layout = layout,
              .memory = place.memory},
        entries_(lay_out(b), place) {
    view_.data = entries_.data();
  }

  [[nodiscard]] MatrixView<T> view() const { return view_; }

  Dense read() {
    const std::vector<T>& entries = entries_.read();
    Dense b(view_.rows, view_.cols);
    for (Index j = 0; j < b.cols(); ++j) {
      for (Index i = 0; i < b.rows(); ++i) b(i, j) = entries[offset(i, j)];
    }
    EXPECT_EQ(std::ranges::count(entries, T{sentinel}), lines() * gap) << "a gap was written";
    return b;
  }

 private:
  static constexpr Index gap = 3;
  static constexpr float sentinel = -7777;

  [[nodiscard]] bool by_rows() const { return view_.layout == Layout::row_major; }
  [[nodiscard]] Index lines() const { return by_rows() ? view_.rows : view_.cols; }
  [[nodiscard]] Index offset(Index i, Index j) const {
    return by_rows() ? i * view_.stride + j : j * view_.stride + i;
  }

  [[nodiscard]] std::vector<T> lay_out(const Dense& b) const {
    std::vector<T> entries(lines() * view_.stride, T{sentinel});
    for (Index j = 0; j < b.cols(); ++j) {
      for (Index i = 0; i < b.rows(); ++i) entries[offset(i, j)] = narrowed<T>(b(i, j));
    }
    return entries;
  }

  MatrixView<T> view_;
  Array<T> entries_;
};

template <class T>
Dense solved(sparse::Solver<T>& solver, const Dense& b,
             CholeskySystem system = CholeskySystem::full) {
  Block<T> block(b);
  solver.solve(block.view(), system);
  return block.read();
}

/// How far an unrefined solve is from a solution that was chosen beforehand.
template <class T>
double forward_error(sparse::Solver<T>& solver, const Problem& lower, Index columns = 2) {
  const Dense x = Dense::random(lower.rows, columns, is_complex_v<T>);
  return relative_distance(x, solved(solver, hermitian_product(lower, x)));
}

/// The same, from analysis on.
template <class T = double>
double forward_error(ContextState& context, const Problem& lower,
                     const CholeskyOptions& options = {}) {
  const Arrays<T> a(lower);
  sparse::Solver<T> solver(context, a, options);
  solver.factor(a);
  return forward_error(solver, lower);
}

template <class T>
std::vector<Index> order_of(const sparse::Solver<T>& solver) {
  return {solver.symbolic().order.begin(), solver.symbolic().order.end()};
}

template <class T>
Dense exported(sparse::Solver<T>& solver) {
  const CholeskyFactor<T> factor = solver.export_factor();
  Dense l(solver.analysis().n, solver.analysis().n);
  for (Index j = 0; j < l.cols(); ++j) {
    for (Index k = factor.column_starts[j]; k < factor.column_starts[j + 1]; ++k) {
      l(factor.row_indices[k], j) = factor.values[k];
    }
  }
  return l;
}

/// The calls of that step on that device.
inline Index calls(ContextState& context, std::string_view name, std::string_view device) {
  for (const Step& step : context.ledger().steps()) {
    if (step.name == name && step.device == device) return step.calls;
  }
  return 0;
}

}  // namespace yoke::test

#include "sparse/numeric/vector_work.hpp"

#include <array>

#include "core/norms.hpp"
#include "sparse/numeric/gpu/kernels.hpp"
#include "sparse/numeric/system_matrix.hpp"

namespace yoke::sparse {
namespace {

/// The moves of each solve, between columns, in loops with no test. Returns false for any other.
template <class T>
bool move_column(const gpu::Move<T>& task, Range rows, Index col) {
  if ((is_complex_v<T> && task.conjugates) || task.to_order != nullptr) return false;
  const T* const from = task.from.at(0, col);
  T* const to = task.to.at(0, col);
  const int* const order = task.from_order;
  const double* const weights = task.weights;
  const auto assign = [&](auto entry) {
    for (Index k = rows.begin; k < rows.end; ++k) to[k] = entry(k);
    return true;
  };
  if (weights == nullptr && order == nullptr) {
    return task.adds ? assign([&](Index k) { return to[k] + from[k]; })
                     : assign([&](Index k) { return from[k]; });
  }
  if (weights == nullptr || task.adds) return false;
  const auto weighted = [&](Index k) { return scalar::weighted(from[k], weights[k]); };
  return order == nullptr ? assign(weighted) : assign([&](Index k) { return weighted(order[k]); });
}

/// With the reading as a constant, the loops over a row lose their tests of it.
template <Reading Kind, class T>
[[gnu::flatten]] ResidualNorms finish_rows(const Residual<T>& given, Range rows,
                                           const ResidualNorms& norms) {
  Residual<T> task = given;
  task.matrix.reading = Kind;
  ResidualNorms own = norms;
  for (auto row = static_cast<Vertex>(rows.begin); row < rows.end; ++row)
    task.finish_row(row, task.sum_row(row), own);
  return own;
}

}  // namespace

template <class T>
MatrixView<T> VectorWork<T>::vectors(Index rows, Index cols) {
  if (rows * cols > capacity_) {
    const double bytes = real_product(rows, cols, sizeof(T));
    capacity_ = 0;
    if (memory() == Memory::host) {
      context_.require_host_memory(bytes, "the solve's vectors");
      on_host_ = Array<T>(rows * cols);
    } else {
      on_device_.reset();
      context_.require_memory(device_, bytes, "the solve's vectors");
      on_device_.emplace(device_, rows * cols);
    }
    capacity_ = rows * cols;
  }
  return {on_device_ ? on_device_->data() : on_host_.data(),
          rows,
          cols,
          rows,
          Layout::column_major,
          memory()};
}

template <class T>
void VectorWork<T>::move(const gpu::Move<T>& task) {
  if (memory() == Memory::host) return move_on_host(task, device_.info().units);
  gpu::kernels_for<T>(device_).move(device_.queue(device::Priority::high), task);
}

template <class T>
void VectorWork<T>::scale(const ScaledValues<T>& task) {
  if (memory() == Memory::device) {
    return gpu::kernels_for<T>(device_).scale(device_.queue(device::Priority::high), task);
  }
  SystemMatrix<T>{task.matrix, device_.info().units}.for_each_part([&](Range cols, Index) {
    for (Index col = cols.begin; col < cols.end; ++col) task.scale_column(col);
  });
}

template <class T>
void VectorWork<T>::convert(const Conversion& task) {
  if (memory() == Memory::host) return convert_on_host(task, device_.info().units);
  device::Queue& queue = device_.queue(device::Priority::high);
  if (task.direction == Conversion::Direction::to_floats)
    queue.fill(task.largest, 0, task.cols * sizeof(double));
  gpu::kernels_for<T>(device_).convert(queue, task);
}

template <class T>
ResidualNorms VectorWork<T>::residual(const Residual<T>& task) {
  if (memory() == Memory::host) return residual_on_host(task, device_.info().units);
  if (!norms_) norms_.emplace(device_, 1);
  device::Queue& queue = device_.queue(device::Priority::high);
  ResidualNorms norms;
  queue.fill(norms_->data(), 0, sizeof norms);
  gpu::kernels_for<T>(device_).residual(queue, task, norms_->data());
  queue.copy(device::Copy::array(norms_->data(), &norms, 1));
  finish();
  return norms;
}

template <class T>
void VectorWork<T>::finish() {
  if (memory() == Memory::host) return;
  context_.finish(device_, device_.queue(device::Priority::high), {"solve", 0});
}

template <class T>
void move_on_host(const gpu::Move<T>& task, int threads) {
  const bool is_plain = !task.from.by_rows() && !task.to.by_rows() && task.scaling == Scaling::one;
  for_each_range(task.to.rows, threads, [&](Range rows) {
    for (Index r = 0; r < task.to.cols; ++r) {
      if (is_plain && move_column(task, rows, r)) continue;
      for (Index k = rows.begin; k < rows.end; ++k) task.move_entry(k, r);
    }
  });
}

void convert_on_host(const Conversion& task, int threads) {
  for_each_task(task.cols, threads_for(task.rows * task.cols, threads), [&](Index col, int) {
    if (task.direction == Conversion::Direction::to_floats) {
      task.largest[col] = infinity_norm(std::span(task.doubles + col * task.rows, task.rows));
    }
    task.convert(col, 0, task.rows);
  });
}

template <class T>
ResidualNorms residual_on_host(const Residual<T>& task, int threads) {
  const Index n = task.matrix.n;
  ResidualNorms all;
  const auto reduce = [&](int team, auto norms_of) {
    std::vector<ResidualNorms> parts(parts_for(team));
    for_each_task(std::ssize(parts), team, [&](Index part, int) {
      parts[part] = norms_of(even_part(n, std::ssize(parts), part));
    });
    for (ResidualNorms& part : parts) {
      for (int k = 0; k < ResidualNorms::count; ++k) ResidualNorms::raise(all[k], part[k]);
    }
  };
  reduce(threads_for(n, threads), [&](Range rows) {
    ResidualNorms own;
    for (Index row = rows.begin; row < rows.end; ++row)
      own.note_unknown(scalar::abs(task.x[row]), task.scaling_of(row));
    return own;
  });
  constexpr std::array readers{finish_rows<Reading::lower, T>, finish_rows<Reading::upper, T>,
                               finish_rows<Reading::rows, T>, finish_rows<Reading::columns, T>};
  reduce(threads_for(task.matrix.starts[n], threads), [&](Range rows) {
    return readers[static_cast<int>(task.matrix.reading)](task, rows, all);
  });
  return all;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T)                             \
  template class VectorWork<T>;                         \
  template void move_on_host(const gpu::Move<T>&, int); \
  template ResidualNorms residual_on_host(const Residual<T>&, int);
// NOLINTEND(bugprone-macro-parentheses)
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse

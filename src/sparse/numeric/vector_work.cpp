#include "sparse/numeric/vector_work.hpp"

#include "sparse/numeric/gpu/kernels.hpp"
#include "sparse/numeric/system_matrix.hpp"

namespace yoke::sparse {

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
  for_each_range(task.to.rows, threads, [task](Range rows) {
    for (Index r = 0; r < task.to.cols; ++r) {
      for (Index k = rows.begin; k < rows.end; ++k) task.move_entry(k, r);
    }
  });
}

template <class T>
ResidualNorms residual_on_host(const Residual<T>& task, int threads) {
  const SystemMatrix<T> matrix{task.matrix, threads};
  std::vector<ResidualNorms> parts(matrix.parts());
  ResidualNorms all;
  const auto reduce = [&](auto note) {
    matrix.for_each_part([&](Range rows, Index part) {
      ResidualNorms own = all;
      for (auto row = static_cast<Vertex>(rows.begin); row < rows.end; ++row) note(row, own);
      parts[part] = own;
    });
    for (ResidualNorms& part : parts) {
      for (int k = 0; k < ResidualNorms::count; ++k) ResidualNorms::raise(all[k], part[k]);
    }
  };
  reduce([task](Vertex row, ResidualNorms& norms) {
    norms.note_unknown(scalar::abs(task.x[row]), task.scaling_of(row));
  });
  reduce(
      [task](Vertex row, ResidualNorms& norms) { task.finish_row(row, task.sum_row(row), norms); });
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

#include "sparse/numeric/arguments.hpp"

#include <fmt/format.h>

#include "device/operand.hpp"
#include "sparse/numeric/gpu/caller_arrays.hpp"
#include "yoke/error.hpp"

namespace yoke::sparse {

/// Checks that an array is in memory that the solver can access, and orders the work after the
/// caller's stream.
template <class T>
void Arguments<T>::admit(const void* array, Memory memory) const {
  if (memory == Memory::device &&
      (device_.info().is_host() || &context_.place_with(array) != &device_)) {
    throw InputError(
        fmt::format("an array is in the memory of a GPU that the solver, on {}, cannot reach",
                    device_.info().id()));
  }
  context_.use(device_.info(), reason_);
}

template <class T>
void Arguments<T>::check_pattern(const SparseView<T>& a, Engine<T>* engine) const {
  const Pattern& known = analysis_.given();
  check_dimensions(pattern_of(a));
  admit(a.column_starts.data(), a.memory);
  if (a.values == nullptr && known.entries() > 0) throw InputError("the matrix's values are null");
  const auto has_known_pattern = [&] {
    if (a.memory == Memory::host)
      return has_pattern(pattern_of(a), known, context_.host().info().units);
    if (engine != nullptr && analysis_.normal() == nullptr)
      return engine->has_device_pattern(pattern_of(a));
    const Pattern found = download_pattern(context_, device_, pattern_of(a));
    return found.starts == known.starts && found.indices == known.indices;
  };
  if (a.rows != known.rows || a.cols != known.cols() || !has_known_pattern()) {
    throw InputError("the matrix's pattern is not the one that was analyzed; analyze it afresh");
  }
}

template <class T>
void Arguments<T>::check_values(const SparseView<T>& a) const {
  if (analysis_.normal() != nullptr || a.cols == 0) return;
  if (analysis_.ignores_all_coupling()) check_triangle(a);
  if constexpr (is_complex_v<T>) {
    if (const Vertex col = first_complex_diagonal(a); col < a.cols) {
      throw InputError(fmt::format(
          "the diagonal entry of column {} (counted from 0) is not real, so the matrix is not "
          "Hermitian. A complex symmetric matrix needs `SparseSolver`",
          col));
    }
  }
}

/// Explicit zeros in the ignored triangle are harmless.
template <class T>
void Arguments<T>::check_triangle(const SparseView<T>& a) const {
  const Pattern& pattern = analysis_.given();
  std::vector<T> storage;
  const T* const values = host_values(a, pattern.entries(), storage);
  for (Vertex col = 0; col < pattern.cols(); ++col) {
    for (Index entry = pattern.starts[col]; entry < pattern.starts[col + 1]; ++entry) {
      if (pattern.indices[entry] == col || values[entry] == T{}) continue;
      throw InputError(fmt::format(
          "the matrix is to be read by its {} triangle, but all its entries off the diagonal are "
          "in the {} one",
          analysis_.upper() ? "upper" : "lower", analysis_.upper() ? "lower" : "upper"));
    }
  }
}

template <class T>
Vertex Arguments<T>::first_complex_diagonal(const SparseView<Complex>& a) const {
  if (a.memory == Memory::host) {
    return sparse::first_complex_diagonal(analysis_.given(), a.values,
                                          context_.host().info().units);
  }
  return gpu::first_complex_diagonal(
      context_, device_, a, reinterpret_cast<unsigned*>(device_.workspace(sizeof(unsigned))));
}

template <class T>
MatrixView<T> Arguments<T>::right_hand_side(MatrixView<T> b) const {
  const MatrixView<T> matrix = device::checked_matrix(b, "the right-hand side");
  if (b.rows != analysis_.summary().n) {
    throw InputError(fmt::format("the right-hand side has {} rows, but the matrix has {}", b.rows,
                                 analysis_.summary().n));
  }
  admit(b.data, matrix.empty() ? Memory::host : b.memory);
  return matrix;
}

template <class T>
Pattern Arguments<T>::host_pattern(const SparseView<T>& a) const {
  check_dimensions(pattern_of(a));
  if (a.rows != analysis_.summary().n) {
    throw InputError(fmt::format("the matrix has {} rows, but the factor has {}", a.rows,
                                 analysis_.summary().n));
  }
  admit(a.column_starts.data(), a.memory);
  return a.memory == Memory::host ? checked_pattern(pattern_of(a))
                                  : download_pattern(context_, device_, pattern_of(a));
}

template <class T>
const T* Arguments<T>::host_values(const SparseView<T>& a, Index entries,
                                   std::vector<T>& storage) const {
  if (a.values == nullptr && entries > 0) throw InputError("the matrix's values are null");
  if (a.memory == Memory::host) return a.values;
  storage.resize(entries);
  transfer(device::Copy::array(a.values, storage.data(), entries));
  return storage.data();
}

template <class T>
void Arguments<T>::on_host(MatrixView<T> b, Memory memory,
                           const std::function<void(MatrixView<T>)>& work) const {
  if (memory == Memory::host) return work(b);
  std::vector<T> storage(b.rows * b.cols);
  const MatrixView<T> copy{storage.data(), b.rows, b.cols, b.line_length(), b.layout};
  transfer(device::Copy::matrix(b, copy));
  work(copy);
  transfer(device::Copy::matrix(copy, b));
}

template <class T>
void Arguments<T>::transfer(const device::Copy& copy) const {
  device::Queue& queue = device_.queue(device::Priority::high);
  queue.copy(copy);
  context_.finish(device_, queue, {"copy", 0});
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define YOKE_INSTANTIATE(T) template class Arguments<T>;
YOKE_FOR_EACH_SCALAR(YOKE_INSTANTIATE)
#undef YOKE_INSTANTIATE

}  // namespace yoke::sparse
